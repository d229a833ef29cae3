package ledger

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
}

// Prove records that a fix added quote to s, or took it away.
func (r *Revision) Prove(s *Source, quote string, added bool) *Proof {
	count := len(r.find(s.Whole().After, quote))
	return &Proof{Path: s.Path, Quote: quote, Added: added, Count: count, FromBase: len(r.find(s.Whole().Before, quote)) > count}
}

func (r *Revision) holds(p *Proof) bool {
	if p == nil {
		return false
	}
	s := r.byPath[p.Path]
	switch {
	case p.Quote == "":
		return s == nil
	case s == nil:
		return !p.Added && !p.FromBase
	}
	count := len(r.find(s.Whole().After, p.Quote))
	if p.Added {
		return count >= max(p.Count, 1)
	}
	return count <= p.Count
}
