// Package sweep counts the debt in a whole tree, and pays it down.
//
// Debt is what the machine checks find in code that is already merged. Earlier
// commits are swept under today's policy, so a trend shows the code changing and
// never the policy.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Sweeper holds a repository's trees to one standard.
type Sweeper struct {
	Repo *git.Repo
	reviewer.Standard
	// Only names the checks to count and fix. Nil is all; see Checks.
	Only []string
}

// Checks names the checks that can find debt under a policy. A require_changed
// check is about a change, so it is not one.
func Checks(policy *tiers.Policy) []string {
	names := []string{tiers.SecretsCheck}
	for _, c := range policy.Checks {
		if c.Kind() != tiers.CompanionCheck {
			names = append(names, c.ID)
		}
	}
	return names
}

func (s Sweeper) names() []string {
	return slices.DeleteFunc(Checks(s.Policy), func(name string) bool { return s.Only != nil && !slices.Contains(s.Only, name) })
}

// Measure sweeps a tree, and the earlier commits that make its trend.
func (s Sweeper) Measure(ctx context.Context, tree *git.Tree, earlier []git.Moment) (tiers.Debt, error) {
	d, err := s.count(ctx, tree)
	if err != nil {
		return d, err
	}
	var first []tiers.Violation
	for i, at := range earlier {
		old, err := s.Repo.Tree(ctx, at.Commit)
		if err != nil {
			return d, err
		}
		then, err := s.count(ctx, old)
		if err != nil {
			return d, err
		}
		point := tiers.DebtPoint{Commit: at.Commit, Date: at.Date, Total: then.Total, Checks: map[string]int{}}
		for _, v := range then.Violations {
			point.Checks[v.Rule]++
		}
		if d.Trend = append(d.Trend, point); i == 0 {
			first = then.Violations
		}
		if len(then.Stops) > 0 {
			d.Notes = append(d.Notes, fmt.Sprintf("The count at %.7s may be too low: %s", at.Commit, then.Stops[0].Detail))
		}
	}
	by := func(key func(tiers.Violation) string, always []string) []tiers.DebtGroup {
		return group(d.Violations, first, len(earlier) > 0, key, always)
	}
	d.ByCheck = by(func(v tiers.Violation) string { return v.Rule }, s.names())
	d.ByPackage = by(func(v tiers.Violation) string { return v.Package }, nil)
	d.ByTier = by(func(v tiers.Violation) string { return string(v.Tier) }, nil)
	slices.SortFunc(d.ByTier, func(a, b tiers.DebtGroup) int { return cmp.Compare(a.Name, b.Name) })
	return d, nil
}

func (s Sweeper) count(ctx context.Context, tree *git.Tree) (tiers.Debt, error) {
	names, policy := s.names(), *s.Policy
	policy.Checks = slices.DeleteFunc(slices.Clone(policy.Checks), func(c tiers.Check) bool { return !slices.Contains(names, c.ID) })
	swept, err := checks.Sweep(ctx, &policy, s.TierOf, tree, s.Trusted, nil)
	d := tiers.Debt{Version: tiers.ReportVersion, Files: swept.Files, Bytes: swept.Bytes, Violations: []tiers.Violation{}, Stops: append([]tiers.Stop{}, swept.Stops...)}
	seen := map[string]int{}
	for _, f := range swept.Findings {
		if !slices.Contains(names, f.Rule) {
			continue
		}
		// An id that outlasts moved lines lets code scanning follow the violation.
		what := tiers.Digest(f.Rule, f.Path, f.Quote)
		seen[what]++
		f.ID = tiers.Digest(what, fmt.Sprint(seen[what]))[:12]
		tier, _ := s.TierOf(f.Path)
		f.Blocking = policy.Blocks(tier, f)
		d.Violations = append(d.Violations, tiers.Violation{Finding: f, Tier: tier, Package: checks.PackageOf(tree, f.Path)})
	}
	d.Total = len(d.Violations)
	return d, err
}

// group counts by a key, largest first. A group whose debt is paid stays, to show that.
func group(now, before []tiers.Violation, trend bool, key func(tiers.Violation) string, always []string) []tiers.DebtGroup {
	groups, at := []tiers.DebtGroup{}, map[string]int{}
	named := func(name string) *tiers.DebtGroup {
		if _, ok := at[name]; !ok {
			at[name], groups = len(groups), append(groups, tiers.DebtGroup{Name: name, Tiers: map[tiers.Tier]int{}})
			if trend {
				groups[at[name]].Before = new(0)
			}
		}
		return &groups[at[name]]
	}
	for _, name := range always {
		named(name)
	}
	for _, v := range now {
		g := named(key(v))
		g.Count++
		g.Tiers[v.Tier]++
	}
	for _, v := range before {
		*named(key(v)).Before++
	}
	slices.SortFunc(groups, func(a, b tiers.DebtGroup) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return groups
}

// Sample picks up to n evenly spaced moments of a timeline. The first is always
// one, and the last, which is the present, is one only if it is also the first.
func Sample(timeline []git.Moment, n int) (picked []git.Moment) {
	for i := range n {
		picked = append(picked, timeline[i*(len(timeline)-1)/n])
	}
	return slices.Compact(picked)
}
