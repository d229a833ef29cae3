package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type rule string

const (
	deleted     rule = tiers.WeakenedRules + "deleted"
	skipped     rule = tiers.WeakenedRules + "skipped"
	assertions  rule = tiers.WeakenedRules + "assertions"
	suppression rule = tiers.WeakenedRules + "suppression"
	coverage    rule = tiers.WeakenedRules + "coverage"
)

const (
	maxQuoteLines = 6
	maxLineBytes  = 200
	maxListed     = 8
)

// newFinding starts a finding whose waiver covers exactly the given items, in any order.
func newFinding(r rule, f *file, covered []string) tiers.Finding {
	return tiers.Finding{
		Source: tiers.FromContract, Rule: string(r), Path: f.Path,
		Code:      tiers.Digest(slices.Sorted(slices.Values(covered))...),
		Dimension: tiers.Reliability, Severity: tiers.Major, Status: tiers.Open,
	}
}

// place puts a finding on the first of some lines.
func (s *side) place(found *tiers.Finding, lines git.Span) {
	shown := min(lines.Len(), maxQuoteLines)
	found.Line, found.EndLine, found.Removed = lines.Start+1, lines.Start+shown, s == s.file.before
	// Masking goes first, since part of a secret is no longer recognised as one.
	quote := slices.Clone(secrets.Mask(s.file.Path, lines.Of(s.lines))[:shown])
	for i, line := range quote {
		quote[i] = templates.Shorten(line, maxLineBytes)
	}
	found.Quote = strings.Join(quote, "\n")
}

// list sets the first few items as code spans. They are an author's text, which must not break out.
func list(f *file, items []string) string {
	var spans []string
	for _, item := range items[:min(len(items), maxListed)] {
		item = strings.Join(secrets.Mask(f.Path, strings.Split(item, "\n")), " ")
		spans = append(spans, "`"+templates.Shorten(strings.ReplaceAll(item, "`", "'"), maxLineBytes)+"`")
	}
	text := strings.Join(spans, ", ")
	if more := len(items) - len(spans); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
