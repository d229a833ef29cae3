package reviewer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// proposal is a finding as the model gives it.
type proposal struct {
	Path, Quote, Detail, Title, Fix, Suggestion string
	Dimension                                   tiers.Dimension
	Severity                                    tiers.Severity
	Rule, Symbol                                string
	Absence                                     absence
}

// tidy makes a model's words fit to keep.
func tidy(text string, limit int) string {
	return templates.Shorten(secrets.MaskText(strings.TrimSpace(text)), limit)
}

// ground ties a proposal to the code that it quotes. One that cannot be placed
// is kept without a line; only one that is shown to be false or unasked is not.
func (r *review) ground(p proposal, b batch, docs []*rules.Doc, earlier map[*file][]ledger.Entry) (*file, ledger.Entry, bool) {
	e := ledger.Entry{Finding: tiers.Finding{
		Source: tiers.FromModel, Status: tiers.Open, Dimension: p.Dimension, Severity: p.Severity,
		Title: tidy(cmp.Or(p.Title, p.Detail), 160), Detail: tidy(p.Detail, 1200), Fix: tidy(p.Fix, 600),
	}}
	if path, line, ok := rules.Locate(docs, p.Rule); ok {
		e.Rule, e.RuleLine, e.RuleText = path, line, tidy(p.Rule, 400)
	}

	views := b.named(p.Path)
	f := views[0].file
	f.source.Unplace(&e.Finding)
	if v, spots := quoted(views, p.Quote); len(spots) > 0 {
		f = v.file
		// The same fault on repeated lines is quoted alike each time, so each takes the next.
		at := max(slices.IndexFunc(spots, func(s spot) bool {
			return !slices.ContainsFunc(earlier[f], func(k ledger.Entry) bool { return k.Line == s.Start+1 && k.Title == e.Title })
		}), 0)
		e.Removed = spots[at].removed
		f.source.Place(&e.Finding, spots[at].Span)
		if !e.Removed && len(spots) == 1 {
			e.Suggestion = exact(p, spots[at].Of(v.delta.After))
		}
		if p.Absence.refuted(p.Symbol, v.delta.After, spots[at]) {
			return nil, e, false
		}
	}
	e.Original = e.Quote
	e.JudgedOpen(r.change, f.Patch)
	repeated := slices.ContainsFunc(earlier[f], func(k ledger.Entry) bool { return k.Line == e.Line && k.Title == e.Title && r.covers(k, e) })
	return f, e, !repeated && slices.Contains(r.Case.Policy.Asked(f.ReviewedAt()...), e.Dimension)
}

// covers reports whether nothing is lost by keeping only the first of two
// findings on the same code: the second is no graver, and cites no other rule.
func (r *review) covers(kept, repeat ledger.Entry) bool {
	sameRule := repeat.Rule == "" || repeat.Rule == kept.Rule && repeat.RuleLine == kept.RuleLine
	return sameRule && kept.Severity.Rank() >= repeat.Severity.Rank() && (r.blocks(kept.Finding) || !r.blocks(repeat.Finding))
}

// named returns the batch with the views of the file that the model meant first.
func (b batch) named(path string) []view {
	rank := func(v view) int {
		switch {
		case v.file.Path == path:
			return 0
		case path != "" && (strings.HasSuffix(path, "/"+v.file.Path) || strings.HasSuffix(v.file.Path, "/"+path) || v.file.OldPath == path):
			return 1
		}
		return 2
	}
	views := slices.SortedStableFunc(slices.Values(b), func(a, b view) int { return rank(a) - rank(b) })
	if rank(views[0]) == 0 && len(path) > 0 {
		// A file that was really shown is not left for a look-alike line in another.
		return slices.DeleteFunc(views, func(v view) bool { return rank(v) > 0 })
	}
	return views
}

// exact returns the proposal's suggestion if one click would apply it rightly:
// the model quoted these very lines, and nothing in either was masked.
func exact(p proposal, lines []string) *string {
	const longest = 4000
	actual := strings.Join(lines, "\n")
	quote, code := strings.Trim(p.Quote, "\r\n"), strings.Trim(p.Suggestion, "\r\n")
	indent, ok := strings.CutSuffix(actual, quote)
	if !ok || strings.TrimSpace(indent) != "" || strings.TrimSpace(code) == "" || len(code) > longest {
		return nil
	}
	// A model that dropped the first line's indentation may have dropped the others' too.
	if indent != "" && strings.Contains(code, "\n") {
		return nil
	}
	if indent != "" {
		code = actual[:len(actual)-len(strings.TrimLeft(actual, " \t"))] + strings.TrimLeft(code, " \t")
	}
	if code == actual || strings.Contains(actual+secrets.MaskText(code), secrets.Placeholder) {
		return nil
	}
	return &code
}
