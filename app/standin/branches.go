package standin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/google/go-github/v66/github"
)

const noSHA = "0000000000000000000000000000000000000000"

// SetBranch creates a branch at a revision, or moves it there, by force if need be.
func (r *Repo) SetBranch(by, branch, revision string) error {
	defer r.takeTurn()()
	sha, err := r.resolve(revision)
	if err == nil {
		err = r.push(by, branch, sha)
	}
	if err != nil {
		return fmt.Errorf("set %s of %s to %s: %w", branch, r.FullName(), revision, err)
	}
	return nil
}

// DeleteBranch deletes a branch and closes the open pull requests from and into it. If it was merged
// through a pull request, those into it are retargeted to that one's base instead.
func (r *Repo) DeleteBranch(by, branch string) error {
	defer r.takeTurn()()
	if r.branches[branch] == "" || branch == r.defaultBranch && r.parent == nil {
		return fmt.Errorf("%s of %s cannot be deleted: it is the default branch or does not exist", branch, r.FullName())
	}
	return r.push(by, branch, "")
}

// checkBranchName also keeps a name from leaving the folder of refs.
func (r *Repo) checkBranchName(name string) error {
	bad := strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || c == 0x7f || strings.ContainsRune(`~^:?*[\`, c) }) ||
		strings.Contains(name, "..") || strings.Contains(name, "@{") || strings.HasSuffix(name, ".") || isSHA(name)
	for part := range strings.SplitSeq(name, "/") {
		bad = bad || part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock")
	}
	if bad {
		return fmt.Errorf("%q is no valid branch name", name)
	}
	for other := range r.branches {
		if strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return fmt.Errorf("the branch %s is in the way of %s", other, name)
		}
	}
	return nil
}

// push moves a branch, or deletes it if after is empty, and tells everyone. The caller has the turn.
// All git work comes first, so that no request sees the branch moved and its pull requests not.
func (r *Repo) push(by, branch, after string) error {
	before := r.branches[branch]
	if err := r.checkBranchName(branch); err != nil || before == after {
		return err
	}
	if r.deleted {
		return errors.New("the fork was deleted")
	}
	event, err := r.pushEvent(by, branch, before, after)
	if err != nil {
		return err
	}
	following := func(p *Pull) bool { return p.source == r && p.branch == branch && !p.state.closed }
	var edits []*gitdiff.File
	if after != "" && slices.ContainsFunc(r.root().pulls, func(p *Pull) bool { return following(p) && len(p.threads) > 0 }) {
		if edits, err = unlocked(r.s, func() ([]*gitdiff.File, error) { return r.store.diff(before, after, 0) }); err != nil {
			return err
		}
	}
	// A fork's branches need no refs: only refs/pull shows its commits, and nothing is ever collected.
	if r.parent == nil {
		if err := r.store.setRef("refs/heads/"+branch, after); err != nil {
			return err
		}
	}
	if after == "" {
		delete(r.branches, branch)
		emit(r, "push", "", by, event)
		r.orphanPulls(by, branch, following)
		return nil
	}
	r.branches[branch] = after
	emit(r, "push", "", by, event)
	if r.parent == nil && allows(r.s.options.Permissions, "checks", levelWrite) && r.suites[[2]string{appSlug, after}] == 0 {
		r.emitSuite("requested", by, appSlug, after)
	}
	for _, p := range where(r.root().pulls, following) {
		if err := p.setHead(after); err != nil {
			return err
		}
		for _, t := range p.threads {
			t.follow(edits)
		}
		p.emit("synchronize", by, github.PullRequestEvent{Before: &before, After: &after})
	}
	return nil
}

func (r *Repo) orphanPulls(by, branch string, following func(*Pull) bool) {
	merged := find(reversed(r.pulls), func(p *Pull) bool { return p.source == r && p.branch == branch && p.state.merged != "" })
	for _, p := range r.root().pulls {
		into := p.repo == r && p.state.base == branch && !p.state.closed
		switch {
		case into && merged != nil && r.branches[merged.state.base] != "":
			p.edit(by, p.state.title, p.state.body, merged.state.base)
		case into || following(p):
			p.close(by)
		}
	}
}

func (r *Repo) pushEvent(by, branch, before, after string) (github.PushEvent, error) {
	event := github.PushEvent{
		Ref: new("refs/heads/" + branch), Before: new(cmp.Or(before, noSHA)), After: new(cmp.Or(after, noSHA)),
		Created: new(before == ""), Deleted: new(after == ""), Forced: new(false),
		Pusher: &github.CommitAuthor{Name: &by, Email: new(by + mailDomain)},
	}
	if after == "" || !r.sends("push") {
		return event, nil
	}
	known := slices.Compact(slices.Sorted(maps.Values(r.branches)))
	if before != "" {
		known = []string{before}
	}
	return unlocked(r.s, func() (github.PushEvent, error) { return event, r.listPushed(&event, known) })
}

// listPushed adds the commits that are not reachable from those known before the push.
func (r *Repo) listPushed(event *github.PushEvent, known []string) error {
	head, err := r.store.commit(event.GetAfter())
	if err != nil {
		return err
	}
	var commits []*commit
	if len(known) == 1 {
		commits, err = r.store.between(known[0], head.sha)
	} else {
		commits, err = r.store.log(append([]string{head.sha, "--not"}, known...)...)
	}
	if err != nil {
		return err
	}
	builds := func(c *commit) bool { return slices.Contains(c.parents, event.GetBefore()) }
	event.Forced = new(!event.GetCreated() && !slices.ContainsFunc(commits, builds))
	commits = commits[max(0, len(commits)-2048):]
	listed := commits
	if len(listed) == 0 {
		listed = []*commit{head}
	}
	files, err := r.store.touchedBy(listed)
	render := func(c *commit) *github.HeadCommit {
		return &github.HeadCommit{
			ID: &c.sha, TreeID: &c.tree, Message: &c.message, Timestamp: stamp(c.committer.when), Distinct: new(true),
			Author: c.author.json(), Committer: c.committer.json(),
			Added: files[c.sha].added, Modified: files[c.sha].modified, Removed: files[c.sha].removed,
		}
	}
	event.Commits, event.HeadCommit = each(commits, render), render(head)
	return err
}

func (g signature) json() *github.CommitAuthor {
	return &github.CommitAuthor{Name: &g.name, Email: &g.email, Date: stamp(g.when)}
}
