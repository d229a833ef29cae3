package contract

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// Plan is a plan that binds the change, with secrets masked.
type Plan struct {
	Path, Text string
	// Items are its checkboxes or, with none, its outermost list items, less
	// those that were ticked before the change.
	Items []PlanItem
	// Changed says that the change adds or edits it.
	Changed bool
}

// PlanItem is a piece of planned work.
type PlanItem struct {
	Text string
	// Later marks a checkbox that the change leaves open, in a plan that stays active.
	Later bool
}

type boundPlan struct {
	path string
	text git.Text
	terms
	// agreed are its terms on the default branch, or nil if it is not there.
	agreed  *terms
	changed bool
	// before is its text on the default branch and at the change's base.
	before []git.Text
	closed bool
}

// Plans are the plans that bind the change.
func (c *Contract) Plans() []Plan {
	var plans []Plan
	for _, p := range c.plans {
		lines := secrets.Mask(p.path, p.text.Lines)
		plans = append(plans, Plan{p.path, strings.Join(lines, "\n"), p.due(lines), p.changed})
	}
	return plans
}

// due leaves out what an earlier change ticked, since this one's diff cannot show it.
func (p *boundPlan) due(masked []string) []PlanItem {
	earlier := map[string]int{}
	for _, text := range p.before {
		ticked := map[string]int{}
		for _, item := range planItems(outline(secrets.Mask(p.path, text.Lines))) {
			if item.ticked {
				ticked[item.text]++
				earlier[item.text] = max(earlier[item.text], ticked[item.text])
			}
		}
	}
	var items []PlanItem
	for _, item := range planItems(outline(masked)) {
		if item.ticked && earlier[item.text] > 0 {
			earlier[item.text]--
			continue
		}
		items = append(items, PlanItem{item.text, item.box && !item.ticked && !p.closed})
	}
	return items
}

// isPlan spares the page that explains the folder, and the form to fill in.
func isPlan(policy *tiers.Policy, file string) bool {
	aboutFolder := strings.EqualFold(path.Base(file), "README.md") && slug(file) == "active"
	return policy.Holds(tiers.PlanPart, file) && !aboutFolder && strings.Trim(slug(file), "_") != "template"
}

// bindPlans finds the plans that the change edits, works through or names.
func (c *Contract) bindPlans(ctx context.Context) error {
	policy := c.in.Policy
	changed := map[string]*git.File{}
	var notes []*git.File
	for _, f := range c.in.Change.Files {
		for _, name := range f.Names() {
			if isPlan(policy, name) {
				changed[name] = f
			} else if policy.Holds(tiers.TodoPart, name) || policy.Holds(tiers.ProgressPart, name) {
				notes = append(notes, f)
			}
		}
	}
	names := namedPlans(strings.Split(c.in.Body, "\n"))
	if len(changed)+len(notes)+len(names) == 0 {
		return nil
	}

	bound := slices.Collect(maps.Keys(changed))
	known := slices.DeleteFunc(holding(policy, tiers.PlanPart, c.in.Trusted), func(p string) bool { return !isPlan(policy, p) || changed[p] != nil })
	known = append(known, bound...)
	for _, f := range notes {
		bound = append(bound, plansOf(f, known)...)
	}
	for _, name := range names {
		found := resolve(name, known)
		if bound = append(bound, found...); len(found) == 0 {
			if err := c.bindAtHead(ctx, name, len(known) > 0); err != nil {
				return err
			}
		}
	}
	slices.Sort(bound)
	bound = slices.Compact(bound)
	trusted, err := c.in.Trusted.Read(ctx, bound...)
	if err != nil {
		return err
	}
	seen := map[*git.File]bool{}
	for _, name := range bound {
		if f := changed[name]; f == nil || !seen[f] {
			seen[f] = true
			c.plans = append(c.plans, c.bind(name, f, trusted))
		}
	}
	return nil
}

// plansOf finds the plans that a todo or progress file belongs to.
func plansOf(note *git.File, known []string) []string {
	var found []string
	for _, name := range note.Names() {
		found = append(found, sameSlug(name, known)...)
	}
	// The old text counts too, or deleting its "Plan:" line would set the change free.
	lines := slices.Concat(note.Old.Lines, note.New.Lines)
	shared := !strings.Contains(note.Path, "/") || strings.HasPrefix(strings.ToLower(path.Base(note.Path)), "claude-progress.")
	if shared {
		// One journal serves many plans, so only what the change adds to it counts.
		lines = nil
		for _, edit := range note.Edits {
			lines = append(lines, edit.New.Of(note.New.Lines)...)
		}
	}
	for _, name := range namedPlans(lines) {
		found = append(found, resolve(name, known)...)
	}
	if shared && len(known) == 1 {
		return known
	}
	return found
}

// bindAtHead looks for a named plan that came from another branch than the default.
func (c *Contract) bindAtHead(ctx context.Context, name string, hasPlans bool) error {
	file := strings.TrimPrefix(path.Clean(name), "/")
	if !isPlan(c.in.Policy, file) {
		return nil // "Plan: ship on Monday", or a link to some other document
	}
	head, err := c.in.Head(ctx)
	if err != nil {
		return err
	}
	texts, err := head.Read(ctx, file)
	if text, ok := texts[file]; ok {
		c.plans = append(c.plans, &boundPlan{path: file, text: text, terms: c.termsOf(text)})
	} else if hasPlans && err == nil {
		c.raise(tiers.Finding{
			Rule: tiers.ContractRules + "plan-unknown", Path: shown(file), Code: tiers.Digest("unknown", file),
			Title: "The named plan does not exist", Detail: fmt.Sprintf("The `Plan:` line names %q, so no scope can be checked.", shown(file)),
			Fix: "Correct or remove the `Plan:` line in the pull request's description.",
		})
	}
	return err
}

func (c *Contract) termsOf(text git.Text) terms {
	return parseTerms(text, c.in.Policy.Contract.Adapter.ScopeHeadings)
}

// bind gives a plan the terms that it would have after the merge. f is its change, if any.
func (c *Contract) bind(name string, f *git.File, trusted map[string]git.Text) *boundPlan {
	p, origins := &boundPlan{path: name}, []string{name}
	if f != nil {
		p.path, origins, p.before = f.Path, f.Names(), []git.Text{f.Old.Text}
	}
	for _, origin := range origins {
		if text, ok := trusted[origin]; ok && isPlan(c.in.Policy, origin) {
			agreed := c.termsOf(text)
			p.text, p.terms, p.agreed, p.before = text, agreed, &agreed, append(p.before, text)
			break
		}
	}
	switch {
	case f == nil:
	case f.Deleted() || !isPlan(c.in.Policy, f.Path):
		// The change that closes a plan is still bound by it.
		if p.closed = true; p.agreed == nil {
			p.text, p.terms = f.Old.Text, c.termsOf(f.Old.Text)
		}
	default:
		p.text, p.changed = f.New.Text, f.Old.Blob != f.New.Blob
		if proposed := c.termsOf(p.text); p.agreed == nil || f.Added() || !proposed.equal(c.termsOf(f.Old.Text)) {
			p.terms = proposed
		}
	}
	return p
}
