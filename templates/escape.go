package templates

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Visible spells out the characters that move a terminal's cursor, end a line
// or reorder text, so that what is shown is what is there.
func Visible(text string) string {
	hidden := func(r rune) bool {
		if r < 0x7f {
			return r < ' ' && r != '\t'
		}
		const firstTag, lastTag = 0xE0000, 0xE007F // invisible to people, but read by models
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || firstTag <= r && r <= lastTag
	}
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&b, "<U+%04X>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// OneLine is text on one line with nothing hidden.
func OneLine(text string) string { return Visible(strings.Join(strings.Fields(text), " ")) }

// Shorten cuts text to about limit bytes.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

var (
	codeSpan = regexp.MustCompile("``(.+?)``|`([^`]+)`")
	// live is a word that GitHub or a bot would act on: a mention, a reference or a link.
	live     = regexp.MustCompile(`(?i)@\w|#\d|gh-\d|://|www\.|^/\w`)
	closing  = regexp.MustCompile(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s+\S*(?:#\d|gh-\d|://))`)
	markdown = regexp.MustCompile("[\\\\`*_\\[\\]~|$]")
	// blockStart would make a heading, list or rule of a paragraph.
	blockStart = regexp.MustCompile(`^(\d*)([#+=.)-])`)
	entities   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	backticks  = regexp.MustCompile("`+")
)

// joiner is invisible, and splits a sequence that has meaning only when whole.
const joiner = "\u2060"

// Text makes anyone's text one line of Markdown that only shows that text. Its
// `code spans` stay code. Backslashes do not stop GitHub from seeing a mention
// or a reference, so words that hold one become code too.
func Text(text string) string {
	text = OneLine(text)
	var b strings.Builder
	afterCode := false
	code := func(s string) {
		if afterCode {
			b.WriteString(joiner) // two spans that touch would pair their backticks wrongly
		}
		b.WriteString(Code(s))
		afterCode = true
	}
	plain := func(s string) {
		if s != "" {
			b.WriteString(entities.Replace(markdown.ReplaceAllString(s, `\$0`)))
			afterCode = false
		}
	}
	prose := func(s string) {
		for word := range strings.SplitAfterSeq(s, " ") {
			if core := strings.TrimRight(word, " .,;:)"); live.MatchString(word) && core != "" {
				code(core)
				word = word[len(core):]
			}
			plain(word)
		}
	}
	done := 0
	for _, span := range codeSpan.FindAllStringSubmatchIndex(text, -1) {
		prose(text[done:span[0]])
		code(text[max(span[2], span[4]):max(span[3], span[5])])
		done = span[1]
	}
	prose(text[done:])
	return disarm(blockStart.ReplaceAllString(b.String(), `$1\$2`))
}

// disarm breaks what works on a comment's source, even inside code: our own
// markers, and closing keywords, which a squash commit may take from the body.
func disarm(text string) string {
	return closeNothing(strings.ReplaceAll(text, "<!--", "<!"+joiner+"--"))
}

func closeNothing(text string) string { return closing.ReplaceAllString(text, "$1"+joiner+"$2") }

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Code is text as an inline code span.
func Code(text string) string {
	text = disarm(Visible(text))
	fence := fenceFor(text, 1)
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell fits Markdown from Text or Code into a table, which splits on a pipe even
// inside code. Escaped pipes are left as they are, so none is escaped twice.
func cell(md string) string {
	return strings.ReplaceAll(strings.ReplaceAll(md, `\|`, "|"), "|", `\|`)
}

// command is a line that some bot would obey although it stands in a fence.
var command = regexp.MustCompile(`(?m)^\s*/[a-zA-Z][\w-]*(\s|$)`)

// suggestion is code as a block that GitHub can apply. It is empty if the code
// would have to be altered to be safe, since then it would no longer be exact.
func suggestion(code string) string {
	for line := range strings.SplitSeq(code, "\n") {
		if Visible(line) != line {
			return ""
		}
	}
	if strings.Contains(code, markerStart) || command.MatchString(code) {
		return ""
	}
	if code != "" {
		code += "\n"
	}
	fence := fenceFor(code, 3)
	return fence + "suggestion\n" + code + fence
}

// link is Markdown that leads to target, or only the label where there is no web target.
func link(label, target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return label
	}
	safe := strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C", " ", "%20", "<", "%3C", ">", "%3E", "`", "%60", `\`, "%5C", "@", "%40")
	return "[" + label + "](" + safe.Replace(u.String()) + ")"
}

// Lines is Visible for text that keeps its line breaks.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Visible(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
