package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

func stackTally(branch string) string { return "stack/" + branch }

// offerToParent notes that this pull request's base branch has a child, so that
// the pull request of that branch knows to look for decisions.
func (p *pull) offerToParent(ctx context.Context) error {
	base := p.pr.GetBase().GetRef()
	if base == p.repository().GetDefaultBranch() {
		return nil
	}
	_, err := p.Store.Tally(ctx, stackTally(base), map[string]int{strconv.Itoa(p.job.Pull): 1})
	return err
}

// childrensDecisions are those on the code of the pull requests merged into this
// one's branch, and of those merged into theirs. Each still covers only the code
// that its maker saw.
func (p *pull) childrensDecisions(ctx context.Context) ([]tiers.Decision, error) {
	if p.fromFork() {
		return nil, nil
	}
	branch := p.pr.GetHead().GetRef()
	if !p.state.Stacked {
		children, err := p.Store.Tally(ctx, stackTally(branch), nil)
		if p.state.Stacked = len(children) > 0; !p.state.Stacked {
			return nil, err
		}
	}
	var inherited []tiers.Decision
	for branches, i := []string{branch}, 0; i < len(branches); i++ {
		children, err := p.pullsInto(ctx, branches[i], "closed")
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			if child.MergedAt == nil {
				continue
			}
			state, err := p.stateOf(ctx, child)
			if err != nil {
				return nil, err
			}
			inherited = append(inherited, handDown(child, state, tiers.Waive, tiers.Approve, tiers.Verified, tiers.Dismiss)...)
			inherited = append(inherited, p.unchangedTiers(handDown(child, state, tiers.Retier), state)...)
			from := child.GetHead().GetRef()
			if child.GetHead().GetRepo().GetID() == p.job.RepoID && from != p.repository().GetDefaultBranch() && !slices.Contains(branches, from) {
				branches = append(branches, from)
			}
		}
	}
	return inherited, nil
}

// unchangedTiers narrows a child's tier decisions to the files that are changed
// here exactly as they were there.
func (p *pull) unchangedTiers(decisions []tiers.Decision, child State) []tiers.Decision {
	present := map[string]bool{}
	for _, f := range p.change.Patches() {
		present[f.Patch] = true
	}
	for i, d := range decisions {
		decisions[i].Paths = slices.DeleteFunc(slices.Clone(d.Paths), func(path string) bool { return !present[child.Ledger.Files[path].Seen] })
	}
	return slices.DeleteFunc(decisions, func(d tiers.Decision) bool { return len(d.Paths) == 0 })
}

// stateOf is another pull request's state, from the store or else its check run.
func (r *run) stateOf(ctx context.Context, pr *github.PullRequest) (State, error) {
	state, stored, err := r.loadState(ctx, pr.GetNumber())
	if err != nil || stored != nil {
		return state, err
	}
	record, err := r.recordOf(ctx, pr)
	return record.state(), err
}

// recordOf is the record in another pull request's latest check run.
func (r *run) recordOf(ctx context.Context, pr *github.PullRequest) (Record, error) {
	g := r.gateOn(pr.GetHead().GetSHA())
	if err := g.refresh(ctx); err != nil && !gone(err) {
		return Record{}, err
	}
	if latest := g.latestEach()[r.job.ForPull(pr.GetNumber()).externalID()]; latest != nil {
		return latest.Record, nil
	}
	return Record{}, nil
}

func handDown(from *github.PullRequest, state State, kinds ...tiers.Kind) []tiers.Decision {
	decisions := slices.DeleteFunc(state.decisions(), func(d tiers.Decision) bool { return !slices.Contains(kinds, d.Kind) })
	for i := range decisions {
		decisions[i].From = from.GetNumber()
	}
	return decisions
}
