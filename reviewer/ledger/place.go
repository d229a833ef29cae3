package ledger

import (
	"slices"
	"strconv"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// place puts e on some lines of s.
func (r *Revision) place(e *Entry, s *Source, at git.Span) {
	s.Place(&e.Finding, at)
	e.seal()
	e.Twin = Twin{}
	if starts := r.find(s.Whole().Side(e.Removed), e.Quote); len(starts) > 1 {
		e.Twin = Twin{slices.Index(starts, at.Start), len(starts)}
	}
}

func (e *Entry) unplace(s *Source) {
	s.Unplace(&e.Finding)
	e.seal()
	e.Twin = Twin{}
}

// seal makes what e has taken in part of the digest that a waiver is bound to.
func (e *Entry) seal() {
	if e.Grown > 0 {
		e.Code = tiers.Digest(e.Code, strconv.Itoa(e.Grown))
	}
}

// land places a finding that was made on s's patch, though perhaps over another base.
func (r *Revision) land(e *Entry, s *Source) {
	starts := r.find(s.Whole().Side(e.Removed), e.Quote)
	switch {
	case e.Twin.Of != len(starts) && slices.Contains(starts, e.Line-1):
		r.place(e, s, spanAt(e.Line-1, e.Quote))
	case e.Line == 0 || !r.seek(e, s, e.Quote):
		e.unplace(s)
	}
}

// seek places e on an occurrence of quote in s: its own twin if it can tell, or
// else the nearest, a changed one if any is.
func (r *Revision) seek(e *Entry, s *Source, quote string) bool {
	starts := r.find(s.Whole().Side(e.Removed), quote)
	if quote == e.Quote {
		starts = e.Twin.narrow(starts)
	}
	if changed := touching(starts, quote, s.Edits, e.Removed); len(changed) > 0 || e.Removed {
		starts = changed
	}
	if len(starts) > 0 {
		r.place(e, s, spanAt(nearest(starts, e.Line-1), quote))
	}
	return len(starts) > 0
}

// spanIn is where e stands in the version of its file that it was placed on.
func (r *Revision) spanIn(lines []string, e *Entry) (git.Span, bool) {
	starts := e.Twin.narrow(r.find(lines, e.Quote))
	if e.Line == 0 || len(starts) == 0 {
		return git.Span{}, false
	}
	return spanAt(nearest(starts, e.Line-1), e.Quote), true
}

// narrow picks t from among starts, if there are still as many as it was one of.
func (t Twin) narrow(starts []int) []int {
	if t.Of != len(starts) || t.Nth < 0 || t.Nth >= t.Of {
		return starts
	}
	return starts[t.Nth : t.Nth+1]
}

func touching(starts []int, quote string, edits []git.Edit, old bool) []int {
	return slices.DeleteFunc(slices.Clone(starts), func(at int) bool { return !git.Touches(edits, old, spanAt(at, quote)) })
}

// find lists where quote starts in lines, keying each version of a file once.
func (r *Revision) find(lines []string, quote string) []int {
	if len(lines) == 0 {
		return nil
	}
	if r.keyed[&lines[0]] == nil {
		r.keyed[&lines[0]] = keys(lines)
	}
	return occurrences(r.keyed[&lines[0]], quote)
}
