package contract

import (
	"slices"

	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// maxScope bounds the matching that a plan can ask for. Negated patterns sort
// first, so leaving out the rest only narrows the scope.
const maxScope = 2000

// terms lists the binding plans, and what an owner has yet to agree to in each.
func (c *Contract) terms(work []tiers.File) []tiers.Plan {
	// A plan that is required must be an approved one, or any new file would do.
	needed := len(c.requiring(tiers.PlanPart, work)) > 0 && !slices.ContainsFunc(c.plans, func(p *boundPlan) bool { return p.agreed != nil })
	var plans []tiers.Plan
	for _, p := range c.plans {
		plan := tiers.Plan{Path: p.path, Tier: p.tier, Unapproved: p.unapproved(needed)}
		for _, glob := range p.scope {
			plan.Scope = append(plan.Scope, tiers.Glob(secrets.MaskText(string(glob))))
		}
		plans = append(plans, plan)
	}
	return plans
}

func (p *boundPlan) unapproved(needed bool) string {
	switch {
	case p.agreed == nil && len(p.scope) > 0:
		return "sets a scope that is not on the default branch"
	case p.agreed == nil && p.tier != "":
		return "sets a tier that is not on the default branch"
	case p.agreed == nil && needed:
		return "is required, and is not on the default branch"
	case p.agreed == nil || p.equal(*p.agreed):
		return ""
	case slices.Equal(p.scope, p.agreed.scope):
		return "changes its tier"
	}
	var added []string
	for _, glob := range p.scope {
		if _, had := slices.BinarySearch(p.agreed.scope, glob); !had {
			added = append(added, shown(string(glob)))
		}
	}
	if len(added) > 0 {
		return "changes its scope, adding " + tiers.Some(added)
	}
	return "changes its scope"
}

// outside goes by the scope that the change proposes. Where that is not the
// agreed one the plan itself stops the change, and one approval clears both.
func (c *Contract) outside(work []tiers.File) []string {
	var scopes []tiers.Globs
	for _, p := range c.plans {
		if len(p.scope) > 0 {
			scopes = append(scopes, p.scope[:min(len(p.scope), maxScope)])
		}
	}
	covered := func(path string) bool {
		return path == "" || c.paperwork(path) || slices.ContainsFunc(scopes, func(scope tiers.Globs) bool { return scope.Match(path) })
	}
	var outside []string
	for _, f := range work {
		if len(scopes) > 0 && (!covered(f.Path) || !covered(f.OldPath)) {
			outside = append(outside, f.Path)
		}
	}
	return outside
}
