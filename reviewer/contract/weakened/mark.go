package weakened

import (
	"regexp"
	"slices"
	"strings"
)

// mark is a skip or a suppression on a 0-based line.
type mark struct {
	side *side
	line int
	name string
	// about is what the mark applies to, in a form that outlives moving and reformatting.
	about string
}

func (m mark) key() string { return m.name + "\x00" + m.about }

// capture returns the first group that took part in a match.
func capture(re *regexp.Regexp, text string) (span, bool) {
	m := re.FindStringSubmatchIndex(text)
	for i := 2; i < len(m); i += 2 {
		if m[i] >= 0 {
			return span{m[i], m[i+1]}, true
		}
	}
	return span{}, false
}

// markInCode returns the mark that a pattern captures in a line's code.
func (s *source) markInCode(re *regexp.Regexp, n int) (span, bool) {
	start := s.lineStarts[n]
	at, ok := capture(re, s.code[start:s.lineStarts[n+1]-1])
	return span{start + at.start, start + at.end}, ok
}

// newMarks returns the marks that the change adds, by file. One is not new if the same mark left
// the same code anywhere, or left any code in the same file: its line was edited.
func newMarks(files []*file, edited func(*side) []mark) map[*file][]mark {
	var before, after []mark
	for _, f := range files {
		after = append(after, edited(f.after)...)
	}
	if len(after) == 0 {
		return nil
	}
	for _, f := range files {
		before = append(before, edited(f.before)...)
	}
	before, after = cancel(before, after, func(m mark) string { return m.side.file.Path + "\x00" + m.key() })
	before, after = cancel(before, after, mark.key)
	_, after = cancel(before, after, func(m mark) string { return m.side.file.Path + "\x00" + m.name })
	byFile := map[*file][]mark{}
	for _, m := range after {
		byFile[m.side.file] = append(byFile[m.side.file], m)
	}
	return byFile
}

// cancel strikes out the items that both lists have, one for one.
func cancel[T any](before, after []T, key func(T) string) (gone, come []T) {
	without := func(items, others []T) []T {
		left := map[string]int{}
		for _, item := range others {
			left[key(item)]++
		}
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
			k := key(item)
			left[k]--
			return left[k] >= 0
		})
	}
	return without(before, after), without(after, before)
}

func describeMarks(marks []mark) (names, covered []string) {
	for _, m := range marks {
		names, covered = append(names, strings.TrimSpace(m.name)), append(covered, m.key())
	}
	slices.Sort(names)
	return slices.Compact(names), covered
}
