package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/google/go-github/v66/github"
)

// When a base branch takes in some of a pull request's commits, the merge base
// moves and the change becomes another, with no event for the pull request. Those
// commits always include one of its roots: a commit whose parents are all in the base.

func rootTally(base, commit string) string { return "root/" + commit + "/" + base }

func (p *pull) watchRoots(ctx context.Context) error {
	own := map[string]bool{}
	for _, c := range p.span.Commits {
		own[c.GetSHA()] = true
	}
	for _, c := range p.span.Commits {
		if slices.ContainsFunc(c.Parents, func(parent *github.Commit) bool { return own[parent.GetSHA()] }) {
			continue
		}
		if _, err := p.Store.Tally(ctx, rootTally(p.pr.GetBase().GetRef(), c.GetSHA()), map[string]int{strconv.Itoa(p.job.Pull): 1}); err != nil {
			return err
		}
	}
	return nil
}

// Overtaken lists the pull requests into base whose merge base moves when commits
// are pushed to it. It reads only the store.
func Overtaken(ctx context.Context, store Tallies, base string, commits []string) ([]int, error) {
	var pulls []int
	for _, commit := range commits {
		tally, err := store.Tally(ctx, rootTally(base, commit), nil)
		if err != nil {
			return nil, err
		}
		for name := range tally {
			if number, err := strconv.Atoi(name); err == nil && !slices.Contains(pulls, number) {
				pulls = append(pulls, number)
			}
		}
	}
	return pulls, nil
}
