package source

import (
	"strings"
	"unicode/utf8"
)

// character reads 'x' or '\n', and leaves a lifetime or a digit separator alone.
func (s *scanner) character(at int) (end int, ok bool) {
	_, size := utf8.DecodeRuneInString(s.text[at+1:])
	if !s.has(at+1, `\`) && !s.has(at+1+size, "'") {
		return at, false
	}
	return s.literal(at, literal{open: "'", close: "'"})
}

func (s *scanner) python(at int) (end int, ok bool) {
	form := literal{open: s.text[at : at+1]}
	if s.has(at, `"""`) || s.has(at, "'''") {
		form.open, form.multiline = s.text[at:at+3], true
	}
	form.close = form.open
	switch strings.ToLower(LastWord(s.text[:at])) {
	case "f", "fr", "rf", "t", "tr", "rt":
		form.holes = []string{"{"}
	}
	return s.literal(at, form)
}

func (s *scanner) rust(at int) (end int, ok bool) {
	if s.text[at] == '\'' {
		return s.character(at)
	}
	before := strings.TrimRight(s.text[:at], "#")
	switch LastWord(before) {
	case "r", "br", "cr":
		return s.literal(at, literal{open: `"`, close: `"` + s.text[len(before):at], multiline: true, raw: true})
	}
	return s.anyLiteral(at)
}

func (s *scanner) cpp(at int) (end int, ok bool) {
	const longestTag = 16
	if s.text[at] == '\'' {
		return s.character(at)
	}
	switch LastWord(s.text[:at]) {
	case "R", "LR", "uR", "UR", "u8R":
		if tag, _, found := strings.Cut(s.text[at+1:min(at+2+longestTag, len(s.text))], "("); found {
			return s.literal(at, literal{open: `"` + tag + "(", close: ")" + tag + `"`, multiline: true, raw: true})
		}
	}
	return s.anyLiteral(at)
}
