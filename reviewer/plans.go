package reviewer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// The starts of the two calls' rules.
const (
	planRules = "plan-review-"
	specRules = "spec-"
)

// comparePlans makes the two calls that a policy may ask for about a change's
// plans. They share nothing with the isolated reviewer's calls, and can only add
// findings. One that gets no answer leaves a stop, and its earlier findings stand.
func (r *review) comparePlans(ctx context.Context) ([]tiers.Finding, error) {
	if r.terms.ChecksOnly || r.Routine || len(r.files) == 0 {
		return nil, nil
	}
	held := r.heldTo()
	var findings []tiers.Finding
	for _, plan := range r.contract.Plans() {
		for _, step := range []struct {
			rules string
			due   bool
			ask   func(context.Context, contract.Plan) ([]tiers.Finding, error)
		}{
			{planRules, plan.Changed && slices.ContainsFunc(held, r.Case.Policy.WantsPlanReview), r.reviewPlan},
			{specRules, len(plan.Items) > 0 && slices.ContainsFunc(held, r.Case.Policy.WantsSpecCompliance), r.compareWithPlan},
		} {
			if !step.due {
				continue
			}
			found, err := step.ask(ctx, plan)
			if err != nil {
				if err := r.calls.absorb(ctx, err); err != nil {
					return nil, err
				}
				r.calls.stopIfOutOfRounds()
				found = r.stillOpen(plan, step.rules)
			}
			findings = append(findings, found...)
		}
	}
	return findings, nil
}

// heldTo lists the change's tier, and those that its strictest files would have
// but for a rename, a declaration or a guard.
func (r *review) heldTo() (held []tiers.Tier) {
	tier := slices.MinFunc(r.files, func(a, b *file) int { return strings.Compare(string(a.Tier), string(b.Tier)) }).Tier
	for _, f := range r.files {
		if f.Tier == tier {
			held = append(held, r.Case.Policy.HeldTo(tier, f.Path, f.OldPath)...)
		}
	}
	return held
}

// stillOpen keeps findings that could not be looked at again from counting as fixed.
func (r *review) stillOpen(plan contract.Plan, rules string) (findings []tiers.Finding) {
	for _, e := range r.ledger.Entries {
		if e.Status == tiers.Open && e.Path == plan.Path && strings.HasPrefix(e.Rule, tiers.ContractRules+rules) {
			findings = append(findings, e.Finding)
		}
	}
	return findings
}

func planFinding(plan contract.Plan, rule string, severity tiers.Severity, about string) tiers.Finding {
	return tiers.Finding{
		Source: tiers.FromContract, Rule: tiers.ContractRules + rule, Status: tiers.Open, Path: plan.Path,
		Dimension: tiers.Compliance, Severity: severity, Code: tiers.Digest(rule, plan.Path, about),
	}
}

func quotePlan(plan contract.Plan) string {
	var b strings.Builder
	b.WriteString("PLAN " + templates.Visible(plan.Path) + "\n")
	for line := range strings.SplitSeq(plan.Text, "\n") {
		b.WriteString("> " + templates.Visible(line) + "\n")
	}
	return b.String()
}

func (r *review) reviewPlan(ctx context.Context, plan contract.Plan) ([]tiers.Finding, error) {
	type fault struct{ Quote, Detail, Title, Fix, Kind string }
	faults, err := decode[fault](r.calls.callOnce(ctx, templates.PlanReview, templates.PlanReview.Task(), quotePlan(plan)))
	if err != nil {
		return nil, err
	}
	var findings []tiers.Finding
	for _, found := range faults {
		// A plan is for people to weigh, so these never block at the default levels.
		f := planFinding(plan, planRules+found.Kind, tiers.Minor, cmp.Or(found.Quote, found.Title))
		f.Title, f.Detail, f.Fix = tidy(found.Title, 160), tidy(found.Detail, 1200), tidy(found.Fix, 600)
		if quotes := readings(found.Quote); len(quotes) > 0 {
			if at := match(strings.Split(plan.Text, "\n"), quotes[0]); len(at) > 0 {
				f.Line, f.EndLine = at[0].Start+1, at[0].End
			}
		}
		r.anchor(&f)
		findings = append(findings, f)
	}
	return findings, nil
}

// itemStatus is the model's word on one item of a plan.
type itemStatus string

const (
	itemMissing  itemStatus = "missing"
	itemDone     itemStatus = "done"
	itemExceeded itemStatus = "exceeded"
)

// compareWithPlan asks about every item for each part of the change. An item is
// done if any part does it.
func (r *review) compareWithPlan(ctx context.Context, plan contract.Plan) ([]tiers.Finding, error) {
	question := quotePlan(plan) + "\nITEMS\n"
	for i, item := range plan.Items {
		question += fmt.Sprintf("%d. %s\n", i+1, templates.OneLine(item.Text))
	}
	budget := max(r.calls.engine.codeBudget()-model.EstimateTokens(question), r.calls.engine.codeBudget()/4)
	var views []view
	for _, f := range r.files {
		if !f.private && f.Coverage != tiers.Excluded {
			views = append(views, newView(f, f.whole(), 3).split(budget)...)
		}
	}
	if len(views) == 0 {
		return nil, nil // a plan may be merged before its work
	}

	type word struct {
		ID, Reason string
		Status     itemStatus
	}
	rank := map[itemStatus]int{itemMissing: 1, itemDone: 2, itemExceeded: 3}
	best := map[string]word{}
	for _, part := range pack(views, view.tokens, budget) {
		words, err := decode[word](r.calls.callOnce(ctx, templates.SpecCompliance, templates.SpecCompliance.Task(), question+"\n"+render(part)))
		if err != nil {
			return nil, err
		}
		for _, w := range words {
			if id := strings.Trim(w.ID, "#. "); rank[w.Status] > rank[best[id].Status] {
				best[id] = w
			}
		}
	}

	var findings []tiers.Finding
	for i, item := range plan.Items {
		w := best[strconv.Itoa(i+1)]
		f, title := planFinding(plan, specRules+"missing", tiers.Major, item.Text), "Plan item not done: "
		f.Fix = "Implement it. If it is for another pull request, make it an open checkbox in the plan, or have an owner waive this."
		switch {
		case w.Status == itemDone:
			continue
		case w.Status == itemExceeded:
			f, title = planFinding(plan, specRules+"exceeded", tiers.Major, item.Text+r.change), "The change goes beyond the plan: "
			f.Fix = "Take the extra work out, or add it to the plan."
		case item.Later:
			// A plan may take several pull requests, and this one does not claim the item.
			f, title = planFinding(plan, specRules+"open", tiers.Minor, item.Text), "Plan item still open: "
		case w.Status == "":
			title, w.Reason = "Plan item not confirmed: ", "The model's answer left this item out."
		}
		f.Title, f.Detail = title+tidy(item.Text, 120), tidy(w.Reason, 1200)
		findings = append(findings, f)
	}
	return findings, nil
}
