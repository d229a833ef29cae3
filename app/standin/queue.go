package standin

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-github/v66/github"
)

// MergeGroup is an entry of a merge queue.
type MergeGroup struct {
	Pull    int
	Base    string // the branch that the queue merges into
	Branch  string // gh-readonly-queue/BASE/pr-N-PARENT
	BaseSHA string // the entry before it, or the tip of Base
	HeadSHA string
}

// Enqueue adds pull requests to the merge queue of their base, each as one squashed commit on top of
// the entry before it, whatever their checks say.
func (r *Repo) Enqueue(by string, pulls ...*Pull) ([]MergeGroup, error) {
	defer r.takeTurn()()
	var groups []MergeGroup
	for _, p := range pulls {
		g := MergeGroup{Pull: p.number, Base: p.state.base, BaseSHA: r.branches[p.state.base]}
		if p.repo != r || slices.ContainsFunc(r.queue, func(e MergeGroup) bool { return e.Pull == p.number }) {
			return groups, fmt.Errorf("#%d is already queued, or is not a pull request of %s", p.number, r.FullName())
		}
		for _, earlier := range r.queue {
			if earlier.Base == g.Base {
				g.BaseSHA = earlier.HeadSHA
			}
		}
		g.Branch = fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", g.Base, p.number, g.BaseSHA)
		var err error
		if g.HeadSHA, err = p.squash(g.BaseSHA); err != nil {
			return groups, err
		}
		if err := r.push(queueBot, g.Branch, g.HeadSHA); err != nil {
			return groups, err
		}
		r.queue, groups = append(r.queue, g), append(groups, g)
		p.emit("enqueued", by, github.PullRequestEvent{})
		if err := r.emitGroup("checks_requested", "", by, g); err != nil {
			return groups, err
		}
	}
	return groups, nil
}

const queueBot = "github-merge-queue[bot]"

// DestroyGroup takes an entry out of the queue, and with it the entries built on it. Enqueue those
// again to have them rebuilt.
func (r *Repo) DestroyGroup(by string, group MergeGroup) error {
	defer r.takeTurn()()
	at := slices.Index(r.queue, group)
	if at < 0 {
		return fmt.Errorf("%s is not in the merge queue", group.Branch)
	}
	reason := "dequeued"
	for _, g := range where(r.queue[at:], func(g MergeGroup) bool { return g.Base == group.Base }) {
		r.queue = where(r.queue, func(other MergeGroup) bool { return other != g })
		if err := errors.Join(r.push(queueBot, g.Branch, ""), r.emitGroup("destroyed", reason, by, g)); err != nil {
			return err
		}
		reason = "invalidated"
	}
	r.findPull(group.Pull).emit("dequeued", by, github.PullRequestEvent{})
	return nil
}

func (r *Repo) emitGroup(action, reason, by string, g MergeGroup) error {
	c, err := unlocked(r.s, func() (*commit, error) { return r.store.commit(g.HeadSHA) })
	if err != nil {
		return err
	}
	type group struct {
		github.MergeGroup
		HeadCommit github.HeadCommit `json:"head_commit"`
	}
	emit(r, "merge_group", action, by, struct {
		Reason string `json:"reason,omitempty"`
		Group  group  `json:"merge_group"`
	}{reason, group{
		github.MergeGroup{HeadSHA: &g.HeadSHA, HeadRef: new("refs/heads/" + g.Branch), BaseSHA: &g.BaseSHA, BaseRef: new("refs/heads/" + g.Base)},
		github.HeadCommit{
			ID: &c.sha, TreeID: &c.tree, Message: &c.message, Timestamp: stamp(c.committer.when),
			Author: c.author.json(), Committer: c.committer.json(),
		},
	}})
	return nil
}
