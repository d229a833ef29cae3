package source

import "strings"

// script reads JavaScript's regular expressions and JSX, whose text may hold
// quotes and slashes that open nothing.
func (s *scanner) script(at int) (end int, ok bool) {
	switch {
	case !s.expectsValue(at):
		return at, false
	case s.text[at] == '/':
		return s.regex(at)
	}
	return s.element(at)
}

// expectsValue tells the start of a value from a division or a comparison.
func (s *scanner) expectsValue(at int) bool {
	for i := len(s.regions) - 1; ; i-- {
		for at > 0 && IsSpace(s.text[at-1]) && (i < 0 || at > s.regions[i].End) {
			at--
		}
		if i < 0 || s.regions[i].End != at {
			break
		}
		if s.regions[i].Kind != Comment {
			return false
		}
		at = s.regions[i].Start
	}
	before := s.text[:at]
	switch word := LastWord(before); word {
	case "":
	case "return", "typeof", "case", "in", "of", "else", "void", "yield", "await", "default", "throw":
		return !strings.HasSuffix(before[:at-len(word)], ".")
	default:
		return false
	}
	// A "!" right after a value is TypeScript's assertion, not a negation.
	before = strings.TrimSuffix(before, "!")
	if before == "" {
		return true
	}
	last := before[len(before)-1]
	return !IsWord(last) && strings.IndexByte(")]<", last) < 0 && !strings.HasSuffix(before, "++") && !strings.HasSuffix(before, "--")
}

func (s *scanner) regex(start int) (end int, ok bool) {
	inClass := false
	for end = start + 1; end < len(s.text) && s.text[end] != '\n'; end++ {
		switch c := s.text[end]; {
		case c == '\\':
			end++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.mark(start, start+1, Quote)
			s.mark(start+1, end, String)
			s.mark(end, end+1, Quote)
			return end + 1, true
		}
	}
	return end, false
}

// element reads a JSX element with all its children. A generic function's
// `<T>` fails at its arrow, since JSX text cannot hold a ">".
func (s *scanner) element(at int) (end int, ok bool) {
	for unclosed := 0; at < len(s.text); {
		switch s.text[at] {
		case '<':
			closes := s.has(at, "</")
			if at, ok = s.tag(at); !ok {
				return at, false
			}
			if closes {
				unclosed--
			} else if s.text[at-2] != '/' {
				unclosed++
			}
			if unclosed <= 0 {
				return at, true
			}
		case '{':
			if at, ok = s.code(at+1, '{'); !ok {
				return at, false
			}
		case '>', '}':
			return at, false
		default:
			n := strings.IndexAny(s.text[at:], "<>{}")
			if n < 0 {
				return len(s.text), false
			}
			s.mark(at, at+n, String)
			at += n
		}
	}
	return at, false
}

func (s *scanner) tag(start int) (end int, ok bool) {
	unclosed := 0
	for at := start; at < len(s.text); at = end {
		end, ok = at+1, true
		switch c := s.text[at]; {
		case c == '<':
			unclosed++
		case c == '>':
			if unclosed--; unclosed == 0 {
				return end, true
			}
		case c == '{':
			end, ok = s.code(at+1, '{')
		case c == '"' || c == '\'':
			end, ok = s.literal(at, literal{open: s.text[at:end], close: s.text[at:end], multiline: true, raw: true})
		case s.has(at, "//") || s.has(at, "/*"):
			end, ok = s.token(at)
		default:
			inTypeArguments := unclosed > 1 && strings.IndexByte(",|&[]", c) >= 0
			ok = IsWord(c) || IsSpace(c) || strings.IndexByte("/=.:-", c) >= 0 || inTypeArguments
		}
		if !ok {
			return end, false
		}
	}
	return len(s.text), false
}
