package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Pen styles text for a terminal. The zero Pen adds no colour.
type Pen struct{ Colour bool }

// Ink is a text style.
type Ink string

// The styles.
const (
	Bold   Ink = "1"
	Faint  Ink = "2"
	Red    Ink = "1;31"
	Green  Ink = "1;32"
	Yellow Ink = "1;33"
)

// Write returns anyone's text in a style, with its control characters spelt out.
func (p Pen) Write(ink Ink, text string) string {
	if text = Visible(text); !p.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(ink) + "m" + text + "\x1b[0m"
}

// Report is a report for a terminal, with the verdict last, where the eye lands.
func (p Pen) Report(r tiers.Report) string {
	var b strings.Builder
	for _, f := range r.Findings {
		if f.Status == tiers.Open {
			b.WriteString(p.Finding(f) + "\n")
		}
	}
	for _, f := range r.Findings {
		if f.Status != tiers.Open {
			fmt.Fprintln(&b, p.Write(Faint, fmt.Sprintf("%s %s  %s  %s", f.Status, f.ID, f.Path, OneLine(f.Title))))
		}
	}
	b.WriteString(p.Matrix(r))
	p.omissions(&b, r)
	for _, c := range r.Claims {
		fmt.Fprintf(&b, "claim %s: %s (%s)\n", OneLine(c.ID), OneLine(Shorten(c.Text, 100)), c.Status)
	}
	for _, line := range append(account(r), r.Notes...) {
		fmt.Fprintln(&b, "note:", OneLine(line))
	}
	for _, s := range r.Stops {
		fmt.Fprintf(&b, "\n%s\n  %s\n", p.Write(Yellow, OneLine(s.Detail)), OneLine(s.Remedy))
	}
	ink := map[tiers.Verdict]Ink{tiers.Passed: Green, tiers.Blocked: Red}[r.Verdict]
	if ink == "" {
		ink = Yellow
	}
	fmt.Fprintf(&b, "\n%s\n", p.Write(ink, Headline(r)))
	return b.String()
}

// Finding is one finding with its source lines.
func (p Pen) Finding(f tiers.Finding) string {
	const mostLines = 6
	weight := p.Write(Yellow, "advisory")
	if f.Blocking {
		weight = p.Write(Red, "blocking")
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s: %s\n", p.Write(Bold, Where(f)), weight, p.Write(Bold, OneLine(f.Title)))
	if lines := strings.Split(f.Quote, "\n"); f.Line > 0 && f.Quote != "" {
		bar := "|"
		if f.Removed {
			bar = "-"
		}
		for i, line := range lines[:min(len(lines), mostLines)] {
			fmt.Fprintf(&b, "%s %s\n", p.Write(Faint, fmt.Sprintf("%6d %s", f.Line+i, bar)), Visible(line))
		}
	}
	if f.Detail != "" && f.Detail != f.Title {
		fmt.Fprintf(&b, "  %s\n", OneLine(f.Detail))
	}
	if f.Fix != "" {
		fmt.Fprintf(&b, "  Fix: %s\n", OneLine(f.Fix))
	}
	if f.Suggestion != nil {
		for line := range strings.Lines(*f.Suggestion) {
			fmt.Fprintf(&b, "%s %s\n", p.Write(Green, "       +"), Visible(strings.TrimSuffix(line, "\n")))
		}
	}
	facts := []string{fmt.Sprintf("%s %s", f.Severity, f.Dimension), strings.TrimSpace(string(f.Source) + " " + f.Rule)}
	if f.RuleLine > 0 {
		facts[1] = "rule " + f.Topic()
	}
	return b.String() + "  " + p.Write(Faint, strings.TrimSuffix(strings.Join(append(facts, f.ID), " · "), " · ")) + "\n"
}

// Matrix is the tier, the coverage and the six rows.
func (p Pen) Matrix(r tiers.Report) string {
	if len(r.Files) == 0 && len(r.Stops) == 0 {
		return "No files changed.\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s) · %s", p.Write(Bold, string(r.Tier)+" "+r.Tier.Name()), Visible(r.TierReason), coverage(r))
	if r.Usage.ModelCalls > 0 {
		b.WriteString(" · " + spend(r.Usage))
	}
	b.WriteString("\n")
	inks := map[tiers.CellStatus]Ink{
		tiers.CellPassed: Green, tiers.CellFailed: Red, tiers.CellNotAssessed: Yellow, tiers.CellAdvisory: Yellow, tiers.CellWaived: Bold, tiers.CellNotRequired: Faint,
	}
	for _, c := range r.Matrix {
		line := fmt.Sprintf("  %-14s %s%*s %s", c.Dimension, p.Write(inks[c.Status], Words(c.Status)), 13-len(c.Status), "", Visible(c.Evidence))
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// omissions names what the model did not see, by reason.
func (p Pen) omissions(b *strings.Builder, r tiers.Report) {
	for _, c := range []tiers.Coverage{tiers.Unread, tiers.Excluded} {
		var reasons []string
		paths := map[string][]string{}
		for _, f := range r.Covered(c) {
			if paths[whyFile(f)] == nil {
				reasons = append(reasons, whyFile(f))
			}
			paths[whyFile(f)] = append(paths[whyFile(f)], f.Path)
		}
		for _, why := range reasons {
			fmt.Fprintln(b, p.Write(Faint, fmt.Sprintf("%s (%s): %s", c, why, tiers.Some(paths[why]))))
		}
	}
	for _, rule := range r.Rules {
		if len(rule.LeftOut) > 0 {
			fmt.Fprintln(b, p.Write(Faint, fmt.Sprintf("left out of %s: %s", rule.Path, strings.Join(rule.LeftOut, "; "))))
		}
	}
}
