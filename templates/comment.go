package templates

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Comment is a finding's inline review comment.
func (p Page) Comment(f tiers.Finding) string {
	weight := "advisory"
	if f.Blocking {
		weight = "blocking"
	}
	parts := append([]string{"**" + Text(strings.TrimRight(f.Title, ". ")) + "**"}, p.explanation(f)...)
	if f.Suggestion != nil && !f.Removed {
		parts = append(parts, suggestion(*f.Suggestion))
	}
	source := "model review"
	if f.Source != tiers.FromModel {
		source = "check " + Code(f.Rule)
	}
	parts = append(parts, fmt.Sprintf("<sub>%s · %s %s · %s · `%s`</sub>", weight, f.Severity, f.Dimension, source, f.ID), Marker(FindingMarker, f.ID, string(tiers.Open)))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

var banner = regexp.MustCompile(`^(✅|☑️) \*\*(Fixed|Waived)\*\*.*\s*`)

// Remark is a posted comment with its finding's new status on top. The rest is
// kept as it was written, since it describes the lines that the comment sits on.
func (p Page) Remark(posted string, f tiers.Finding) string {
	text := marker.ReplaceAllLiteralString(banner.ReplaceAllString(posted, ""), Marker(FindingMarker, f.ID, string(f.Status)))
	switch f.Status {
	case tiers.Fixed:
		return "✅ **Fixed** in `" + ShortSHA(p.Head) + "`.\n\n" + text
	case tiers.Waived:
		return "☑️ **Waived** by " + Code(f.WaivedBy) + ".\n\n" + text
	}
	return text
}

// Review is the body of the review that brings new findings. Those not posted
// inline are in it: blockers in the open, and the rest folded away.
func (p Page) Review(inline, rest []tiers.Finding) string {
	const mostIDs = 1000
	all := tiers.Report{Findings: slices.Concat(inline, rest)}
	var ids, counts []string
	for _, f := range all.Findings[:min(len(all.Findings), mostIDs)] {
		ids = append(ids, f.ID)
	}
	if n := len(all.Blockers()); n > 0 {
		counts = append(counts, fmt.Sprintf("%d blocking", n))
	}
	if n := len(all.Advisories()); n > 0 {
		counts = append(counts, fmt.Sprintf("%d advisory", n))
	}

	d := &document{limit: MaxMarkdown - 8*mostIDs}
	d.paragraph("**Tiergate** has %s at `%s`: %s.", tiers.Count(len(all.Findings), "new finding"), ShortSHA(p.Head), strings.Join(counts, ", "))
	others := tiers.Report{Findings: rest}
	list(d, "", others.Blockers(), 50, p.detailed)
	if advisories := others.Advisories(); len(advisories) > 0 {
		d.fold(tiers.Count(len(advisories), "advisory finding"), func() { list(d, "", advisories, 50, p.detailed) })
	}
	return d.String() + Marker(ReviewMarker, ids...)
}
