package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Explanation is how one path is judged, and why.
type Explanation struct {
	Path   string
	Policy *tiers.Policy
	Tier   tiers.Tier
	Reason string
	// Guarded means that the path needs an owner whatever its tier asks.
	Guarded bool
	// Unseen is why the model is not shown the path, if it is not.
	Unseen                  string
	Rules, Checks, Evidence []Applied
}

// Applied is a rule file, check or piece of evidence that applies to a path.
type Applied struct{ Name, Why string }

// Explanation writes e for a terminal.
func (p Pen) Explanation(e Explanation) string {
	var b strings.Builder
	row := func(label, text string) { fmt.Fprintf(&b, "  %-10s %s\n", label, text) }
	tier := e.Policy.Tiers[e.Tier]
	fmt.Fprintln(&b, p.Write(Bold, e.Path))
	row("Tier", fmt.Sprintf("%s %s (%s)", e.Tier, e.Tier.Name(), Visible(e.Reason)))
	if approvals := tier.Approvals; approvals > 0 || e.Guarded {
		row("Needs", tiers.Count(max(approvals, 1), "owner approval"))
	}
	if e.Unseen != "" {
		row("Review", "machine checks only: "+Visible(e.Unseen))
	} else {
		row("Review", string(tier.Review))
		label := "Checklist"
		for _, d := range e.Policy.Asked(e.Tier) {
			row(label, p.Write(Bold, string(d))+" "+p.Write(Faint, "("+threshold(e.Policy, e.Tier, d)+")"))
			for _, item := range e.Policy.Checklist(e.Tier, d) {
				row("", "- "+OneLine(item))
			}
			label = ""
		}
	}
	for _, section := range []struct {
		label string
		items []Applied
	}{{"Rules", e.Rules}, {"Checks", e.Checks}, {"Evidence", e.Evidence}} {
		for _, item := range section.items {
			row(section.label, Visible(item.Name)+" "+p.Write(Faint, "("+item.Why+")"))
			section.label = ""
		}
	}
	return b.String()
}

func threshold(policy *tiers.Policy, t tiers.Tier, d tiers.Dimension) string {
	if !policy.Blocks(t, tiers.Finding{Source: tiers.FromModel, Dimension: d, Severity: tiers.Critical}) {
		return "advises"
	}
	return "blocks from " + string(policy.Level(t, d))
}
