package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// DebtMarker stands on the debt issue. Its words are the commit that was swept,
// DebtPaid or another, and any commit that the trend starts from.
const DebtMarker MarkerKind = "debt"

// DebtPaid marks the issue of a sweep that found nothing.
const DebtPaid = "paid"

// DebtTitle is the debt issue's title.
const DebtTitle = "Tiergate: debt in the default branch"

// DebtIssue is the debt issue's body. pulls are the open fix pull requests.
func DebtIssue(repoURL string, debt tiers.Debt, pulls []int) string {
	const mostGroups, mostPlaces = 30, 50
	state := "owed"
	if debt.Paid() {
		state = DebtPaid
	}
	words := []string{debt.Commit, state}
	if len(debt.Trend) > 0 {
		words = append(words, debt.Trend[0].Commit)
	}
	d := &document{limit: MaxMarkdown}
	d.paragraph("%s", Marker(DebtMarker, words...))
	d.paragraph("**%s**, at `%s`.", debtHeadline(debt), ShortSHA(debt.Commit))
	list(d, "", debt.Stops, mostGroups, func(s tiers.Stop) string { return "- " + Text(s.Detail) })
	list(d, "", debt.Notes, mostGroups, func(note string) string { return "- " + Text(note) })
	list(d, "Fixes waiting for review:\n", pulls, mostGroups, func(number int) string { return fmt.Sprintf("- #%d", number) })
	for _, table := range debtTables(debt) {
		head := "| " + table.by + " | Violations |\n|---|--:|\n"
		if len(debt.Trend) > 0 {
			head = "| " + table.by + " | Violations | Change |\n|---|--:|--:|\n"
		}
		list(d, head, table.groups, mostGroups, func(g tiers.DebtGroup) string {
			row := fmt.Sprintf("| %s | %d |", cell(Code(g.Name)), g.Count)
			if change, _ := movement(g.Count, g.Before); change != "" {
				row += " " + change + " |"
			}
			return row
		})
	}
	if page := (Page{RepoURL: repoURL}); debt.Total > 0 {
		d.fold("Where, strictest tier first", func() {
			list(d, "", worstFirst(debt.Violations), mostPlaces, func(v tiers.Violation) string {
				return fmt.Sprintf("- %s %s: %s", v.Tier, page.fileLink(debt.Commit, v.Path, v.Line, Where(v.Finding)), Text(v.Title))
			})
		})
	}
	d.paragraph("<sub>Old violations block no pull request. Each sweep rewrites this text. Secrets are never listed here; `tiergate sweep` shows everything.</sub>")
	return strings.TrimSpace(d.String())
}

// FixPull is the title and body of a pull request that fixes one check in one
// package. The title is also the commit's subject.
func FixPull(example tiers.Violation, fixes []tiers.Fix) (title, body string) {
	total := 0
	for _, f := range fixes {
		total += f.Count
	}
	title = fmt.Sprintf("Fix %s of %s", tiers.Count(total, "violation"), example.Rule)
	if example.Package != "." {
		// A title has no code spans, so a scoped package's name would mention someone.
		title += " in " + strings.NewReplacer("@", "@"+joiner, "#", "#"+joiner, "[", "["+joiner).Replace(OneLine(Shorten(example.Package, 100)))
	}
	d := &document{limit: MaxMarkdown}
	d.paragraph("The check %s finds this in old code: %s", Code(example.Rule), Text(strings.TrimSuffix(example.Title, ".")+". "+example.Detail+" "+example.Fix))
	list(d, "", fixes, len(fixes), func(f tiers.Fix) string { return fmt.Sprintf("- %s: %d, %s", Code(f.Path), f.Count, fixedBy(f)) })
	d.paragraph("The machine checks accept these edits. Nothing was compiled or tested, so review them like any other change.")
	d.paragraph("To decline, close this pull request. Tiergate will not propose this check's fixes for this package again.")
	return disarm(Shorten(title, 200)), strings.TrimSpace(d.String())
}
