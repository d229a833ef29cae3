package standin

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"
)

type comparison struct {
	base, mergeBase *commit
	ahead           []*commit
	behind          int
}

func (st *store) compare(base, head string) (comparison, error) {
	mergeBase, err := st.mergeBase(base, head)
	if err != nil {
		return comparison{}, err
	}
	if mergeBase == "" {
		return comparison{}, refuse(http.StatusNotFound, fmt.Sprintf("No common ancestor between %s and %s.", base, head))
	}
	var result comparison
	var errs [4]error
	result.base, errs[0] = st.commit(base)
	result.mergeBase, errs[1] = st.commit(mergeBase)
	// A row of commits that ends at the merge base is all that one side has and the other lacks.
	side := func(other, tip string) ([]*commit, error) {
		if chain, known := st.chain(mergeBase, tip); known {
			return chain, nil
		}
		return st.log(tip, "^"+other)
	}
	result.ahead, errs[2] = side(base, head)
	behind, err := side(head, base)
	result.behind, errs[3] = len(behind), err
	return result, errors.Join(errs[:]...)
}

// compare lists no files: they stop at 300 on GitHub, and a change is to be read with git.
func compare(c *call) reply {
	from, to, found := strings.Cut(c.PathValue("spec"), "...")
	base, baseErr := c.repo.visible(from)
	head, headErr := c.repo.visible(to)
	if err := errors.Join(baseErr, headErr); !found || errors.Is(err, errNoCommit) {
		return failed(notFound())
	} else if err != nil {
		return failed(err)
	}
	result, err := unlocked(c.s, func() (comparison, error) { return c.repo.store.compare(base, head) })
	if err != nil {
		return failed(err)
	}
	state := "identical"
	switch {
	case len(result.ahead) > 0 && result.behind > 0:
		state = "diverged"
	case len(result.ahead) > 0:
		state = "ahead"
	case result.behind > 0:
		state = "behind"
	}
	commits := each(result.ahead[max(0, len(result.ahead)-250):], c.repo.commitJSON)
	if c.query("page") != "" || c.query("per_page") != "" {
		commits = page(c, result.ahead, c.repo.commitJSON)
	}
	return ok(github.CommitsComparison{
		BaseCommit: c.repo.commitJSON(result.base), MergeBaseCommit: c.repo.commitJSON(result.mergeBase), Status: &state,
		AheadBy: new(len(result.ahead)), BehindBy: &result.behind, TotalCommits: new(len(result.ahead)), Commits: commits,
	})
}

func (r *Repo) commitJSON(c *commit) *github.RepositoryCommit {
	// As on GitHub, the address alone links a commit to an account, so anyone can claim any author.
	user := func(g signature) *github.User {
		if login, ours := strings.CutSuffix(g.email, mailDomain); ours {
			return r.s.userJSON(r.s.findAccount(login))
		}
		return nil
	}
	reason := "unsigned"
	if r.verified[c.sha] {
		reason = "valid"
	}
	return &github.RepositoryCommit{
		SHA: &c.sha, Author: user(c.author), Committer: user(c.committer),
		Parents: each(c.parents, func(sha string) *github.Commit { return &github.Commit{SHA: &sha} }),
		Commit: &github.Commit{
			Message: &c.message, Author: c.author.json(), Committer: c.committer.json(), Tree: &github.Tree{SHA: &c.tree},
			Verification: &github.SignatureVerification{Verified: new(r.verified[c.sha]), Reason: &reason},
		},
	}
}

func (r *Repo) refs() map[string]string {
	refs := map[string]string{}
	for branch, sha := range r.branches {
		refs["refs/heads/"+branch] = sha
	}
	for _, p := range r.pulls {
		refs[p.ref()] = p.state.head
	}
	return refs
}

func (r *Repo) refJSON(name, sha string) *github.Reference {
	api := r.s.APIURL() + "/repos/" + r.FullName() + "/git/"
	return &github.Reference{Ref: &name, URL: new(api + name), Object: &github.GitObject{Type: new("commit"), SHA: &sha, URL: new(api + "commits/" + sha)}}
}

func getRef(c *call) reply {
	name := "refs/" + c.PathValue("ref")
	if sha := c.repo.refs()[name]; sha != "" {
		return ok(c.repo.refJSON(name, sha))
	}
	return failed(notFound())
}

// listMatchingRefs is not paged on GitHub either.
func listMatchingRefs(c *call) reply {
	refs := c.repo.refs()
	names := where(slices.Sorted(maps.Keys(refs)), func(name string) bool { return strings.HasPrefix(name, "refs/"+c.PathValue("prefix")) })
	return ok(each(names, func(name string) *github.Reference { return c.repo.refJSON(name, refs[name]) }))
}
