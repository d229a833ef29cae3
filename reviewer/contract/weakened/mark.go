package weakened

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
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

// reach stays the same when a linter renames a rule, and changes when a mark takes in more rules.
func (m mark) reach() string {
	parts := strings.FieldsFunc(m.name, func(r rune) bool { return strings.ContainsRune(" ,:=[](){}", r) })
	return fmt.Sprint(parts[:min(1, len(parts))], len(parts), m.about)
}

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
func (s *listing) markInCode(re *regexp.Regexp, n int) (span, bool) {
	start := s.lineStart(n)
	at, ok := capture(re, s.code[start:s.lineStart(n+1)-1])
	return span{start + at.start, start + at.end}, ok
}

// newMarks returns the marks that the change adds, by file. One is not new if the same mark left
// the same code anywhere, or any code in the same file, or if only its rule's name changed.
func newMarks(files []*file, marks func(*side, []git.Span) []mark) map[*file][]mark {
	if !slices.ContainsFunc(files, func(f *file) bool { return len(marks(f.after, f.after.edited)) > 0 }) {
		return nil
	}
	// Whole files are compared, since a diff may keep a mark's line while the code under it moves.
	var before, kept, written []mark
	for _, f := range files {
		before = append(before, marks(f.before, []git.Span{{End: len(f.before.lines)}})...)
		from := 0
		for _, lines := range f.after.edited {
			kept = append(kept, marks(f.after, []git.Span{{Start: from, End: lines.Start}})...)
			from = lines.End
		}
		kept = append(kept, marks(f.after, []git.Span{{Start: from, End: len(f.after.lines)}})...)
		written = append(written, marks(f.after, f.after.edited)...)
	}
	// The first of two equal marks is the one struck out, which leaves the blame on the new line.
	after := slices.Concat(kept, written)
	before, after = cancel(before, after, func(m mark) string { return m.side.file.Path + "\x00" + m.key() })
	before, after = cancel(before, after, mark.key)
	before, after = cancel(before, after, func(m mark) string { return m.side.file.Path + "\x00" + m.reach() })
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
