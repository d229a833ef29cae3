package verify

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// brief also breaks "##[", which a CI runner obeys anywhere in a line.
func brief(text string) string { return inert(templates.Shorten(templates.OneLine(text), 160)) }

func inert(text string) string { return strings.ReplaceAll(text, "##[", "## [") }

// Text is one line for a step, and its output if it failed.
func (r Result) Text(p templates.Pen) string {
	what := strings.TrimSpace(string(r.Kind)+" "+brief(r.Claim)) + ": " + brief(r.Title)
	if r.Command != "" && r.Kind != Environment {
		what += p.Write(templates.Faint, " ($ "+brief(r.Command)+")")
	}
	switch r.Status {
	case Pass:
		return fmt.Sprintf("%s    %s\n", p.Write(templates.Green, "PASS"), what)
	case NotRun:
		return fmt.Sprintf("%s %s\n", p.Write(templates.Faint, "NOT RUN"), what)
	case NeedsPerson:
		return fmt.Sprintf("%s  %s: %s\n", p.Write(templates.Yellow, "PERSON"), what, brief(r.Prose))
	}
	text := fmt.Sprintf("%s    %s: %s\n", p.Write(templates.Red, "FAIL"), what, brief(r.Reason))
	// The bar keeps a line of output from posing as a result, or as a CI runner's command.
	for line := range strings.Lines(templates.Lines(r.Output)) {
		text += "        | " + inert(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return text
}

// Text sums a run up.
func (o Outcome) Text(p templates.Pen) string {
	if len(o.Results) == 0 {
		return "Nothing to verify: there is no environment step, and nothing is claimed.\n"
	}
	text, ink := fmt.Sprintf("%d passed, %d failed", o.Passed, o.Failed), templates.Green
	if o.NotRun > 0 {
		text += fmt.Sprintf(", %d not run", o.NotRun)
	}
	if o.NeedsPerson > 0 {
		text += fmt.Sprintf(", %d for a person (an owner checks, and comments `/tiergate verified ID NOTE`)", o.NeedsPerson)
		ink = templates.Yellow
	}
	if !o.OK {
		ink = templates.Red
	}
	return "\n" + p.Write(ink, text) + "\n"
}

// Text is the hand-over, short enough to start an agent's context with.
func (h Handover) Text(p templates.Pen) string {
	const most = 10
	var b strings.Builder
	section := func(title string, entries []Entry) {
		if len(entries) > 0 {
			fmt.Fprintln(&b, p.Write(templates.Bold, title))
		}
		for i, e := range entries {
			if i == most {
				fmt.Fprintf(&b, "  … and %d more; see --format json\n", len(entries)-most)
				break
			}
			where := strings.TrimSuffix(fmt.Sprintf("%s:%d", e.Path, e.Line), ":0")
			fmt.Fprintln(&b, strings.TrimRight("  - "+brief(e.Text)+"  "+p.Write(templates.Faint, strings.TrimSpace(e.ID+" "+where)), " "))
		}
	}
	plain := func(texts []string) (entries []Entry) {
		for _, text := range texts {
			entries = append(entries, Entry{Text: text})
		}
		return entries
	}
	section("Plans", plain(h.Plans))
	section("Done", h.Done)
	section("In progress", h.InProgress)
	section("Known issues", plain(h.KnownIssues))
	section(fmt.Sprintf("Failing features (%d of %d)", len(h.FailingFeatures), len(h.FailingFeatures)+h.PassingFeatures), h.FailingFeatures)
	if len(h.FailingFeatures) == 0 && h.PassingFeatures > 0 {
		fmt.Fprintf(&b, "%s, all marked as passing.\n", tiers.Count(h.PassingFeatures, "feature"))
	}
	if b.Len() == 0 {
		b.WriteString("No plans, todos, progress notes or features.\n")
	}
	section("Open findings", h.OpenFindings)
	b.WriteString(map[Review]string{
		NeverReviewed: "No review of this branch is recorded here; run `tiergate review`.\n",
		ReviewStale:   "Files have changed since the last review; run `tiergate review`.\n",
	}[h.Review])
	if h.Review == ReviewCurrent && len(h.OpenFindings) == 0 {
		b.WriteString("No open findings.\n")
	}
	if h.NextStep != "" {
		fmt.Fprintf(&b, "%s %s\n", p.Write(templates.Bold, "Next step:"), brief(h.NextStep))
	}
	return b.String()
}
