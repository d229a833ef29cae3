package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

var (
	conditionalMark = pattern(`If|Unless|skipif|importorskip|^assume|^cfg_attr|abled(?:On|For)|^should_panic`)
	condition       = pattern(`\b(?:if|elif|else|unless|except|rescue|catch|case|default)\b|\?|\.skip\([^")]`)
	buildIgnored    = pattern(`^//go:build +ignore\b`)
)

// skipOn returns the mark on a line that keeps tests from running or from failing, if it has one.
func (s *side) skipOn(n int) (m mark, at int, ok bool) {
	src := s.listing()
	found, ok := src.markInCode(s.lang.skip(), n)
	return mark{side: s, line: n, name: src.code[found.start:found.end]}, found.start, ok
}

// conditional reports whether a skip depends on where the tests run.
func (m mark) conditional() bool {
	src := m.side.listing()
	if conditionalMark().MatchString(m.name) || condition().MatchString(src.codeLine(m.line)) {
		return true
	}
	if m.line == 0 || startsWithAny(src.codeLine(m.line), "@", "#[") {
		return false
	}
	above := src.codeLine(m.line - 1)
	return (src.lang.id == ruby || strings.HasSuffix(above, "{") || strings.HasSuffix(above, ":")) && condition().MatchString(above)
}

// looseSkips are the marks outside any test: on a suite, a class or a whole file.
func looseSkips(s *side, within []git.Span) []mark {
	if !s.testing && !s.collected {
		return nil
	}
	var marks []mark
	for n := range s.hinted(within, s.lang.skipHints) {
		if m, at, ok := s.skipOn(n); ok && s.testAt(at) == nil {
			m.about = s.annotated(n)
			marks = append(marks, m)
		}
	}
	if s.lang.id == golang && len(s.tests) > 0 {
		for n := range s.hinted(within, []string{"//go:build"}) {
			if buildIgnored().MatchString(s.lines[n]) && s.listing().lineStart(n) < s.listing().skip(0, blank) {
				marks = append(marks, mark{side: s, line: n, name: "go:build ignore"})
			}
		}
	}
	return marks
}

func (t *test) skips() []mark {
	var marks []mark
	for n := range t.side.hinted([]git.Span{t.side.listing().lines(t.span)}, t.side.lang.skipHints) {
		if m, _, ok := t.side.skipOn(n); ok {
			m.about = t.name
			marks = append(marks, m)
		}
	}
	return marks
}

// newSkips compares a test with its partner, so a skip follows its test through moves and renames,
// and lifting one test's skip does not pay for another's.
func (t *test) newSkips() []mark {
	if t.partner == nil {
		// A new test that runs wherever it can takes nothing away, nor does a note of one to write,
		// nor a mark on a function that no runner collected before.
		return slices.DeleteFunc(t.skips(), func(m mark) bool {
			return m.name == "todo" || m.conditional() || !m.focuses() && (len(t.assertions()) == 0 || t.wasHelper())
		})
	}
	if t.partner.text() == t.text() {
		return nil
	}
	_, added := cancel(t.partner.skips(), t.skips(), func(m mark) string { return fmt.Sprint(m.conditional(), m.focuses()) })
	return added
}

func (t *test) wasHelper() bool {
	return slices.ContainsFunc(t.side.file.before.helpers, func(h *test) bool { return h.name == t.name })
}

// focuses reports whether a mark switches off every other test.
func (m mark) focuses() bool {
	return slices.Contains([]string{"only", "focus", "fit", "fdescribe", "fcontext", "FIt", "FDescribe", "FContext"}, m.name)
}

// skippedTests reports the new marks in a file that keep tests from running or from failing.
func (c *comparison) skippedTests(f *file) []tiers.Finding {
	marks := c.looseSkips[f]
	if len(marks) > 0 && f.Added() && len(unpaired(f.after.tests)) == len(f.after.tests) {
		marks = slices.DeleteFunc(marks, mark.conditional)
	}
	for _, t := range f.after.tests {
		marks = append(marks, t.newSkips()...)
	}
	if len(marks) == 0 {
		return nil
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.line - b.line })
	names, covered := describeMarks(marks)
	found := newFinding(skipped, f, covered)
	found.Title = "Tests skipped or expected to fail"
	found.Detail = fmt.Sprintf("This change adds %s (%s). A test under one can be broken while the run stays green.", tiers.Count(len(marks), "mark"), list(f, names))
	if slices.ContainsFunc(marks, mark.focuses) {
		found.Title = "Focused test switches off the others"
		found.Detail = fmt.Sprintf("This change adds %s (%s). While one test is focused, the others do not run.", tiers.Count(len(marks), "mark"), list(f, names))
	}
	found.Fix = "Remove each mark and make the tests pass. If a test cannot run here, ask an owner to waive this."
	f.after.place(&found, git.Span{Start: marks[0].line, End: marks[0].line + 1})
	return []tiers.Finding{found}
}
