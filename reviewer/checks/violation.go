package checks

import (
	"cmp"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// violation is a breach of a check in one version of a file.
type violation struct {
	check *check
	file  *file
	lines git.Span
	// subject and statement make it the same violation wherever it stands. The
	// subject is a secret, an import's target or an ast-grep rule.
	subject, statement string
	// count is how many matches share the lines.
	count int

	severity           tiers.Severity
	title, detail, fix string
	suggestion         *string
}

// match is some bytes of a file, and what should stand there if that is known.
type match struct {
	start, end  int
	replacement *string
}

// placed makes one violation like v of each run of matches that share lines.
// The matches are in order.
func (v violation) placed(matches []match) (violations []*violation) {
	for len(matches) > 0 {
		one := v
		one.lines, one.count = v.file.linesOf(matches[0].start, matches[0].end), 1
		for _, m := range matches[1:] {
			lines := v.file.linesOf(m.start, m.end)
			if lines.Start >= one.lines.End {
				break
			}
			one.lines.End, one.count = max(one.lines.End, lines.End), one.count+1
		}
		one.statement = one.statementText()
		one.suggestion = one.rewritten(matches[:one.count])
		violations, matches = append(violations, &one), matches[one.count:]
	}
	return violations
}

// statementText is the violation's lines and the rest of any call that they
// open, less all that a formatter changes. Names stay apart, by one space.
func (v *violation) statementText() string {
	const longestCall = 1 << 10
	code := v.file.code()
	from, to := code.Bounds(v.lines.Start, v.lines.End)
	text := code.Bare()
	if v.check.readsComments() {
		text = code.Text
	}
	var b strings.Builder
	var last byte
	for at, unclosed, gap := from, 0, false; at < min(to+longestCall, len(text)); at++ {
		c := text[at]
		// A block that is passed to a call is not part of the call's own text.
		if c == '\n' && at >= to && (unclosed == 0 || last == '{') {
			break
		}
		switch c {
		case '(':
			unclosed++
		case ')':
			unclosed = max(unclosed-1, 0)
		case '\'':
			c = '"'
		}
		if source.IsSpace(c) || c == ',' || c == ';' {
			gap = true
			continue
		}
		if gap && source.IsWord(last) && source.IsWord(c) {
			b.WriteByte(' ')
		}
		b.WriteByte(c)
		last, gap = c, false
	}
	return b.String()
}

// rewritten is the violation's lines with each match replaced, or nil if that would not be exact.
func (v *violation) rewritten(matches []match) *string {
	code := v.file.code()
	from, to := code.Bounds(v.lines.Start, v.lines.End)
	var b strings.Builder
	at := from
	for _, m := range matches {
		// A match may take its line's end with it, but no more than that.
		if m.replacement == nil || m.start < at || m.end > to+1 {
			return nil
		}
		b.WriteString(code.Text[at:m.start])
		b.WriteString(*m.replacement)
		at = m.end
	}
	text := b.String() + code.Text[min(at, to):to]
	if at > to {
		var whole bool
		if text, whole = strings.CutSuffix(text, "\n"); !whole && strings.TrimSpace(text) != "" {
			return nil
		}
	}
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	if text == code.Text[from:to] {
		return nil
	}
	return &text
}

// advice is the team's own message, or else the check's.
func (c *check) advice(otherwise string) string { return cmp.Or(c.Message, otherwise) }
