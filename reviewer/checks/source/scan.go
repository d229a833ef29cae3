package source

import "strings"

// maxDepth bounds strings within code within strings.
const maxDepth = 200

type scanner struct {
	*language
	text    string
	regions []Region
	depth   int
	// slack is how many bytes may still be read in vain, for openers that never
	// close. Once it is spent the rest is code, which keeps the scan linear.
	slack int
}

func scan(l *language, text string) []Region {
	s := scanner{language: l, text: text, slack: 8*len(text) + 1<<16}
	s.code(0, 0)
	return s.regions
}

func (s *scanner) mark(start, end int, kind Kind) {
	if start < end {
		s.regions = append(s.regions, Region{start, end, kind})
	}
}

func (s *scanner) has(at int, prefix string) bool {
	return prefix != "" && strings.HasPrefix(s.text[at:], prefix)
}

// upTo is the offset of the next marker, or the end of the text.
func (s *scanner) upTo(at int, marker string) (int, bool) {
	if n := strings.Index(s.text[at:], marker); n >= 0 {
		return at + n, true
	}
	return len(s.text), false
}

// code reads up to and including the bracket that matches open, or to the end if that is 0.
func (s *scanner) code(at int, open byte) (end int, ok bool) {
	if s.depth++; s.depth > maxDepth {
		s.slack = -1
	}
	defer func() { s.depth-- }()
	closer := byte('}')
	if open == '(' {
		closer = ')'
	}
	for unclosed := 1; at < len(s.text) && s.slack >= 0; at++ {
		switch c := s.text[at]; {
		case !s.opens[c]:
		case c == '\\':
			at++
		case c == open:
			unclosed++
		case c == closer && open != 0:
			if unclosed--; unclosed == 0 {
				return at + 1, true
			}
		case c != '(' && c != ')' && c != '{' && c != '}':
			kept := len(s.regions)
			if end, ok := s.token(at); ok {
				at = end - 1
			} else {
				s.regions, s.slack = s.regions[:kept], s.slack-(end-at)
			}
		}
	}
	return min(at, len(s.text)), false
}

// token reads the comment or string that starts here. If there is none, end is how far it looked.
func (s *scanner) token(at int) (end int, ok bool) {
	if s.has(at, s.blockComment[0]) {
		return s.block(at)
	}
	for _, opener := range s.lineComments {
		// Within a string's hole, "#" is a format or an operator.
		inHole := opener == "#" && s.depth > 1
		if s.has(at, opener) && !inHole && (!s.spaced || at == 0 || IsSpace(s.text[at-1])) {
			end, _ = s.upTo(at, "\n")
			// JavaScript and Python also end a line at these, which git does not.
			for _, other := range []string{"\r", "\u2028", "\u2029"} {
				if n := strings.Index(s.text[at:end], other); n >= 0 {
					s.slack -= end - at - n
					end = at + n
				}
			}
			s.mark(at, end, Comment)
			return end, true
		}
	}
	if strings.IndexByte(s.specialBytes, s.text[at]) >= 0 {
		return s.special(s, at)
	}
	return s.anyLiteral(at)
}

func (s *scanner) anyLiteral(at int) (end int, ok bool) {
	for _, form := range s.literals {
		if s.has(at, form.open) {
			return s.literal(at, form)
		}
	}
	return at, false
}

func (s *scanner) block(start int) (end int, ok bool) {
	opener, closer := s.blockComment[0], s.blockComment[1]
	for at, unclosed := start+len(opener), 1; at < len(s.text); {
		switch {
		case s.text[at] == closer[0] && s.has(at, closer):
			at += len(closer)
			if unclosed--; unclosed == 0 {
				s.mark(start, at, Comment)
				return at, true
			}
		case s.nests && s.has(at, opener):
			at, unclosed = at+len(opener), unclosed+1
		default:
			at++
		}
	}
	return len(s.text), false
}

func (s *scanner) literal(start int, form literal) (end int, ok bool) {
	body := start + len(form.open)
	s.mark(start, body, Quote)
	for at := body; at < len(s.text); at++ {
		c := s.text[at]
		if c == form.close[0] && s.has(at, form.close) {
			s.mark(body, at, String)
			s.mark(at, at+len(form.close), Quote)
			return at + len(form.close), true
		}
		hole := ""
		for _, opener := range form.holes {
			if c == opener[0] && s.has(at, opener) {
				hole = opener
			}
		}
		switch {
		case hole == "{" && s.has(at, "{{"):
			at++
		case hole != "":
			s.mark(body, at, String)
			if body, ok = s.code(at+len(hole), hole[strings.IndexAny(hole, "({")]); !ok {
				return body, false
			}
			at = body - 1
		case c == '\\' && !form.raw && !s.has(at+1, "{"):
			at++
		case c == '\n' && !form.multiline:
			return at, false
		}
	}
	return len(s.text), false
}
