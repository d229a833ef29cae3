// Package checks runs the machine checks: the built-in one for secrets and
// those that the policy declares.
//
// A check finds the violations in a file, and knows nothing of changes. Run
// asks it about both sides of a change and reports what the new side has gained;
// Sweep asks it about a whole tree. What a check cannot read is a stop, never a pass.
package checks

import (
	"context"
	"slices"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Input is a change and what it is checked against.
type Input struct {
	Policy *tiers.Policy
	Change *git.Change
	// Trusted holds the ast-grep rules.
	Trusted *git.Tree
	// Head lists the changed tree. It is called only when a check needs it.
	Head func(context.Context) (*git.Tree, error)
	// Tiers are by File.Path, and by the old name of a renamed file. A name left out
	// has the tier that the policy gives it.
	Tiers map[string]tiers.Tier
}

// Result is what the checks made of a change.
type Result struct {
	Findings []tiers.Finding
	// Ran lists the checks that applied to at least one file.
	Ran   []tiers.CheckRun
	Stops []tiers.Stop
}

// Run reports the violations that a change introduces.
func Run(ctx context.Context, in Input) (Result, error) {
	s := newSuite(in.Policy, in.Trusted)
	head := sync.OnceValues(func() (*git.Tree, error) { return in.Head(ctx) })
	before, after := in.sides(ctx, head)

	found, err := s.scan(ctx, s.checks, after)
	if err != nil {
		return Result{}, err
	}
	// The old side can only excuse violations, so most changes never have it read.
	broken := map[*check]bool{}
	for _, v := range found {
		broken[v.check] = true
	}
	debt, err := s.scan(ctx, slices.DeleteFunc(slices.Clone(s.checks), func(c *check) bool { return !broken[c] }), before)
	if err != nil {
		return Result{}, err
	}
	result := Result{Findings: findings(introduced(found, debt), after), Stops: s.stops.list()}

	for _, c := range s.checks {
		if slices.ContainsFunc(in.Change.Files, func(f *git.File) bool { return in.covers(c, f, false) || in.covers(c, f, true) }) {
			result.Ran = append(result.Ran, tiers.CheckRun{ID: c.ID, Dimension: c.Dimension})
			if c.Kind() == tiers.CompanionCheck {
				missing, err := in.unaccompanied(c, head)
				if err != nil {
					return Result{}, err
				}
				result.Findings = append(result.Findings, missing...)
			}
		}
	}
	sortFindings(result.Findings)
	return result, nil
}

// sides returns the changed files as they were and as they are.
func (in Input) sides(ctx context.Context, head func() (*git.Tree, error)) (before, after []*file) {
	oldLayout, newLayout := layoutOf(ctx, head, in.Change), layoutOf(ctx, head, nil)
	for _, f := range in.Change.Files {
		open := func(files []*file, side git.Side, old bool, layout *layout) []*file {
			if side.Path == "" || side.Mode == git.Submodule {
				return files
			}
			return append(files, &file{path: side.Path, tier: in.tier(f, old), Text: side.Text, change: f, old: old, layout: layout})
		}
		before, after = open(before, f.Old, true, oldLayout), open(after, f.New, false, newLayout)
	}
	return before, after
}

// tier gives a renamed file's old name its own tier, so that moving a file up
// into a check's tiers does not bring its debt along as old.
func (in Input) tier(f *git.File, old bool) tiers.Tier {
	name := f.Path
	if old && f.Renamed() {
		name = f.Old.Path
	}
	tier, given := in.Tiers[name]
	if !given {
		tier, _ = in.Policy.TierOf(name)
	}
	return tier
}

func (in Input) covers(c *check, f *git.File, old bool) bool {
	path := f.New.Path
	if old {
		path = f.Old.Path
	}
	return path != "" && c.covers(path, in.tier(f, old), f.Old.Path)
}

// Applying lists the policy's checks that look at a file. The check for secrets always does.
func Applying(policy *tiers.Policy, path string, tier tiers.Tier) []tiers.Check {
	return slices.DeleteFunc(slices.Clone(policy.Checks), func(c tiers.Check) bool { return !(&check{Check: c, policy: policy}).covers(path, tier, "") })
}
