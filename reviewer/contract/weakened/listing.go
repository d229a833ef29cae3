package weakened

import (
	"iter"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
)

// span is the bytes from start up to but not including end.
type span struct{ start, end int }

// listing is one side of a file, lexed. Its text and its code share their offsets.
type listing struct {
	lang       *language
	text, code string
	comments   []span
	file       *source.File
	// brackets are in the order in which they open. One that never closes runs to the end.
	brackets []span
}

func newListing(lang *language, path string, lines []string) *listing {
	s := &listing{lang: lang, text: strings.Join(lines, "\n")}
	s.file = source.New(path, s.text)
	s.code, s.comments = lex(lang, s.file)
	var open []int
	for i := 0; i < len(s.code); i++ {
		switch s.code[i] {
		case '\\':
			// Ruby's regular expressions are left as code, with their escaped brackets.
			i++
		case '(', '[', '{':
			open = append(open, len(s.brackets))
			s.brackets = append(s.brackets, span{i, len(s.code)})
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 {
				s.brackets[open[last]].end, open = i+1, open[:last]
			}
		}
	}
	return s
}

func (s *listing) all() span { return span{0, len(s.code)} }

// line is the 0-based line that holds an offset.
func (s *listing) line(at int) int { return s.file.Line(at) }

func (s *listing) lineStart(n int) int {
	at, _ := s.file.Bounds(n, n)
	return at
}

func (s *listing) lines(of span) git.Span {
	return git.Span{Start: s.line(of.start), End: s.line(max(of.start, of.end-1)) + 1}
}

func (s *listing) bytes(of git.Span) span {
	return span{min(s.lineStart(of.Start), len(s.code)), min(s.lineStart(of.End), len(s.code))}
}

// step returns the offset after the byte at i, or after the whole bracket that opens there.
func (s *listing) step(i int) int {
	if c := byteAt(s.code, i); c == '(' || c == '[' || c == '{' {
		if n, ok := slices.BinarySearchFunc(s.brackets, i, func(b span, at int) int { return b.start - at }); ok {
			return s.brackets[n].end
		}
	}
	return min(i+1, len(s.code))
}

// skip returns the first offset from i whose byte is not in the set.
func (s *listing) skip(i int, set string) int {
	for i < len(s.code) && strings.IndexByte(set, s.code[i]) >= 0 {
		i++
	}
	return i
}

// seek returns the first offset from i, outside brackets, whose byte is in the set.
func (s *listing) seek(i int, set string) int {
	for i < len(s.code) && strings.IndexByte(set, s.code[i]) < 0 {
		i = s.step(i)
	}
	return i
}

const blank = " \t\r\n"

// statementEnd follows a statement through its brackets and the calls chained below it.
func (s *listing) statementEnd(i int) int {
	for {
		i = s.seek(i, "\n;)]}")
		next := s.skip(i, blank)
		if next == i || byteAt(s.code, next) != '.' {
			return i
		}
		i = next
	}
}

// blockEnd returns the end of what is indented under the statement at i, with its `end` if any.
func (s *listing) blockEnd(i int) int {
	column := func(at int) int { return at - s.lineStart(s.line(at)) }
	depth := column(i)
	for {
		end := s.seek(i, "\n")
		if i = s.skip(end, blank); i == len(s.code) {
			return end
		}
		if c := column(i); c == depth && s.lang.id == ruby && s.word(i) == "end" {
			return i + len("end")
		} else if c <= depth {
			return end
		}
	}
}

func (s *listing) word(i int) string {
	end := i
	for end < len(s.code) && source.IsWord(s.code[end]) {
		end++
	}
	return s.code[i:end]
}

// tokens yields the words, numbers and whole strings of a span, each with its offset.
func (s *listing) tokens(of span) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := of.start; i < of.end; {
			start, token := i, ""
			switch {
			case s.code[i] == quoted:
				for i < of.end && s.code[i] == quoted {
					i++
				}
				token = strings.Trim(s.text[start:i], "\"'`")
			case source.IsWord(s.code[i]):
				token = s.word(i)
				i += len(token)
			default:
				i++
			}
			if token != "" && !yield(start, token) {
				return
			}
		}
	}
}

// fingerprint is a span without comments, and without whatever a formatter may change.
func (s *listing) fingerprint(of span) string {
	kept := make([]byte, 0, of.end-of.start)
	for i := of.start; i < of.end; i++ {
		switch c := s.text[i]; c {
		case ' ', '\t', '\r', '\n', ',', ';', '"', '\'', '(', ')':
		default:
			if s.code[i] != ' ' {
				kept = append(kept, c)
			}
		}
	}
	return string(kept)
}

func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// codeLine is a 0-based line's code, without its indentation.
func (s *listing) codeLine(n int) string {
	return strings.TrimSpace(s.code[s.lineStart(n) : s.lineStart(n+1)-1])
}
