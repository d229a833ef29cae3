package contract

import (
	"slices"
	"strings"
	"unicode"
)

// line is a line of a note that a reader would see.
type line struct {
	// text has no heading marks, and in a fence no more indentation than it needs.
	text   string
	number int
	// level is a heading's depth, or 0.
	level int
	// fence numbers the fenced block that holds the line, from 1.
	fence int
}

var (
	fenceMark = lazily("^(.*:[*_]*|[\\s>]*(?:[-*+]\\s)?)\\s*(```+|~~~+)\\s*([\\w+-]*)\\s*$")
	atxMark   = lazily(`^ {0,3}(#{1,6})\s+(.*)$`)
	underline = lazily(`^(?:===+|---+)\s*$`)
	boldLine  = lazily(`^\*\*([^*]+)\*\*:?\s*$`)
	listMark  = lazily(`^[\s>]*(?:[-*+]|\d+[.)])\s+`)
	checkbox  = lazily(`^[\s>]*(?:(?:[-*+]|\d+[.)])\s*)*\[([ xX✓✔]|\s*[xX]\s*)\](?:\s+(.*))?$`)
)

// boldLevel puts a line that is all bold below every real heading.
const boldLevel = 7

func indent(text string) int { return len(text) - len(strings.TrimLeft(text, " \t>")) }

// frontMatter splits off the lines between the opening "---" marks.
func frontMatter(lines []string) (front []string, bodyStart int) {
	isMark := func(l string) bool { return strings.TrimSpace(l) == "---" }
	if len(lines) > 0 && isMark(lines[0]) {
		if n := slices.IndexFunc(lines[1:], isMark); n >= 0 {
			return lines[1 : n+1], n + 2
		}
	}
	return nil, 0
}

// outline drops blank lines, comments and fence marks. It is more lenient than
// CommonMark, for which an over-indented fence or checkbox is plain text.
func outline(lines []string) []line {
	var seen []line
	var opener string
	var fences, margin int
	var comment bool
	_, body := frontMatter(lines)
	for i, text := range lines {
		text = strings.ReplaceAll(text, "\u00a0", " ") // pasted from a web page, it looks like any space
		trimmed := strings.TrimSpace(text)
		// A fence or comment that is left open ends with its list item.
		if (opener != "" || comment) && indent(text) < margin && checkbox().MatchString(text) {
			opener, comment = "", false
		}
		switch {
		case trimmed == "" || i < body && !checkbox().MatchString(text):
		case opener != "":
			if mark := strings.TrimLeft(trimmed, "> "); strings.HasPrefix(mark, opener) && strings.Trim(mark, opener[:1]) == "" {
				opener = ""
			} else {
				seen = append(seen, line{text: text[min(margin, indent(text)):], number: i + 1, fence: fences})
			}
		case comment:
			comment = !strings.Contains(text, "-->")
		case strings.HasPrefix(trimmed, "<!--"):
			comment, margin = !strings.Contains(text, "-->"), indent(text)
		case underline().MatchString(text):
			if n := len(seen) - 1; n >= 0 && seen[n].number == i && indent(seen[n].text) == 0 && !listMark().MatchString(seen[n].text) && !label().MatchString(seen[n].text) {
				seen[n].level = 2
			}
		default:
			if m := fenceMark().FindStringSubmatch(text); m != nil {
				opener, margin, text = m[2], indent(text), m[1]
				fences++
			}
			if opener == "" || strings.Contains(text, ":") {
				seen = append(seen, classify(text, i+1))
			}
		}
	}
	return seen
}

func classify(text string, number int) line {
	if m := atxMark().FindStringSubmatch(text); m != nil {
		return line{text: m[2], number: number, level: len(m[1])}
	}
	if m := boldLine().FindStringSubmatch(text); m != nil && !label().MatchString(text) {
		return line{text: m[1], number: number, level: boldLevel}
	}
	return line{text: text, number: number}
}

// letters lets "## 3. To-dos:" be the heading "Todos".
func letters(heading string) string {
	heading, _, _ = strings.Cut(heading, "(")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// under returns the lines below any of the headings, subheadings too.
func under(lines []line, headings []string) []line {
	var found []line
	level := 0
	for _, l := range lines {
		if l.level > 0 && l.level <= level {
			level = 0
		}
		switch {
		case level > 0:
			found = append(found, l)
		case l.level > 0 && slices.ContainsFunc(headings, func(h string) bool { return letters(h) == letters(l.text) }):
			level = l.level
		}
	}
	return found
}
