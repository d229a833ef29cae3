package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// maxAnnotations bounds the search for the code below a mark.
const maxAnnotations = 8

func suppressions(s *side, within []git.Span) []mark {
	if s.lang == nil {
		return nil
	}
	var marks []mark
	for n := range s.hinted(within, s.lang.suppressionHints) {
		names := s.suppressionsOn(n)
		if len(names) == 0 {
			continue
		}
		about := tiers.Digest(s.annotated(n))
		for _, name := range names {
			// In a test this is an assertion: the check fails unless the types reject the next line.
			if name != "@ts-expect-error" || !s.testing {
				marks = append(marks, mark{side: s, line: n, name: name, about: about})
			}
		}
	}
	return marks
}

// suppressionsOn takes a directive only where it opens a comment, as the tools do. Prose may name one.
func (s *side) suppressionsOn(n int) []string {
	src := s.listing()
	var names []string
	if s.lang.suppression != nil {
		if at, ok := src.markInCode(s.lang.suppression(), n); ok {
			names = append(names, src.text[at.start:at.end])
		}
	}
	if s.lang.directive == nil {
		return names
	}
	i, _ := slices.BinarySearchFunc(src.comments, src.lineStart(n), func(c span, at int) int { return c.start - at })
	for ; i < len(src.comments) && src.comments[i].start < src.lineStart(n+1); i++ {
		comment := src.text[src.comments[i].start:src.comments[i].end]
		parts := []string{comment}
		if comment[0] == '#' {
			// Several directives can share a line, each behind its own #.
			parts = strings.Split(comment, "#")
		}
		for _, part := range parts {
			part = strings.TrimLeft(part, "/* \t")
			if at, ok := capture(s.lang.directive(), part); ok {
				names = append(names, part[at.start:at.end])
			}
		}
	}
	return names
}

// annotated is the fingerprint of the code that a mark on a line applies to: that line, or the
// next one that is more than a comment or an annotation.
func (s *side) annotated(n int) string {
	src := s.listing()
	for last := min(n+maxAnnotations, len(s.lines)-1); n < last; n++ {
		if code := src.codeLine(n); code != "" && !startsWithAny(code, "@", "#") {
			break
		}
	}
	return src.fingerprint(src.bytes(git.Span{Start: n, End: n + 1}))
}

// newSuppressions reports the lint, type and coverage suppressions that a file gains.
func (c *comparison) newSuppressions(f *file) []tiers.Finding {
	marks := c.suppressions[f]
	if len(marks) == 0 {
		return nil
	}
	names, covered := describeMarks(marks)
	found := newFinding(suppression, f, covered)
	found.Title = tiers.Count(len(marks), "new suppression")
	found.Detail = fmt.Sprintf("This change hides code from a linter, a type checker or coverage with %s.", list(f, names))
	found.Fix = "Remove each suppression and fix what the tool reports. If the tool is wrong, give the reason beside the mark and ask an owner to waive this."
	f.after.place(&found, git.Span{Start: marks[0].line, End: marks[0].line + 1})
	return []tiers.Finding{found}
}
