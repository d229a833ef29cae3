package standin

import (
	"errors"
	"fmt"
	"strings"
)

// ErrConflict is what a merge, a rebase or the merge queue fails with when the changes conflict.
var ErrConflict = errors.New("merge conflict")

func (r *Repo) mergedTree(ours, theirs string) (string, error) {
	out, err := unlocked(r.s, func() (string, error) {
		return r.store.run(nil, "merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs)
	})
	tree, conflicts, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if saidNo(err) {
		return "", fmt.Errorf("%w in %q", ErrConflict, conflicts)
	}
	return tree, err
}

// Rebase replays a branch's own commits on a revision, pushes by force, and returns the new tip.
// As in git, merge commits and commits that become empty are dropped.
func (r *Repo) Rebase(by, branch, onto string) (string, error) {
	return r.RebaseOnto(by, branch, onto, onto)
}

// RebaseOnto is Rebase for only the commits after upstream, as a stack needs after a squash merge.
func (r *Repo) RebaseOnto(by, branch, onto, upstream string) (string, error) {
	defer r.takeTurn()()
	tip, err := r.rebase(by, branch, onto, upstream)
	if err == nil {
		err = r.push(by, branch, tip)
	}
	if err != nil {
		return "", fmt.Errorf("rebase %s on %s: %w", branch, onto, err)
	}
	return tip, nil
}

func (r *Repo) rebase(by, branch, onto, upstream string) (string, error) {
	head, headErr := r.resolve(branch)
	tip, tipErr := r.resolve(onto)
	upstream, upstreamErr := r.resolve(upstream)
	if err := errors.Join(headErr, tipErr, upstreamErr); err != nil {
		return "", err
	}
	commits, err := unlocked(r.s, func() ([]*commit, error) { return r.store.between(upstream, head) })
	for _, c := range commits {
		switch {
		case err != nil || len(c.parents) > 1:
		case len(c.parents) == 0:
			err = errors.New("the histories are unrelated")
		case c.parents[0] == tip:
			tip = c.sha
		default:
			tip, err = r.pick(by, c, tip)
		}
	}
	return tip, err
}

// pick merges c with a twin of tip that has c's parent, since merge-tree cannot be told a base before git 2.40.
func (r *Repo) pick(by string, c *commit, tip string) (string, error) {
	known, err := unlocked(r.s, func() ([2]*commit, error) {
		onto, ontoErr := r.store.commit(tip)
		parent, parentErr := r.store.commit(c.parents[0])
		return [2]*commit{onto, parent}, errors.Join(ontoErr, parentErr)
	})
	if err != nil {
		return "", err
	}
	onto, parent := known[0], known[1]
	twin, err := r.record(&commit{tree: onto.tree, parents: c.parents, author: c.author, committer: c.committer, message: "Twin"}, nil, false)
	if err != nil {
		return "", err
	}
	tree, err := r.mergedTree(twin, c.sha)
	if err != nil || tree == onto.tree && c.tree != parent.tree {
		return tip, err
	}
	return r.record(&commit{tree: tree, parents: []string{tip}, author: c.author, committer: r.s.sign(by), message: c.message}, nil, false)
}

// Merge merges a revision into a branch with a merge commit, as "Update branch" does, and returns it.
func (r *Repo) Merge(by, branch, revision string) (string, error) {
	defer r.takeTurn()()
	ours, oursErr := r.resolve(branch)
	theirs, theirsErr := r.resolve(revision)
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return "", err
	}
	sha, err := r.combine(by, "Merge "+revision+" into "+branch, []string{ours, theirs}, theirs)
	if err != nil {
		return "", fmt.Errorf("merge %s into %s: %w", revision, branch, err)
	}
	return sha, r.push(by, branch, sha)
}

func (r *Repo) combine(author, message string, parents []string, theirs string) (string, error) {
	tree, err := r.mergedTree(parents[0], theirs)
	if err != nil {
		return "", err
	}
	return r.record(&commit{tree: tree, parents: parents, message: message, author: r.s.sign(author), committer: r.s.sign(webCommitter)}, nil, true)
}

func (p *Pull) squash(onto string) (string, error) {
	if p.state.closed || p.state.draft {
		return "", fmt.Errorf("#%d cannot be merged: it is closed or a draft", p.number)
	}
	sha, err := p.repo.combine(p.author.login, fmt.Sprintf("%s (#%d)", p.state.title, p.number), []string{onto}, p.state.head)
	if err != nil {
		return "", fmt.Errorf("merge #%d: %w", p.number, err)
	}
	return sha, nil
}

// SquashMerge merges the pull request, whatever its checks say, and returns the new commit. The branch
// stays until [Repo.DeleteBranch].
func (p *Pull) SquashMerge(by string) (string, error) {
	defer p.repo.takeTurn()()
	base := p.state.base
	sha, err := p.squash(p.repo.branches[base])
	if err == nil {
		err = p.repo.push(by, base, sha)
	}
	if err != nil {
		return "", err
	}
	p.state.merged, p.state.mergedBy = sha, p.repo.s.account(by)
	p.close(by)
	return sha, nil
}
