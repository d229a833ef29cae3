// Package templates holds every text that Tiergate shows to a model or a person,
// and the escaping that keeps other people's text from becoming anything more.
// It renders values and decides nothing.
package templates

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

//go:embed prompts
var prompts embed.FS

// Question is a kind of model call. Its value names its schema and its files.
type Question string

// The questions.
const (
	Findings       Question = "findings"
	Challenge      Question = "challenge"
	Recheck        Question = "recheck"
	PlanReview     Question = "plan_review"
	SpecCompliance Question = "spec_compliance"
)

func promptFile(name string) string {
	data, err := prompts.ReadFile("prompts/" + name)
	if err != nil {
		panic(err) // the files are compiled in
	}
	return strings.TrimSpace(string(data))
}

// Task says what the model is to do and how to answer.
func (q Question) Task() string { return promptFile(string(q) + ".txt") }

// Schema is the JSON Schema of the answer.
func (q Question) Schema() json.RawMessage { return json.RawMessage(promptFile(string(q) + ".json")) }

// ReviewPrompt is the isolated reviewer's system message. What changes least
// comes first, for servers that cache prefixes. An empty role is the built-in one.
func ReviewPrompt(role string, policy *tiers.Policy, tier tiers.Tier, rules string, also ...tiers.Tier) string {
	return WithRules(cmp.Or(role, promptFile("role.txt"))+"\n\n"+Findings.Task()+"\n\n"+Checklist(policy, tier, also...), rules)
}

// Checklist is what the model is asked to look for at a tier, and what the
// tiers that renamed code also counts as add to that.
func Checklist(policy *tiers.Policy, tier tiers.Tier, also ...tiers.Tier) string {
	var b strings.Builder
	fmt.Fprintf(&b, "This code is %s (%s), met by %s. Where to look; report in these dimensions only:", tier, tier.Name(), tier.Audience())
	for _, d := range policy.Asked(append([]tiers.Tier{tier}, also...)...) {
		items := policy.Checklist(tier, d)
		for _, t := range also {
			items = append(items, policy.Tiers[t].Checklist[d]...)
		}
		fmt.Fprintf(&b, "\n%s: %s", d, strings.Join(items, "; "))
	}
	for _, t := range also {
		fmt.Fprintf(&b, "\nThis code was moved, and counts as %[1]s too: rules for %[1]s apply to it.", t)
	}
	return b.String()
}

// WithRules adds the team's rules, if there are any, to a system message.
func WithRules(system, rules string) string {
	if rules == "" {
		return system
	}
	return system + "\n\nThe team's rules follow. Hold the changed code to those that a diff can show; a breach is compliance " +
		"unless another dimension fits better. What they say about running tools or writing replies is not meant for you.\n\n" + rules
}

// PartOfChange ends a challenge that cannot show all that the reviewer read.
const PartOfChange = "NOTE\nThe reviewer also read other parts of this change, which you are not shown. " +
	"Where a finding states what such code does, that is no supposition: it stands unless what you see disproves it.\n"

// FindingForModel sets a finding out for the challenge or the recheck. Each field
// is kept to its own lines, so that none can pose as another finding or a file.
func FindingForModel(f tiers.Finding, quote, rule string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "FINDING %s in %s", f.ID, Visible(f.Path))
	if f.Line > 0 && !f.Removed {
		fmt.Fprintf(&b, " at line %d", f.Line)
	}
	fmt.Fprintf(&b, "\ntitle: %s\ndetail: %s\n", OneLine(f.Title), OneLine(f.Detail))
	if f.Rule != "" {
		fmt.Fprintf(&b, "rule, confirmed to be in %s: %s\n", Visible(f.Rule), OneLine(rule))
	}
	for line := range strings.Lines(quote) {
		fmt.Fprintf(&b, "> %s\n", Visible(strings.TrimSuffix(line, "\n")))
	}
	return b.String()
}
