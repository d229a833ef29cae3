package rules

import (
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/tiergate/tiergate/reviewer/model"
)

// untitled names the text before the first heading in a report.
const untitled = "(start of the file)"

// section is a heading and the text up to the next. A body's sections, joined,
// are its text.
type section struct {
	text string
	// headings has several where the first have no text of their own.
	headings []string
	// trail is the headings that the section stands under, and its own.
	trail string
}

func sections(b *body, prose bool) []section {
	var all []section
	var open [6]string
	current, start, textStart := section{}, 0, 0
	cut := func(end int) {
		if len(current.headings) == 0 {
			current.headings = []string{untitled}
		}
		current.text = b.text[start:end]
		all, current, start = append(all, current), section{}, end
	}
	visit := func(n ast.Node) {
		h, ok := n.(*ast.Heading)
		if !ok || h.Lines().Len() == 0 || h.Parent().Kind() != ast.KindDocument {
			return
		}
		title := h.Lines().At(0)
		at := b.lineStarts()[b.row(title.Start)]
		if at > textStart && strings.Trim(b.text[textStart:at], " \t\n#=-") != "" {
			cut(at)
		}
		textStart = title.Stop
		open[h.Level-1] = strings.TrimSpace(b.text[title.Start:title.Stop])
		clear(open[h.Level:])
		current.headings, current.trail = append(current.headings, open[h.Level-1]), ""
		for _, heading := range open {
			if heading != "" {
				current.trail += " > " + heading
			}
		}
	}
	if prose {
		b.walk(visit)
	}
	cut(len(b.text))
	return all
}

// chop cuts text into runs of at most limit tokens, between paragraphs if it
// can, else between lines, else between words.
func chop(text string, limit int) []string {
	var runs []string
	for text != "" {
		// No byte counts for less than a quarter of a token.
		end := min(len(text), 4*limit)
		for model.EstimateTokens(text[:end]) > limit {
			end -= 1 + end/16
		}
		if end < len(text) {
			end = lastBreak(text, end)
		}
		runs, text = append(runs, text[:end]), text[end:]
	}
	return runs
}

func lastBreak(text string, end int) int {
	for _, mark := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text[:end], mark); i > end/4 {
			return i + len(mark)
		}
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[end]); back++ {
		end--
	}
	return end
}
