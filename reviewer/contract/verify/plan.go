// Package verify runs what a change claims, for `tiergate verify`, and sums up
// a tree for `tiergate status`. It executes commands from the repository, so
// the server must never import it.
package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Request says what to verify in a work tree.
type Request struct {
	Repo   *git.Local
	Policy *tiers.Policy
	// Base is the revision that the change is against. Empty means the default branch.
	Base string
	// All asks for everything that is ticked or passing, and not only what the change claims.
	All bool
	// CI must be set where the result may count as evidence. The plan then covers
	// the claims against every base that the server might use, and everything
	// ticked if the clone is too shallow to tell.
	CI bool
}

// Kind is what a step belongs to.
type Kind string

// The kinds of step.
const (
	Environment Kind = "environment"
	Todo             = Kind(tiers.TodoClaim)
	Feature          = Kind(tiers.FeatureClaim)
)

// Step is one command to run, or one thing for a person to check. Its exported
// fields are masked.
type Step struct {
	Kind Kind `json:"kind"`
	// Claim is the id that `/tiergate verified` takes.
	Claim   string   `json:"claim,omitempty"`
	Path    string   `json:"path,omitempty"`
	Line    int      `json:"line,omitempty"`
	Title   string   `json:"title"`
	Command string   `json:"command,omitempty"`
	Expect  []string `json:"expect,omitempty"`
	// Prose is set on a step for a person, which has no command.
	Prose string `json:"prose,omitempty"`

	raw contract.Step
	// fault fails the step with nothing to run.
	fault string
}

// Plan is the steps to take, in order, and where.
type Plan struct {
	Dir   string
	Steps []Step
	// Notes say why the plan is wider than was asked for.
	Notes []string
}

// Prepare reads every step before any runs, so no command can change what is verified.
func Prepare(ctx context.Context, r Request) (*Plan, error) {
	work, err := r.Repo.WorkTree(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := r.Repo.Tree(ctx, work)
	if err != nil {
		return nil, err
	}
	plan, trusted := &Plan{Dir: r.Repo.Root}, tree
	tip, bases, err := r.bases(ctx)
	lost := err != nil
	switch {
	case lost && !r.CI && (r.Base != "" || !r.All):
		return nil, err
	case lost && !r.All:
		plan.Notes = append(plan.Notes, fmt.Sprintf("Verifying everything that is ticked, because the change is not known: %v.", err))
	case !lost:
		if trusted, err = r.Repo.Tree(ctx, tip); err != nil {
			return nil, err
		}
	}
	survey, err := contract.Look(ctx, r.Policy, trusted, tree)
	if err != nil {
		return nil, err
	}
	items, changed, err := r.claims(ctx, trusted, bases, work)
	if err != nil {
		return nil, err
	}
	if !lost && !changed && !r.All {
		plan.Notes = append(plan.Notes, "Verifying everything that is ticked, because nothing differs from the base.")
	}
	if r.All || !changed {
		items = append(items, survey.Items...)
	}
	if r.CI && lost {
		// The unknown change may have ticked a todo and filed it away.
		items = append(items, survey.Closed...)
	}
	plan.Steps = slices.Concat(environment(r.Policy, tree, survey.Standing), claimSteps(items))
	for _, fault := range survey.Faults {
		plan.Steps = append(plan.Steps, Step{Kind: Feature, Title: "Read the feature list", fault: fault})
	}
	return plan, nil
}

// bases returns the tip that the change is against, and the commits it may run from.
func (r Request) bases(ctx context.Context) (tip string, bases []string, err error) {
	head, err := r.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return "", nil, err
	}
	var forks [][2]string
	if r.Base != "" {
		if tip, err = r.Repo.Commit(ctx, r.Base); err != nil {
			return "", nil, err
		}
		forks = append(forks, [2]string{tip, head})
	}
	if r.Base == "" || r.CI {
		// The server reads the workflow's verify command from the default branch, so CI does.
		if tip, err = r.Repo.DefaultBranch(ctx); err != nil {
			return "", nil, err
		}
		forks = append(forks, [2]string{tip, head})
	}
	if r.CI {
		gated, err := r.gatedTips(ctx)
		if err != nil && r.Base == "" {
			return "", nil, err
		}
		for _, branch := range gated {
			forks = append(forks, [2]string{branch, head})
		}
	}
	// CI often checks out a trial merge, whose parents are the base branch and the real head.
	if merged, err := r.Repo.Commit(ctx, "HEAD^2"); err == nil && r.CI {
		forks = append(forks, [2]string{head + "^1", merged})
	}
	for _, fork := range forks {
		base, err := r.Repo.MergeBase(ctx, fork[0], fork[1])
		if err != nil {
			return "", nil, err
		}
		if !slices.Contains(bases, base) {
			bases = append(bases, base)
		}
	}
	return tip, bases, nil
}

// gatedTips returns the gated branches that it can find, and an error if that is not all.
func (r Request) gatedTips(ctx context.Context) (tips []string, lost error) {
	for _, branch := range r.Policy.GatedBranches {
		tip, err := r.Repo.Commit(ctx, "refs/remotes/origin/"+string(branch))
		if err != nil {
			tip, err = r.Repo.Commit(ctx, "refs/heads/"+string(branch))
		}
		if err == nil {
			tips = append(tips, tip)
		} else if !branch.Negated() {
			lost = fmt.Errorf("it may be against %s; name its base with --base", branch)
		}
	}
	return tips, lost
}

// claims asks the same code as the server does. In CI it reads the commit as
// well as the work tree, which an earlier step of the job may have rewritten.
func (r Request) claims(ctx context.Context, trusted *git.Tree, bases []string, work string) (items []*contract.Item, changed bool, err error) {
	heads := []string{work}
	if r.CI && len(bases) > 0 {
		commit, err := r.Repo.Commit(ctx, "HEAD")
		if err != nil {
			return nil, false, err
		}
		heads = []string{commit, work}
	}
	for _, base := range bases {
		for n, head := range heads {
			change, err := r.Repo.Diff(ctx, base, head)
			if err != nil {
				return nil, false, err
			}
			c, err := contract.Read(ctx, contract.Input{Policy: r.Policy, Change: change, Trusted: trusted})
			if err != nil {
				return nil, false, err
			}
			items, changed = append(items, c.Claimed()...), changed || n == 0 && len(change.Files) > 0
		}
	}
	return items, changed, nil
}
