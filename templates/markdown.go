package templates

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Page is a report with what is needed to show it on GitHub.
type Page struct {
	tiers.Report
	// RepoURL is the repository's page, and Trusted the revision that rules link
	// to. Without them nothing is linked.
	RepoURL, Trusted string
	// Awaiting are the decisions that wait for a click on the check run.
	Awaiting []tiers.Decision
	// Aside, if set, says why this result gates nothing.
	Aside string
}

// MaxMarkdown is under GitHub's limit for a comment, a body and a check's summary.
const MaxMarkdown = 60_000

// document is Markdown that stops growing at a limit.
type document struct {
	strings.Builder
	limit int
}

func (d *document) paragraph(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// list writes up to most items under a head, or fewer if the limit is near.
func list[T any](d *document, head string, items []T, most int, line func(T) string) {
	if len(items) == 0 {
		return
	}
	d.WriteString(head)
	for i, item := range items {
		text := closeNothing(line(item)) // one field may end in a keyword, and the next start with a reference
		if i == most || d.Len()+len(text) > d.limit {
			fmt.Fprintf(d, "\n… and %d more.\n", len(items)-i)
			break
		}
		d.WriteString(text + "\n")
	}
	d.WriteString("\n")
}

func (d *document) fold(summary string, content func()) {
	d.paragraph("<details><summary>%s</summary>", summary)
	content()
	d.paragraph("</details>")
}

// Matrix is the block for a pull request's body: all that a maintainer needs at
// a glance. The check run has the rest.
func (p Page) Matrix() string {
	d := &document{limit: 12_000}
	d.paragraph("%s", Marker(BeginMarker, p.Head))
	p.verdict(d, "### %s Tiergate: %s")
	list(d, "**To fix**\n\n", p.Blockers(), 10, p.brief)
	p.remedies(d)
	p.contract(d, 10)
	return d.String() + Marker(EndMarker)
}

// Full is the whole report, within limit bytes.
func (p Page) Full(limit int) string {
	d := &document{limit: limit - 3000}
	p.verdict(d, "### %s %s")
	p.remedies(d)
	list(d, "**To fix**\n\n", p.Blockers(), -1, p.detailed)
	list(d, "**Advisory**\n\n", p.Advisories(), -1, p.detailed)
	p.contract(d, -1)
	closed := slices.DeleteFunc(slices.Clone(p.Findings), func(f tiers.Finding) bool { return f.Status == tiers.Open })
	if len(closed) > 0 {
		d.fold(tiers.Count(len(closed), "closed finding"), func() {
			list(d, "", closed, -1, func(f tiers.Finding) string { return fmt.Sprintf("- `%s` %s: %s", f.ID, f.Status, Text(f.Title)) })
		})
	}
	if len(p.Files) > 0 {
		d.fold("Files and rules", func() { p.inputs(d) })
	}
	return strings.TrimSpace(d.String()) + "\n"
}

var (
	verdictIcons = map[tiers.Verdict]string{tiers.Passed: "✅", tiers.Blocked: "❌", tiers.Incomplete: "⚠️", tiers.NeedsOwner: "✋", tiers.Pending: "⏳"}
	cellIcons    = map[tiers.CellStatus]string{
		tiers.CellPassed: "✅", tiers.CellFailed: "❌", tiers.CellAdvisory: "💬", tiers.CellWaived: "☑️", tiers.CellNotRequired: "➖", tiers.CellNotAssessed: "⚠️",
	}
)

func (p Page) verdict(d *document, heading string) {
	d.paragraph(heading, verdictIcons[p.Verdict], Headline(p.Report))
	facts := []string{"commit `" + ShortSHA(p.Head) + "`"}
	if len(p.Files) > 0 {
		facts = []string{fmt.Sprintf("**%s %s** (%s)", p.Tier, p.Tier.Name(), reason(p.TierReason)), coverage(p.Report), facts[0]}
	}
	if p.Usage.ModelCalls > 0 {
		facts = append(facts, spend(p.Usage))
	}
	d.paragraph("%s", strings.Join(facts, " · "))
	if p.Aside != "" {
		d.paragraph("_%s_", Text(p.Aside))
	}
	list(d, "| Dimension | Result | Evidence |\n|---|---|---|\n", p.Report.Matrix, -1, func(c tiers.Cell) string {
		return fmt.Sprintf("| %s | %s %s | %s |", dimensionName(c.Dimension), cellIcons[c.Status], Words(c.Status), cell(Text(Shorten(c.Evidence, 300))))
	})
}

// reason shows a path pattern as code.
func reason(text string) string {
	if strings.ContainsAny(text, "*/") {
		return Code(text)
	}
	return Text(text)
}

func (p Page) remedies(d *document) {
	const most = 20
	head := "**Next**\n\n"
	if p.Override != nil {
		head = "**Overridden**\n\n"
	}
	list(d, head, p.Stops, most, func(s tiers.Stop) string { return "- " + Text(s.Detail) + " " + Text(s.Remedy) })
	if len(p.Stops) == 0 && p.Verdict == tiers.Blocked {
		d.paragraph("**Next:** push a fix. If a finding is wrong, an owner can comment `/tiergate waive ID REASON`.")
	}
	bullet := func(text string) string { return "- " + Text(text) }
	decided := func(by tiers.Decision) string { return "- " + Code(by.By) + " " + Text(Decided(by)) }
	list(d, "**What was tried**\n\n", account(p.Report), most, bullet)
	list(d, "**Decisions**\n\n", p.Decisions, most, decided)
	list(d, "**Waiting for a click on Confirm in the check run**\n\n", p.Awaiting, most, decided)
	list(d, "**Notes**\n\n", p.Notes, most, bullet)
}

func (p Page) contract(d *document, most int) {
	list(d, "| Claimed done | Result | By |\n|---|---|---|\n", p.Claims, most, func(c tiers.Claim) string {
		return fmt.Sprintf("| %s %s | %s | %s |", cell(Code(c.ID)), cell(Text(Shorten(c.Text, 160))), c.Status, cell(Text(c.By)))
	})
	list(d, "**CI evidence**\n\n", p.Evidence, most, func(e tiers.Proof) string {
		name := Code(e.Check)
		if len(e.Runs) == 1 {
			name = link(name, e.Runs[0].URL)
		}
		return fmt.Sprintf("- %s: %s", name, e.Status)
	})
}

func (p Page) inputs(d *document) {
	list(d, "Rules loaded:\n\n", p.Rules, 100, func(rule tiers.RuleFile) string {
		text := "- " + p.fileLink(p.Trusted, rule.Path, 0, rule.Path)
		if len(rule.LeftOut) > 0 {
			text += ", without " + Text(Shorten(strings.Join(rule.LeftOut, "; "), 1000))
		}
		return text
	})
	// What was not reviewed matters most, should the list be cut short.
	files := slices.Concat(p.Covered(tiers.Unread), p.Covered(tiers.Excluded), p.Covered(tiers.Checked), p.Covered(tiers.Reviewed))
	list(d, "| File | Tier | Coverage | Why |\n|---|---|---|---|\n", files, -1, func(f tiers.File) string {
		return fmt.Sprintf("| %s | %s | %s | %s |", cell(Code(f.Path)), f.Tier, f.Coverage, cell(reason(whyFile(f))))
	})
}

func (p Page) fileLink(revision, path string, line int, label string) string {
	target := p.RepoURL + (&url.URL{Path: "/blob/" + revision + "/" + path}).EscapedPath()
	if line > 0 {
		target += fmt.Sprintf("?plain=1#L%d", line)
	}
	return link(Code(label), target)
}

func (p Page) brief(f tiers.Finding) string {
	revision := p.Head
	if f.Removed {
		revision = p.Base
	}
	return fmt.Sprintf("- `%s` %s: %s", f.ID, p.fileLink(revision, f.Path, f.Line, Where(f)), Text(f.Title))
}

func (p Page) detailed(f tiers.Finding) string {
	text := p.brief(f) + fmt.Sprintf(" (%s, %s)", f.Severity, f.Dimension)
	for _, part := range p.explanation(f) {
		text += "<br>" + part
	}
	return text
}

// explanation is what breaks, how to fix it, and the rule behind it.
func (p Page) explanation(f tiers.Finding) []string {
	var parts []string
	if f.Detail != "" && f.Detail != f.Title {
		parts = append(parts, Text(f.Detail))
	}
	if f.Fix != "" {
		parts = append(parts, "**Fix:** "+Text(f.Fix))
	}
	if f.RuleLine > 0 {
		parts = append(parts, "**Rule:** "+p.fileLink(p.Trusted, f.Rule, f.RuleLine, f.Topic()))
	}
	return parts
}
