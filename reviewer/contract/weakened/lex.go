package weakened

import (
	"regexp"
	"strings"
	"sync"
)

// quoted fills every byte of a string in a source's code, line ends too, so that a line of code
// never starts inside one.
const quoted = '"'

// pattern compiles on first use: most changes need few patterns, and most commands none.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	heredoc   = pattern(`^<<[~-]?['"]?([A-Z_][A-Z0-9_]*)`)
	rawString = pattern(`^r(#{0,16})"`)
	character = pattern(`^'(?:\\.[^'\n]{0,8}|[^'\n])'`)
)

type lexer struct {
	lang *language
	text string
	code []byte
	// plainUntil ends a line on which a quote or slash found no partner. Looking for one again
	// would take quadratic time.
	plainUntil int
	comments   []span
}

// lex returns text with comments blanked and strings filled, offset for offset, and the comments.
func lex(lang *language, text string) (string, []span) {
	l := lexer{lang: lang, text: text, code: []byte(text)}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '/', '#', '"', '\'', '`', '<', '%', '=':
			if end := l.comment(i); end > i {
				l.fill(span{i, end}, ' ')
				l.comments = append(l.comments, span{i, end})
				i = end - 1
			} else if s := l.literal(i); s.end > i {
				l.fill(s, quoted)
				i = s.end - 1
			}
		}
	}
	return string(l.code), l.comments
}

func (l *lexer) fill(s span, with byte) {
	for i := s.start; i < s.end; i++ {
		if with == quoted || l.code[i] != '\n' {
			l.code[i] = with
		}
	}
}

// past returns the offset after the next closer, or the end of the text.
func (l *lexer) past(from int, closer string) int {
	if n := strings.Index(l.text[from:], closer); n >= 0 {
		return from + n + len(closer)
	}
	return len(l.text)
}

func (l *lexer) comment(i int) (end int) {
	switch rest := l.text[i:]; {
	case l.lang.indented && rest[0] == '#', !l.lang.indented && strings.HasPrefix(rest, "//"):
		return lineEnd(l.text, i)
	case !l.lang.indented && strings.HasPrefix(rest, "/*"):
		return l.past(i+2, "*/")
	case l.lang.id == ruby && strings.HasPrefix(rest, "=begin") && (i == 0 || l.text[i-1] == '\n'):
		return l.past(i, "\n=end")
	}
	return 0
}

func (l *lexer) literal(i int) span {
	id, rest := l.lang.id, l.text[i:]
	switch c := rest[0]; {
	case id == rust && i > 0 && l.text[i-1] == 'r' && (c == '#' || c == '"'):
		if m := rawString().FindStringSubmatch(l.text[i-1:]); m != nil {
			return span{i - 1, l.past(i-1+len(m[0]), `"`+m[1])}
		}
	case id == rust && c == '\'':
		return span{i, i + len(character().FindString(rest))}
	case id == golang && c == '`':
		return span{i, l.past(i+1, "`")}
	case id == javascript && c == '`':
		return span{i, l.template(i)}
	case (id == python || id == java) && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		return span{i, l.closed(i+3, rest[:3], true)}
	case c == '"' || c == '\'':
		return span{i, l.closed(i+1, rest[:1], id == rust || id == ruby && c == '"')}
	case c == '/' && (id == javascript || id == ruby) && l.wantsValue(i):
		return span{i, l.closed(i+1, "/", false)}
	case id == ruby && c == '<':
		return l.heredoc(i)
	case id == ruby && c == '%':
		return l.percent(i)
	}
	return span{}
}

// closed returns the offset after an unescaped closer, or 0 if a one-line literal has none: an
// apostrophe in JSX text opens nothing.
func (l *lexer) closed(from int, closer string, multiline bool) int {
	if !multiline && from < l.plainUntil {
		return 0
	}
	i, inClass := from, false
	for ; i < len(l.text) && (multiline || l.text[i] != '\n'); i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case closer == "/" && (c == '[' || c == ']'):
			inClass = c == '['
		case c == closer[0] && !inClass && strings.HasPrefix(l.text[i:], closer):
			return i + len(closer)
		}
	}
	if multiline {
		return len(l.text)
	}
	l.plainUntil = i
	return 0
}

// wantsValue tells a regular expression from a division by what comes before the slash.
func (l *lexer) wantsValue(i int) bool {
	before := strings.TrimRight(l.text[:i], " \t\n")
	return before == "" || strings.IndexByte("(,=:[!&|?{;~", before[len(before)-1]) >= 0 ||
		strings.HasSuffix(before, "return") || strings.HasSuffix(before, "=>") || strings.HasSuffix(before, "match")
}

// template returns the offset after a template literal, which can hold others inside ${}.
func (l *lexer) template(i int) int {
	var open []byte
	for ; i < len(l.text); i++ {
		c, inText := l.text[i], len(open) > 0 && open[len(open)-1] == '`'
		switch {
		case c == '\\':
			i++
		case inText && c == '`', !inText && c == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1
			}
		case inText && strings.HasPrefix(l.text[i:], "${"):
			open = append(open, '{')
			i++
		case !inText && (c == '`' || c == '{'):
			open = append(open, c)
		case !inText && (c == '"' || c == '\''), !inText && c == '/' && l.wantsValue(i):
			i = max(i, l.closed(i+1, l.text[i:i+1], false)-1)
		}
	}
	return len(l.text)
}

func (l *lexer) heredoc(i int) span {
	m := heredoc().FindStringSubmatch(l.text[i:])
	if m == nil {
		return span{}
	}
	opener := lineEnd(l.text, i)
	end := opener
	for end < len(l.text) {
		start := end + 1
		if end = lineEnd(l.text, start); strings.TrimSpace(l.text[start:end]) == m[1] {
			break
		}
	}
	// The rest of the opening line is code, and may close a bracket.
	l.fill(span{i, i + len(m[0])}, quoted)
	return span{opener, end}
}

// percent reads Ruby's %w[...], %q(...) and their kin.
func (l *lexer) percent(i int) span {
	at := i + 1
	if strings.IndexByte("qQwWir", byteAt(l.text, at)) >= 0 {
		at++
	}
	kind := strings.IndexByte("([{<", byteAt(l.text, at))
	if kind < 0 {
		return span{}
	}
	for depth := 0; at < len(l.text); at++ {
		switch l.text[at] {
		case '\\':
			at++
		case "([{<"[kind]:
			depth++
		case ")]}>"[kind]:
			if depth--; depth == 0 {
				return span{i, at + 1}
			}
		}
	}
	return span{i, len(l.text)}
}
