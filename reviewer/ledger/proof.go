package ledger

import (
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

// Proof is the code on which a finding was judged fixed. When that code is
// undone, the finding opens again.
type Proof struct {
	Path string `json:"path"`
	// Quote is lines that the fix added or took away. With none, the fix is that
	// the file left the change.
	Quote string `json:"quote,omitempty"`
	Added bool   `json:"added,omitempty"`
	// Count is how often the lines then occurred, since they may occur elsewhere too.
	Count int `json:"count,omitempty"`
	// FromBase means that the lines taken away are in the base, and return with it.
	FromBase bool `json:"from_base,omitempty"`
	// Undone is how the lines stood before a fix that no count shows, because it
	// only moved or indented them.
	Undone string `json:"undone,omitempty"`
	// Unjudged means that a blocker's lines changed while a laxer tier let it pass,
	// so nobody was asked whether that fixed it.
	Unjudged bool `json:"unjudged,omitempty"`
}

// Prove records that a fix added quote to s, or took it away.
func (r *Revision) Prove(s *Source, quote string, added bool) *Proof {
	count := len(r.find(s.Whole().After, quote))
	p := &Proof{Path: s.Path, Quote: quote, Added: added, Count: count, FromBase: len(r.find(s.Whole().Before, quote)) > count}
	fix, _ := r.Since(s, r.Files[s.Path].Asked)
	if starts := r.find(fix.Before, quote); p.allows(len(starts)) {
		for _, at := range touching(starts, quote, fix.Edits, true) {
			withNeighbours := git.Span{Start: max(at-1, 0), End: min(spanAt(at, quote).End+1, len(fix.Before))}
			if text := Quote(withNeighbours.Of(fix.Before)); !hasExactly(fix.After, text) {
				p.Undone = text
			}
		}
	}
	return p
}

// staysFixed reports whether the grounds on which e was closed are still there.
func (r *Revision) staysFixed(e *Entry) bool {
	p := e.Proof
	if p == nil || p.Unjudged && r.standard.Blocks(e.Finding) {
		return false
	}
	s := r.byPath[p.Path]
	switch {
	case p.Quote == "":
		return s == nil
	case s == nil:
		return !p.Added && !p.FromBase && p.Undone == ""
	case p.Path == e.Path && s.Patch == e.Patch, p.Undone != "" && hasExactly(s.Whole().After, p.Undone):
		return false
	}
	return p.allows(len(r.find(s.Whole().After, p.Quote)))
}

// allows reports whether the fix stands in a file where its lines occur count times.
func (p *Proof) allows(count int) bool {
	if p.Added {
		return count >= max(p.Count, 1)
	}
	return count <= p.Count
}

// hasExactly reports whether text is some whole lines of lines, spacing included.
func hasExactly(lines []string, text string) bool {
	return strings.Contains("\n"+Quote(lines)+"\n", "\n"+text+"\n")
}
