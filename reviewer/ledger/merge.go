package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Merge takes in what the model found in s, now or for another pull request
// with the same patch. A finding that the ledger knows keeps its entry, which
// is returned among those that were found again.
func (r *Revision) Merge(s *Source, found []Entry) (again []*Entry) {
	// Findings of one answer are distinct by the model's word, so only older entries can match.
	known := slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return e.Source != tiers.FromModel || e.Path != s.Path })
	fresh, _ := r.Since(s, r.Files[s.Path].Read)
	for _, e := range found {
		if at := slices.IndexFunc(known, func(k *Entry) bool { return k.ID == e.ID }); at >= 0 {
			if e.Status == tiers.Open {
				again = append(again, known[at])
			}
			continue
		}
		if e.Status == tiers.Fixed && r.holds(e.Proof) {
			r.add(&e)
			continue
		}
		e.Status, e.Proof = tiers.Open, nil
		if e.Line == 0 || !r.seek(&e, s, e.Quote) {
			s.Unplace(&e.Finding)
		}
		onFresh := isFresh(e.Finding, fresh)
		if at := slices.IndexFunc(known, func(k *Entry) bool { return same(k, &e, onFresh && !isFresh(k.Finding, fresh)) }); at >= 0 {
			r.absorb(s, known[at], e)
			again = append(again, known[at])
		} else if onFresh || e.Severity != tiers.Minor {
			r.add(&e)
		}
	}
	return again
}

// isFresh reports whether a finding is on code that changed since the last review.
func isFresh(f tiers.Finding, since Delta) bool {
	if f.Line == 0 || f.Removed {
		return len(since.Edits) > 0
	}
	return git.Touches(since.Edits, false, Span(f))
}

// same reports whether found is the known finding again. Apart means that it
// sits on new code which the known one does not.
func same(known, found *Entry, apart bool) bool {
	alike := similar(known.Title, found.Title)
	sameQuote := known.Original != "" && slices.Equal(keysOf(known.Original), keysOf(found.Original))
	if known.Line == 0 || found.Line == 0 {
		return known.Dimension == found.Dimension && (alike || sameQuote)
	}
	a, b := Span(known.Finding), Span(found.Finding)
	overlap := known.Removed == found.Removed && a.Start < b.End && b.Start < a.End
	if known.Status == tiers.Fixed {
		// A fixed entry's lines are not kept up to date.
		return known.Dimension == found.Dimension && (sameQuote || alike && overlap)
	}
	return overlap && (alike || known.Dimension == found.Dimension && !apart)
}

// absorb folds a repeat into e. What the repeat adds is kept in the detail, so
// that if it is really a second fault, that too must be fixed. Of the two weights
// the heavier counts, and blocking is heavier than any severity.
func (r *Revision) absorb(s *Source, e *Entry, repeat Entry) {
	const longest = 3000
	if !similar(e.Title, repeat.Title) && !strings.Contains(e.Detail, repeat.Detail) && len(e.Detail) < longest {
		e.Detail += " Also reported here: " + repeat.Detail
	}
	blocked, blocks := r.standard.Blocks(e.Finding), r.standard.Blocks(repeat.Finding)
	if blocks && !blocked || blocks == blocked && repeat.Severity.Rank() > e.Severity.Rank() {
		e.Severity, e.Dimension = repeat.Severity, repeat.Dimension
	}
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
		s.Place(&e.Finding, Span(e.Finding))
	} else {
		s.Unplace(&e.Finding)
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

func (r *Revision) add(e *Entry) {
	if r.taken == nil {
		r.taken, r.minted = map[string]bool{}, map[string]int{}
		for _, known := range r.Entries {
			r.taken[known.ID] = true
		}
	}
	const idLength = 6
	seed := tiers.Digest(e.Topic(), e.Path, Squeeze(e.Quote))
	for e.ID == "" || r.taken[e.ID] {
		e.ID = tiers.Digest(seed, strconv.Itoa(r.minted[seed]))[:idLength]
		r.minted[seed]++
	}
	r.taken[e.ID] = true
	r.Entries = append(r.Entries, e)
}

// Sync makes the entries that are not the model's match what the machine checks
// find now. Each keeps its id while its text, or failing that its place, holds.
func (r *Revision) Sync(found []tiers.Finding) {
	unclaimed := map[*Entry]bool{}
	for _, e := range r.Entries {
		if e.Source != tiers.FromModel {
			unclaimed[e] = true
		}
	}
	entries := make([]*Entry, len(found))
	for _, key := range []func(tiers.Finding) [3]string{
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, f.Path, Squeeze(f.Quote) + f.Title} },
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, "", cmp.Or(Squeeze(f.Quote), f.Path)} },
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, f.Path, strconv.Itoa(f.Line)} },
	} {
		waiting := map[[3]string][]*Entry{}
		for _, status := range []tiers.Status{tiers.Open, tiers.Fixed} {
			for _, e := range r.Entries {
				if unclaimed[e] && e.Status == status {
					waiting[key(e.Finding)] = append(waiting[key(e.Finding)], e)
				}
			}
		}
		for i, f := range found {
			if queue := waiting[key(f)]; entries[i] == nil && len(queue) > 0 {
				entries[i], waiting[key(f)] = queue[0], queue[1:]
				delete(unclaimed, queue[0])
			}
		}
	}
	for i, f := range found {
		if entries[i] == nil {
			r.add(&Entry{Finding: f})
		} else {
			f.ID = entries[i].ID
			entries[i].Finding = f
		}
	}
	for e := range unclaimed {
		e.Status = tiers.Fixed
	}
}
