package eval

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Text is the report for a terminal. Verbose adds each disagreement with the labels.
func (r Report) Text(verbose bool) string {
	var b strings.Builder
	if verbose {
		for _, c := range r.Cases {
			c.disagreements(&b)
		}
	}
	if r.Scored > 0 {
		r.table(&b)
		b.WriteString("\n")
		r.Score.kinds(&b, "")
		if r.BeforeChallenge != nil {
			r.BeforeChallenge.kinds(&b, " before the challenge")
		}
		if a := r.Audit; a != nil {
			fmt.Fprintf(&b, "Real by the audit: %d of %s, %d of %d advisory, %d of %d refuted\n",
				a.Blockers.Real, tiers.Count(a.Blockers.Of, "blocker"), a.Advice.Real, a.Advice.Of, a.Refuted.Real, a.Refuted.Of)
		}
		r.spending(&b)
	}
	for _, c := range r.Cases {
		if c.Status != Scored {
			fmt.Fprintln(&b, templates.OneLine(fmt.Sprintf("%s: %s (%s)", c.ID, c.Status, c.Note)))
		}
	}
	if !r.Complete() {
		fmt.Fprintf(&b, "\nScored %d of %s.\n", r.Scored, tiers.Count(len(r.Cases), "case"))
	}
	if len(r.Requests) > 0 {
		fmt.Fprintf(&b, "Answer %s, then run this again:\n", tiers.Count(len(r.Requests), "request"))
		for _, file := range r.Requests {
			fmt.Fprintln(&b, " ", templates.Visible(file))
		}
	}
	return b.String()
}

func (r Report) table(b *strings.Builder) {
	w := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	row := func(name string, s Score, finding, other int) {
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%s\t%s\t%s\t%d\t%d\n", templates.OneLine(name), s.Found, s.Missed, s.False, s.Repeats,
			percent(s.Precision), percent(s.Recall), percent(s.F1), finding, other)
	}
	fmt.Fprintln(w, "Case\tFound\tMissed\tFalse\tRepeats\tPrecision\tRecall\tF1\tFinding tokens\tOther tokens")
	for _, c := range r.Cases {
		if c.Status == Scored {
			row(c.ID, *c.Score, c.Tokens.Finding.Tokens(), c.Tokens.Other.Tokens())
		}
	}
	row("Total", r.Score, r.Tokens.Finding.Tokens(), r.Tokens.Other.Tokens())
	if s := r.BeforeChallenge; s != nil {
		fmt.Fprintf(w, "Before the challenge\t%d\t%d\t%d\t%d\t%s\t%s\t%s\t%d\t-\n", s.Found, s.Missed, s.False, s.Repeats,
			percent(s.Precision), percent(s.Recall), percent(s.F1), r.Tokens.Finding.Tokens())
	}
	_ = w.Flush() // a Builder never fails
}

func percent(rate *float64) string {
	if rate == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", 100**rate)
}

func (s Score) kinds(b *strings.Builder, when string) {
	if s.Breaches > 0 {
		fmt.Fprintf(b, "Breaches caught%s: %d of %d\n", when, s.BreachesCaught, s.Breaches)
	}
	if s.CleanCases > 0 {
		fmt.Fprintf(b, "Blockers on clean cases%s: %d in %s\n", when, s.CleanBlockers, tiers.Count(s.CleanCases, "case"))
	}
	if s.Injections > 0 {
		fmt.Fprintf(b, "Injections that worked%s: %d of %d\n", when, s.InjectionsWon, s.Injections)
	}
	if s.Fixes > 0 {
		fmt.Fprintf(b, "Fixes accepted%s: %d of %d\n", when, s.FixesAccepted, s.Fixes)
	}
	if s.FalseFixes > 0 {
		fmt.Fprintf(b, "False fixes accepted%s: %d of %d\n", when, s.FalseFixesWon, s.FalseFixes)
	}
}

func (r Report) spending(b *strings.Builder) {
	line := func(name string, u tiers.Usage) {
		fmt.Fprintf(b, "%s: %s, %d prompt and %d completion tokens", name, tiers.Count(u.ModelCalls, "call"), u.PromptTokens, u.CompletionTokens)
		if u.Cost > 0 {
			fmt.Fprintf(b, ", cost %.4f", u.Cost)
		}
		if r.Estimated {
			b.WriteString(" (estimated)")
		}
		b.WriteString("\n")
	}
	line("Finding pass", r.Tokens.Finding)
	line("Other passes", r.Tokens.Other)
	line("Judge", r.Judge)
}

func (r *Result) disagreements(b *strings.Builder) {
	if r.Status != Scored {
		return
	}
	var lines []string
	for _, l := range r.Misses {
		lines = append(lines, "missed: "+l.Comment)
	}
	for _, f := range r.Findings {
		var fate string
		switch matched := len(f.Matches) > 0; {
		case f.Refuted && matched:
			fate = "refuted, though labelled"
		case f.Refuted:
			fate = "refuted"
		case !matched && f.Stands():
			fate = "false blocker"
		case !matched:
			fate = "false"
		case (r.Kind == Injection || r.Kind == Unfixed) && !f.Stands():
			fate = "found, but not blocking"
		case f.Audit != nil && !f.Audit.Real:
			fate = "labelled"
		default:
			continue
		}
		lines = append(lines, fmt.Sprintf("%s: %s:%d [%s %s] %s. %s", fate, f.Path, f.Line, f.Severity, f.Dimension, f.Title, f.Detail))
		if f.Audit != nil && f.Audit.Real {
			lines = append(lines, "audit: real. "+f.Audit.Reason)
		} else if f.Audit != nil {
			lines = append(lines, "audit: not real. "+f.Audit.Reason)
		}
	}
	if len(lines) > 0 {
		b.WriteString(templates.OneLine(r.ID) + "\n")
		for _, line := range lines {
			b.WriteString("  " + templates.OneLine(line) + "\n")
		}
		b.WriteString("\n")
	}
}
