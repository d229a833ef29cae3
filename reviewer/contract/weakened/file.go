package weakened

import (
	"iter"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
)

// file is a changed file, read only as far as some question needs.
type file struct {
	*git.File
	before, after *side
}

// side is a file before or after the change.
type side struct {
	role
	file  *file
	path  string
	lines []string
	// edited are the lines that the other side lacks.
	edited []git.Span
	lexed  *listing
	// tests and helpers are in the file's order. Helpers are the other functions of a test file.
	tests, helpers []*test
}

func readFiles(change *git.Change) []*file {
	var files []*file
	for _, changed := range change.Files {
		// A file that could not be read would seem to have lost everything.
		if changed.Old.TooLarge || changed.New.TooLarge {
			continue
		}
		f := &file{File: changed}
		f.before, f.after = newSide(f, changed.Old, true), newSide(f, changed.New, false)
		files = append(files, f)
	}
	return files
}

func newSide(f *file, of git.Side, old bool) *side {
	s := &side{role: roleOf(of.Path), file: f, path: of.Path, lines: of.Lines}
	for _, edit := range f.Edits {
		if lines := edit.Side(old); lines.Len() > 0 {
			s.edited = append(s.edited, lines)
		}
	}
	if s.lang != nil && s.lang.id == rust && !s.testing {
		s.collected = slices.ContainsFunc(s.lines, func(line string) bool { return containsAny(line, "#[test", "::test", "#[rstest") })
	}
	if s.collected || s.testing {
		s.findTests()
	}
	return s
}

func (s *side) listing() *listing {
	if s.lexed == nil {
		s.lexed = newListing(s.lang, s.path, s.lines)
	}
	return s.lexed
}

// hinted yields the 0-based numbers of the lines within some spans that hold one of the hints.
func (s *side) hinted(within []git.Span, hints []string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, lines := range within {
			for n := lines.Start; n < lines.End; n++ {
				if containsAny(s.lines[n], hints...) && !yield(n) {
					return
				}
			}
		}
	}
}

// testAt returns the test that holds an offset, or nil.
func (s *side) testAt(at int) *test {
	i, _ := slices.BinarySearchFunc(s.tests, at+1, func(t *test, at int) int { return t.end - at })
	if i < len(s.tests) && s.tests[i].start <= at {
		return s.tests[i]
	}
	return nil
}

// isProduct reports whether an offset lies in code that ships. Rust keeps tests in the same file.
func (s *side) isProduct(at int) bool { return !s.testing && s.testAt(at) == nil }
