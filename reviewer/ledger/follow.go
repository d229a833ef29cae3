package ledger

import (
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Follow moves the model's findings to where their code now is, and reopens any
// whose fix was undone. A finding whose code was edited stays open if it blocks,
// since only a re-examination may clear a blocker; otherwise it counts as fixed.
func (r *Revision) Follow() {
	for _, e := range r.Entries {
		if e.Source != tiers.FromModel {
			continue
		}
		if e.Status == tiers.Fixed {
			if r.holds(e.Proof) {
				continue
			}
			e.Status, e.Proof, e.Line = tiers.Open, nil, 0
		}
		s := r.byPath[e.Path]
		switch {
		case s != nil && r.stayed(e, s), r.moved(e):
		case s == nil:
			e.Status, e.Proof = tiers.Fixed, &Proof{Path: e.Path}
		default:
			r.edited(e, s)
			if e.Original != "" && !r.standard.Blocks(e.Finding) {
				e.Status, e.Proof = tiers.Fixed, r.Prove(s, e.Original, e.Removed)
			}
		}
	}
}

// stayed places e on its unchanged lines, if they are still in s.
func (r *Revision) stayed(e *Entry, s *Source) bool {
	delta, exact := r.Since(s, r.Files[s.Path].Seen)
	if e.Line == 0 || e.Removed || !exact {
		return r.seek(e, s, e.Original) || e.Line > 0 && r.seek(e, s, e.Quote)
	}
	was, ok := r.spanIn(delta.Before, e)
	if !ok || git.Touches(delta.Edits, true, was) {
		return false
	}
	s.Place(&e.Finding, through(delta.Edits, was))
	return true
}

func (r *Revision) spanIn(lines []string, e *Entry) (git.Span, bool) {
	starts := r.find(lines, e.Quote)
	if e.Line == 0 || len(starts) == 0 {
		return git.Span{}, false
	}
	return spanAt(nearest(starts, e.Line-1), e.Quote), true
}

// seek places e on the nearest occurrence of quote in s, a changed one if any is.
func (r *Revision) seek(e *Entry, s *Source, quote string) bool {
	starts := r.find(s.Whole().Side(e.Removed), quote)
	if changed := touching(starts, quote, s.Edits, e.Removed); len(changed) > 0 || e.Removed {
		starts = changed
	}
	if len(starts) > 0 {
		s.Place(&e.Finding, spanAt(nearest(starts, e.Line-1), quote))
	}
	return len(starts) > 0
}

func touching(starts []int, quote string, edits []git.Edit, old bool) []int {
	return slices.DeleteFunc(starts, func(at int) bool { return !git.Touches(edits, old, spanAt(at, quote)) })
}

// moved places e among the lines that the latest push added, in any file. A
// pasted copy must not draw a finding away from code that was only edited, nor a
// blocker to where it would not block or could never be re-examined.
func (r *Revision) moved(e *Entry) bool {
	const distinctive = 16 // a shorter quote, such as "return nil", is in every file
	if e.Removed || e.Original == "" {
		return false
	}
	own := r.byPath[e.Path]
	if now, ok := r.replacement(e, own); ok {
		if text := Quote(now.Of(own.Whole().After)); similar(text, e.Quote) && len(occurrences(keysOf(text), e.Original)) == 0 {
			return false
		}
	}
	for _, s := range r.sources {
		seen, there := r.Files[s.Path].Seen, e.Finding
		there.Path = s.Path
		lost := !r.standard.Shown(s.Path) || own != nil && r.standard.Blocks(e.Finding) && !r.standard.Blocks(there)
		if seen == s.Patch || s != own && (lost || len(Squeeze(e.Original)) < distinctive) {
			continue
		}
		delta, _ := r.Since(s, seen)
		for _, quote := range []string{e.Original, e.Quote} {
			if starts := touching(r.find(delta.After, quote), quote, delta.Edits, false); len(starts) > 0 {
				e.Suggestion = nil // the indentation may differ
				s.Place(&e.Finding, spanAt(nearest(starts, e.Line-1), quote))
				return true
			}
		}
	}
	return false
}

// edited places e on whatever replaced its lines.
func (r *Revision) edited(e *Entry, s *Source) {
	e.Suggestion = nil
	if now, ok := r.replacement(e, s); ok {
		s.Place(&e.Finding, now)
	} else {
		s.Unplace(&e.Finding)
	}
}

// replacement is the few lines of s that stand where e's did, if there are any.
func (r *Revision) replacement(e *Entry, s *Source) (git.Span, bool) {
	const widest = 30
	if s == nil || e.Removed {
		return git.Span{}, false
	}
	delta, exact := r.Since(s, r.Files[s.Path].Seen)
	was, ok := r.spanIn(delta.Before, e)
	now := through(delta.Edits, was)
	return now, ok && exact && now.Len() > 0 && now.Len() <= widest
}

// through maps a span of old lines to the new lines that stand in its place.
func through(edits []git.Edit, s git.Span) git.Span {
	now := s
	for _, e := range edits {
		if e.Old.Start >= s.End {
			break
		}
		now.End = e.New.End + max(s.End-e.Old.End, 0)
		if e.Old.End <= s.Start {
			now.Start = e.New.End + s.Start - e.Old.End
		} else if e.Old.Start <= s.Start {
			now.Start = e.New.Start
		}
	}
	return now
}
