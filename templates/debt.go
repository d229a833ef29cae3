package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// movement is how a count has changed, and whether that is good. It is empty with no trend.
func movement(count int, before *int) (string, Tone) {
	switch {
	case before == nil:
		return "", ""
	case count == *before:
		return "±0", MutedTone
	case count < *before:
		return fmt.Sprintf("%+d", count-*before), GoodTone
	}
	return fmt.Sprintf("%+d", count-*before), BadTone
}

func sinceWhen(d tiers.Debt) string {
	if first := d.Trend[0]; first.Date != "" {
		return fmt.Sprintf("since %s (%s)", ShortSHA(first.Commit), first.Date)
	}
	return "since " + ShortSHA(d.Trend[0].Commit)
}

func debtHeadline(d tiers.Debt) string {
	files := map[string]bool{}
	for _, v := range d.Violations {
		files[v.Path] = true
	}
	text := fmt.Sprintf("%s in %d of %s", tiers.Count(d.Total, "violation"), len(files), tiers.Count(d.Files, "file"))
	if len(d.Trend) > 0 {
		change, _ := movement(d.Total, &d.Trend[0].Total)
		text += ", " + change + " " + sinceWhen(d)
	}
	if len(d.Stops) > 0 {
		text += "; not all could be checked"
	}
	return text
}

type debtTable struct {
	by     string
	groups []tiers.DebtGroup
}

func debtTables(d tiers.Debt) []debtTable {
	return []debtTable{{"Check", d.ByCheck}, {"Tier", d.ByTier}, {"Package", d.ByPackage}}
}

// worstFirst orders violations by tier, then severity.
func worstFirst(violations []tiers.Violation) []tiers.Violation {
	return slices.SortedStableFunc(slices.Values(violations), func(a, b tiers.Violation) int {
		if a.Tier != b.Tier {
			return strings.Compare(string(a.Tier), string(b.Tier))
		}
		return b.Severity.Rank() - a.Severity.Rank()
	})
}

// Debt is a sweep for a terminal, with the total last. Unless all is set, long lists are cut.
func (p Pen) Debt(d tiers.Debt, all bool) string {
	const mostPerCheck, mostGroups = 5, 15
	var b strings.Builder
	worst := worstFirst(d.Violations)
	for _, check := range d.ByCheck {
		listed, title := 0, ""
		for _, v := range worst {
			if v.Rule != check.Name || listed == mostPerCheck && !all {
				continue
			}
			if listed++; v.Title != title {
				title = v.Title
				fmt.Fprintf(&b, "%s: %s\n", p.Write(Bold, check.Name), OneLine(title))
			}
			fmt.Fprintf(&b, "  %s  %s\n", Visible(Where(v.Finding)), p.Write(Faint, Shorten(OneLine(v.Quote), 80)))
		}
		if listed < check.Count {
			fmt.Fprintf(&b, "  … and %d more; --all lists them\n", check.Count-listed)
		}
		if listed > 0 {
			b.WriteString("\n")
		}
	}
	for _, table := range debtTables(d) {
		if len(table.groups) == 0 {
			continue
		}
		fmt.Fprintln(&b, p.Write(Bold, "By "+strings.ToLower(table.by)))
		for i, g := range table.groups {
			if i == mostGroups && !all {
				fmt.Fprintf(&b, "  … and %d more\n", len(table.groups)-i)
				break
			}
			change, tone := movement(g.Count, g.Before)
			if change != "" {
				change = p.Write(map[Tone]Ink{GoodTone: Green, BadTone: Red, MutedTone: Faint}[tone], fmt.Sprintf(" %6s", change))
			}
			fmt.Fprintf(&b, "%7d%s  %s\n", g.Count, change, Visible(g.Name))
		}
		b.WriteString("\n")
	}
	if d.Fixes != nil {
		p.fixes(&b, *d.Fixes)
	}
	for _, note := range d.Notes {
		fmt.Fprintln(&b, "note:", OneLine(note))
	}
	for _, s := range d.Stops {
		fmt.Fprintln(&b, p.Write(Yellow, OneLine(s.Detail)))
	}
	return b.String() + p.Write(Bold, debtHeadline(d)) + "\n"
}

func (p Pen) fixes(b *strings.Builder, fixes tiers.Fixes) {
	total := 0
	for _, f := range fixes.Kept {
		total += f.Count
		fmt.Fprintf(b, "%s %s: %d of %s, %s\n", p.Write(Green, "fixed"), Visible(f.Path), f.Count, f.Check, fixedBy(f))
	}
	for _, f := range fixes.Dropped {
		fmt.Fprintf(b, "%s %s: %s, %s: %s\n", p.Write(Yellow, "not fixed"), Visible(f.Path), f.Check, fixedBy(f), OneLine(f.Reason))
	}
	fmt.Fprintf(b, "Fixed %s", tiers.Count(total, "violation"))
	if fixes.Usage.ModelCalls > 0 {
		fmt.Fprintf(b, " (%s)", spend(fixes.Usage))
	}
	if total > 0 {
		b.WriteString(". Nothing was compiled or tested; read `git diff`")
	}
	b.WriteString(".\n")
}

func fixedBy(f tiers.Fix) string {
	if f.ByModel {
		return "by the model"
	}
	return "by the check's own fix"
}
