package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Warning is a fault in a rule file. Line is 0 for one in the file as a whole.
type Warning struct {
	Path    string
	Line    int
	Message string
}

// written is a pattern and where it stands.
type written struct {
	path    string
	line    int
	base    string
	pattern pattern
}

// Warnings lists the faults by path and line. None of them stops a review.
func (b *Book) Warnings() []Warning {
	warnings := slices.Clone(b.warnings)
	// This takes a pass over the tree for each pattern, which a review is spared.
	for _, w := range b.patterns {
		if !slices.ContainsFunc(under(b.paths, w.base), func(file string) bool { return w.pattern.matches(w.base, file) }) {
			warnings = append(warnings, Warning{w.path, w.line, fmt.Sprintf("the pattern %.80q matches no file", w.pattern.text)})
		}
	}
	slices.SortFunc(warnings, func(a, b Warning) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(warnings)
}

func (b *Book) warn(path string, line int, format string, args ...any) {
	b.warnings = append(b.warnings, Warning{path, line, fmt.Sprintf(format, args...)})
}

func (b *Book) notePolicy(policy *tiers.Policy, roots []root) {
	for i, glob := range policy.Rules {
		if !glob.Negated() && !slices.ContainsFunc(roots, func(r root) bool { return glob.Matches(r.name) }) {
			b.warn(policy.Path, policy.Line(fmt.Sprintf("rules[%d]", i)), "the pattern %.80q matches no rule file", glob)
		}
	}
}
