package templates

import (
	"html"
	"regexp"
	"strings"
	"text/tabwriter"
)

var (
	linked  = regexp.MustCompile(`\[(.*?)\]\(http\S*\)`)
	escaped = regexp.MustCompile(`\\([[:punct:]])`)
	markup  = regexp.MustCompile(`(?m)^### |\*\*|</?sub>|^\|-.*\n|^\| | \|$|^` + "```+$")
	blanks  = regexp.MustCompile(`\n{3,}`)
)

// Plain is Markdown that this package wrote, made easy to read in a terminal.
func Plain(md string) string {
	md = markup.ReplaceAllString(linked.ReplaceAllString(marker.ReplaceAllString(md, ""), "$1"), "")
	md = strings.NewReplacer(" | ", "\t", " |\n", "\n", "```suggestion", "Suggested change:", "<br>", " ").Replace(md)
	for _, icon := range cellIcons {
		md = strings.ReplaceAll(md, "\t"+icon+" ", "\t") // terminals disagree on their width
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = table.Write([]byte(Lines(html.UnescapeString(escaped.ReplaceAllString(md, "$1"))))) // a Builder never fails
	_ = table.Flush()
	return strings.TrimSpace(blanks.ReplaceAllString(b.String(), "\n\n"))
}
