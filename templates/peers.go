package templates

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Group is the summary of a merge group's check.
func (p Page) Group(headline string, members []int) string {
	numbers := make([]string, len(members))
	for i, member := range members {
		numbers[i] = strconv.Itoa(member)
	}
	d := &document{limit: MaxMarkdown}
	d.paragraph("### %s %s", verdictIcons[p.Verdict], headline)
	d.paragraph("This merge group rests on the verdicts of its pull requests (%s), and on machine checks of their combined change (%s).",
		strings.Join(numbers, ", "), tiers.Count(len(p.Files), "file"))
	list(d, "", p.Stops, -1, func(s tiers.Stop) string { return "- " + Text(s.Detail) + " " + Text(s.Remedy) })
	list(d, "**To fix**\n\n", p.Blockers(), -1, p.detailed)
	return d.String()
}

// Held opens a check's summary when another pull request on the commit decides it.
func Held(peer int, verdict tiers.Verdict) string {
	return fmt.Sprintf("A check belongs to a commit, and pull request %d on this commit is `%s`. This check follows it until that one passes, moves or closes.\n\n", peer, verdict)
}
