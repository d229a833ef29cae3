package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

// When a base branch takes in some of a pull request's commits, the merge base
// moves and the change becomes another, with no event for the pull request. Those
// commits always include one of its roots: a commit whose parents are all in the base.

// anyCommit is the root of a pull request with more commits than were listed.
const anyCommit = "*"

// footing is what a pull request's merge base rests on. That stays where it is
// while Branch grows on from Tip and takes in none of the Roots.
type footing struct {
	Branch string   `json:"branch"`
	Tip    string   `json:"tip"`
	Roots  []string `json:"roots"`
}

func (p *pull) footing() footing {
	f := footing{Branch: p.pr.GetBase().GetRef(), Tip: p.span.GetBaseCommit().GetSHA()}
	if !listsAll(p.span) {
		f.Roots = []string{anyCommit}
		return f
	}
	for _, c := range p.span.Commits {
		if !slices.ContainsFunc(c.Parents, func(parent *github.Commit) bool { return includes(p.span, parent.GetSHA()) }) {
			f.Roots = append(f.Roots, c.GetSHA())
		}
	}
	return f
}

func rootTally(base, commit string) string { return "root/" + commit + "/" + base }

// watchRoots lets a push to the base find this pull request.
func (p *pull) watchRoots(ctx context.Context) error {
	f := p.footing()
	for _, root := range f.Roots {
		if _, err := p.Store.Tally(ctx, rootTally(f.Branch, root), map[string]int{strconv.Itoa(p.job.Pull): 1}); err != nil {
			return err
		}
	}
	return nil
}

// unwatchAnyCommit spares a closed pull request from being woken by every push.
func (p *pull) unwatchAnyCommit(ctx context.Context) error {
	name, number := rootTally(p.pr.GetBase().GetRef(), anyCommit), strconv.Itoa(p.job.Pull)
	tally, err := p.Store.Tally(ctx, name, nil)
	if tally[number] > 0 {
		_, err = p.Store.Tally(ctx, name, map[string]int{number: -tally[number]})
	}
	return err
}

// Overtaken lists the pull requests into base whose merge base may move when
// commits are pushed to it. It reads only the store.
func Overtaken(ctx context.Context, store Tallies, base string, commits []string) ([]int, error) {
	pulls := map[int]bool{}
	for _, commit := range append([]string{anyCommit}, commits...) {
		tally, err := store.Tally(ctx, rootTally(base, commit), nil)
		if err != nil {
			return nil, err
		}
		for name, watches := range tally {
			if number, err := strconv.Atoi(name); err == nil && watches > 0 {
				pulls[number] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(pulls)), nil
}

// survey is one patrol's look at the base branches, for the pushes that no webhook
// told of. Pull requests that were last seen at the same tip share one call.
type survey struct {
	*run
	// before and firm give, by a footing's digest, the latest tip at which it was
	// known to hold: as of the last patrol, and of this one.
	before, firm map[string]string
	tips         map[string]string
	gains        map[[2]string]*github.CommitsComparison
}

// holds reports whether the merge base is sure to be where it was. One that is not
// stays in doubt at every patrol, until a run of its pull request leaves a new footing.
func (s *survey) holds(ctx context.Context, f footing) (_ bool, err error) {
	if _, read := s.tips[f.Branch]; !read {
		if s.tips[f.Branch], err = s.tip(ctx, f.Branch); err != nil && !gone(err) {
			return false, err
		}
	}
	id, tip := tiers.Digest(append([]string{f.Branch, f.Tip}, f.Roots...)...), s.tips[f.Branch]
	if since := cmp.Or(s.before[id], f.Tip); since != tip {
		if tip == "" || slices.Contains(f.Roots, anyCommit) {
			return false, nil
		}
		gain, err := s.gain(ctx, since, tip)
		if gain == nil || slices.ContainsFunc(f.Roots, func(root string) bool { return includes(gain, root) }) {
			return false, err
		}
	}
	s.firm[id] = tip
	return true, nil
}

// gain is all that a branch took in between two tips. It is nil if the branch was
// rewritten, or took in more than one call lists.
func (s *survey) gain(ctx context.Context, since, tip string) (*github.CommitsComparison, error) {
	between := [2]string{since, tip}
	if gain, asked := s.gains[between]; asked {
		return gain, nil
	}
	gain, err := s.compare(ctx, since, tip)
	if err != nil && !gone(err) {
		return nil, err
	}
	if gain.GetStatus() != "ahead" || !listsAll(gain) {
		gain = nil
	}
	s.gains[between] = gain
	return gain, nil
}
