package checks

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// The bounds of what a finding shows.
const (
	maxQuoteLines      = 30
	maxLineBytes       = 300
	maxTitleBytes      = 120
	maxSuggestionBytes = 8 << 10
)

// findings words violations for a report, one per check and place. No secret
// of any of the files survives in them.
func findings(violations []*violation, files []*file) []tiers.Finding {
	type place struct {
		check *check
		file  *file
		lines git.Span
		title string
	}
	seen := map[place]bool{}
	r := newRedactor(files)
	var list []tiers.Finding
	for _, v := range violations {
		at := place{v.check, v.file, v.lines, v.title}
		if seen[at] {
			continue
		}
		seen[at] = true
		quote, clean := r.quote(v.file, v.lines)
		f := tiers.Finding{
			Source: tiers.FromCheck, Rule: v.check.ID, Path: v.file.path, Line: min(v.lines.Start+1, v.lines.End), EndLine: v.lines.End, Quote: quote,
			Dimension: v.check.Dimension, Severity: cmp.Or(v.severity, v.check.Severity), Status: tiers.Open,
			Title: cut(r.prose(v.title), maxTitleBytes), Detail: r.prose(v.detail), Fix: r.prose(v.fix),
		}
		if s := v.suggestion; clean && s != nil && len(*s) <= maxSuggestionBytes && utf8.ValidString(*s) {
			f.Suggestion = v.suggestion
		}
		list = append(list, f)
	}
	return list
}

func sortFindings(list []tiers.Finding) {
	slices.SortStableFunc(list, func(a, b tiers.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
}

// redactor also masks a secret where it recurs without the context that gave
// it away: in another file, or in a message.
type redactor struct {
	values *strings.Replacer
	masked map[*file][]string
	worded map[string]string
}

func newRedactor(files []*file) *redactor {
	var values []string
	for _, f := range files {
		for _, secret := range f.secrets {
			values = append(values, secret.Value)
		}
	}
	return &redactor{secrets.Repeats(values), map[*file][]string{}, map[string]string{}}
}

// quote masks before it cuts, or a cut could leave half a secret. Clean means that nothing was masked.
func (r *redactor) quote(f *file, lines git.Span) (quote string, clean bool) {
	if r.masked[f] == nil {
		r.masked[f] = f.Lines
		if len(f.secrets) > 0 {
			r.masked[f] = secrets.Mask(f.path, f.Lines)
		}
	}
	var shown []string
	clean = true
	for i, line := range lines.Of(r.masked[f]) {
		line = r.values.Replace(line)
		clean = clean && line == f.Lines[lines.Start+i]
		if i < maxQuoteLines {
			shown = append(shown, cut(line, maxLineBytes))
		}
	}
	return strings.Join(shown, "\n"), clean
}

func (r *redactor) prose(text string) string {
	const longest = 2 << 10
	if _, ok := r.worded[text]; !ok {
		r.worded[text] = cut(secrets.MaskText(r.values.Replace(text)), longest)
	}
	return r.worded[text]
}

// cut returns a copy, so that a finding does not keep its whole file in memory.
func cut(text string, limit int) string { return strings.Clone(templates.Shorten(text, limit)) }
