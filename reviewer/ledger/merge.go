package ledger

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// longestDetail is the size past which an entry takes in no further fault.
const longestDetail = 3000

// Merge takes in what the model found in s, now or for another pull request
// with the same patch. A finding that the ledger knows keeps its entry, which
// is returned among those that were found again.
func (r *Revision) Merge(s *Source, found []Entry) (again []*Entry) {
	var known []*Entry
	for _, status := range []tiers.Status{tiers.Open, tiers.Fixed} {
		for _, e := range r.Entries {
			if e.Source == tiers.FromModel && e.Path == s.Path && e.Status == status {
				known = append(known, e)
			}
		}
	}
	var standing []*Entry
	for _, e := range found {
		switch {
		case slices.ContainsFunc(known, func(k *Entry) bool { return supersedes(k, &e, s) }):
		case e.Status == tiers.Fixed && r.staysFixed(&e):
			r.add(&e)
		default:
			e.Status, e.Proof = tiers.Open, nil
			r.land(&e, s)
			standing = append(standing, &e)
		}
	}

	// Findings of one answer are distinct by the model's word, so each known entry
	// takes one at most, and the closest wording has the first pick.
	fresh, _ := r.Since(s, r.Files[s.Path].Read)
	for _, alike := range []func(a, b string) bool{strings.EqualFold, similar, func(_, _ string) bool { return true }} {
		standing = slices.DeleteFunc(standing, func(e *Entry) bool {
			at := slices.IndexFunc(known, func(k *Entry) bool { return alike(k.Title, e.Title) && same(k, e, fresh) })
			if at >= 0 {
				r.absorb(s, known[at], e, fresh)
				again = append(again, known[at])
				known = slices.Delete(known, at, at+1)
			}
			return at >= 0
		})
	}
	for _, e := range standing {
		if isFresh(e.Finding, fresh) || e.Severity != tiers.Minor || r.standard.Blocks(e.Finding) {
			r.add(e)
		}
	}
	return again
}

// supersedes reports whether known is a stored finding of s, with a later history.
// An id alone does not show that: two pull requests mint the same one for one quote.
func supersedes(known, stored *Entry, s *Source) bool {
	if known.ID != stored.ID || stored.Severity.Rank() > known.Severity.Rank() || !strings.Contains(known.Detail, stored.Detail) {
		return false
	}
	if stored.Status == tiers.Fixed {
		return true
	}
	// A fix within s was already there if the stored finding was judged open on this patch.
	return known.Status == tiers.Fixed && (known.Proof.Path != s.Path || stored.Patch != s.Patch)
}

// isFresh reports whether a finding is on code that changed since the last review.
func isFresh(f tiers.Finding, since Delta) bool {
	if f.Line == 0 || f.Removed {
		return len(since.Edits) > 0
	}
	return git.Touches(since.Edits, false, Span(f))
}

// same reports whether found is the known finding again. It never is under another
// dimension, since some tier may let one of the two pass and not the other.
func same(known, found *Entry, fresh Delta) bool {
	alike := similar(known.Title, found.Title)
	if known.Dimension != found.Dimension || !alike && len(known.Detail) >= longestDetail {
		return false
	}
	sameQuote := known.Original != "" && slices.Equal(keysOf(known.Original), keysOf(found.Original))
	if known.Line == 0 || found.Line == 0 {
		return alike || sameQuote
	}
	a, b := Span(known.Finding), Span(found.Finding)
	overlap := known.Removed == found.Removed && a.Start < b.End && b.Start < a.End
	if known.Status == tiers.Fixed {
		// A fixed entry's lines are not kept up to date.
		return sameQuote || alike && overlap
	}
	apart := isFresh(found.Finding, fresh) && !isFresh(known.Finding, fresh)
	return overlap && (alike || !apart)
}

// absorb folds a repeat into e. A repeat may really be a second fault. So what it
// adds is kept in the detail, to be fixed too, and no earlier waiver covers it.
func (r *Revision) absorb(s *Source, e, repeat *Entry, fresh Delta) {
	e.Grown = max(e.Grown, repeat.Grown)
	if r.standard.Blocks(repeat.Finding) && goesBeyond(e, repeat, fresh) {
		e.Grown++
	}
	e.takeWords(repeat)
	if repeat.Line > 0 {
		e.Original = repeat.Original // taking away the text that it was first raised on no longer fixes it
	}
	if e.Status == tiers.Fixed || e.Line == 0 {
		e.Line, e.EndLine, e.Removed, e.Suggestion = repeat.Line, repeat.EndLine, repeat.Removed, repeat.Suggestion
	}
	if e.Status == tiers.Fixed {
		e.Status, e.Proof, e.OpenOn, e.Patch = tiers.Open, nil, repeat.OpenOn, repeat.Patch
	}
	if e.Line > 0 {
		r.place(e, s, Span(e.Finding))
	} else {
		e.unplace(s)
	}
}

// goesBeyond reports whether a repeat names another fault than e, or new code beside e's.
func goesBeyond(e, repeat *Entry, fresh Delta) bool {
	if !similar(e.Title, repeat.Title) && !strings.Contains(e.Detail, repeat.Detail) {
		return true
	}
	own, other := Span(e.Finding), Span(repeat.Finding)
	return e.Status == tiers.Open && e.Line > 0 && isFresh(repeat.Finding, fresh) && (other.Start < own.Start || other.End > own.End)
}

// takeWords has the graver of e and its repeat speak first, since that is the
// claim which the challenge and the author must answer.
func (e *Entry) takeWords(repeat *Entry) {
	title, detail := repeat.Title, repeat.Detail
	if repeat.Severity.Rank() > e.Severity.Rank() {
		title, detail = e.Title, e.Detail
		e.Severity, e.Title, e.Detail, e.Fix, e.Suggestion = repeat.Severity, repeat.Title, repeat.Detail, repeat.Fix, nil
		e.Rule, e.RuleLine, e.RuleText = repeat.Rule, repeat.RuleLine, repeat.RuleText
		e.Challenged = e.Challenged || repeat.Challenged
	}
	said := strings.Contains(e.Detail, detail) || strings.EqualFold(e.Title, title) && similar(e.Detail, detail)
	if !said && len(e.Detail) < longestDetail {
		e.Detail += " Also reported here: " + detail
	}
}

// similar reports whether two texts share at least half their words.
func similar(a, b string) bool {
	words := func(title string) []string {
		all := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	x, y := words(a), words(b)
	union := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(x, y)))))
	return 2*(len(x)+len(y)-union) >= union
}
