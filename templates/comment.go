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
		return "✅ **Fixed** in `" + short(p.Head) + "`.\n\n" + text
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
	d.paragraph("**Tiergate** has %s at `%s`: %s.", tiers.Count(len(all.Findings), "new finding"), short(p.Head), strings.Join(counts, ", "))
	others := tiers.Report{Findings: rest}
	list(d, "", others.Blockers(), 50, p.detailed)
	if advisories := others.Advisories(); len(advisories) > 0 {
		d.fold(tiers.Count(len(advisories), "advisory finding"), func() { list(d, "", advisories, 50, p.detailed) })
	}
	return d.String() + Marker(ReviewMarker, ids...)
}

// Reply is an answer to a person: paragraphs of Markdown from this package.
func Reply(to, head string, paragraphs []string) string {
	text := strings.Join(paragraphs, "\n\n")
	if len(text) > MaxMarkdown {
		// A cut inside a line could open a code span, and so bring a mention in it to life.
		text = text[:strings.LastIndexByte(text[:MaxMarkdown], '\n')+1] + "\n…"
	}
	return text + "\n\n" + Marker(ReplyMarker, to, head)
}

// Help lists the commands.
const Help = "| Command | Does | Who |\n|---|---|---|\n" +
	"| `/tiergate review` | Reviews what is not yet reviewed, also on a draft or a fork. | write access |\n" +
	"| `/tiergate waive [ID] REASON` | Waives a finding while its code is unchanged. With no id: the thread's finding, or else every open blocker. | an owner |\n" +
	"| `/tiergate approve` | Approves the present patch, as an approving review does. | an owner |\n" +
	"| `/tiergate tier Tn REASON` | Sets the tier of the files now in the pull request. | an owner |\n" +
	"| `/tiergate verified ID NOTE` | Vouches for a claim that no CI check can prove. | an owner |\n" +
	"| `/tiergate continue` | Grants more review rounds and tokens. | an owner |\n" +
	"| `/tiergate override REASON` | Passes this one commit whatever was found or not read. For outages. | an owner |\n" +
	"| `/tiergate help` | Shows this. | anyone |"

// Group is the summary of a merge group's check.
func (p Page) Group(headline string, members []int) string {
	d := &document{limit: MaxMarkdown}
	d.paragraph("### %s %s", verdictIcons[p.Verdict], headline)
	d.paragraph("This merge group rests on the verdicts of its pull requests %v, and on machine checks of their combined change (%s).", members, tiers.Count(len(p.Files), "file"))
	list(d, "", p.Stops, -1, func(s tiers.Stop) string { return "- " + Text(s.Detail) + " " + Text(s.Remedy) })
	list(d, "**To fix**\n\n", p.Blockers(), -1, p.detailed)
	return d.String()
}

// Held opens a check's summary when another pull request on the commit decides it.
func Held(peer int, verdict tiers.Verdict) string {
	return fmt.Sprintf("A check belongs to a commit, and pull request %d on this commit is `%s`. This check follows it until that one passes, moves or closes.\n\n", peer, verdict)
}
