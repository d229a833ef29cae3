package ledger

import (
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// distinctive is the shortest quote that is unlikely to recur by chance, as "return nil" does.
const distinctive = 16

// Follow moves the model's findings to where their code now is, and reopens any
// whose fix was undone. A finding whose code was edited stays open if it blocks,
// since only a re-examination may clear a blocker; otherwise it counts as fixed.
func (r *Revision) Follow() {
	for _, e := range r.Entries {
		if e.Source != tiers.FromModel {
			continue
		}
		r.renamed(e)
		if e.Status == tiers.Fixed {
			if r.staysFixed(e) {
				if r.cameBack(e) {
					e.Status, e.Proof = tiers.Open, nil
				}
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
				e.Proof.Unjudged = e.Blocked
			}
		}
	}
}

// isNew reports whether the latest push brought s into the change.
func (r *Revision) isNew(s *Source) bool { return r.Files[s.Path].Seen == "" }

// renamed takes a blocker whose file has left to a new file with the same content.
// That needs no stored patch, and works however many pushes lie between.
func (r *Revision) renamed(e *Entry) {
	if e.Blob == "" || r.byPath[e.Path] != nil {
		return
	}
	if at := slices.IndexFunc(r.sources, func(s *Source) bool { return s.New.Blob == e.Blob && r.isNew(s) }); at >= 0 {
		e.rename(map[string]string{e.Path: r.sources[at].Path})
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
	r.place(e, s, through(delta.Edits, was))
	return true
}

// moved places e among the lines that the latest push added, in any file. A
// pasted copy must not draw a finding away from code that was only edited, nor a
// blocker to where it would not block or could never be re-examined.
func (r *Revision) moved(e *Entry) bool {
	if e.Removed || e.Original == "" {
		return false
	}
	own := r.byPath[e.Path]
	if now, ok := r.replacement(e, own); ok {
		if text := Quote(now.Of(own.Whole().After)); similar(text, e.Quote) && len(occurrences(keysOf(text), e.Original)) == 0 {
			return false
		}
	}
	if own != nil && r.arrived(e, own, e.Original, e.Quote) {
		return true
	}
	for _, blocks := range []bool{true, false} {
		if !blocks && own != nil && r.standard.Blocks(e.Finding) {
			break
		}
		for _, s := range r.sources {
			// Any quote will do for a file that came as e's own went.
			telling := len(Squeeze(e.Original)) >= distinctive || own == nil && s.Added() && r.isNew(s)
			if telling && r.standard.Shown(s.Path) && r.blocksIn(e, s) == blocks && r.arrived(e, s, e.Original, e.Quote) {
				return true
			}
		}
	}
	return false
}

// cameBack places a blocker that was fixed by taking its code away in a new file that has that code.
func (r *Revision) cameBack(e *Entry) bool {
	if !e.Blocked || e.Removed || len(Squeeze(e.Original)) < distinctive {
		return false
	}
	if own := r.byPath[e.Path]; own != nil && len(r.find(own.Whole().After, e.Original)) > 0 {
		return false
	}
	return slices.ContainsFunc(r.sources, func(s *Source) bool {
		return r.isNew(s) && r.standard.Shown(s.Path) && r.blocksIn(e, s) && r.arrived(e, s, e.Original)
	})
}

func (r *Revision) blocksIn(e *Entry, s *Source) bool {
	there := e.Finding
	there.Path = s.Path
	return r.standard.Blocks(there)
}

// arrived places e on the first of quotes that the latest push added to s.
func (r *Revision) arrived(e *Entry, s *Source, quotes ...string) bool {
	seen := r.Files[s.Path].Seen
	if seen == s.Patch {
		return false
	}
	delta, _ := r.Since(s, seen)
	for _, quote := range quotes {
		if starts := touching(r.find(delta.After, quote), quote, delta.Edits, false); len(starts) > 0 {
			e.Suggestion = nil // the indentation may differ
			r.place(e, s, spanAt(nearest(starts, e.Line-1), quote))
			return true
		}
	}
	return false
}

// edited places e on whatever replaced its lines.
func (r *Revision) edited(e *Entry, s *Source) {
	e.Suggestion = nil
	if now, ok := r.replacement(e, s); ok {
		r.place(e, s, now)
	} else {
		e.unplace(s)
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
