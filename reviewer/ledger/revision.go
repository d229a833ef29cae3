package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tiergate/tiergate/tiers"
)

// Revision is a ledger being brought up to a new state of its change.
type Revision struct {
	// Files has a record for every source, under its present path.
	Files   map[string]File
	Entries []*Entry
	// Left has the records of the files that are no longer part of the change.
	Left map[string]File

	standard Standard
	prior    Ledger
	sources  []*Source
	byPath   map[string]*Source
	patches  map[string]Patch
	deltas   map[[2]string]*Delta
	keyed    map[*string][]string
	taken    map[string]bool
	minted   map[string]int
}

// Needs lists the stored patches that Revise can use.
func (l Ledger) Needs(sources []*Source) []string {
	needed := map[string]bool{}
	for _, f := range l.Files {
		needed[f.Seen], needed[f.Asked], needed[f.Read] = true, true, true
	}
	delete(needed, "")
	for _, s := range sources {
		delete(needed, s.Patch)
	}
	return slices.Sorted(maps.Keys(needed))
}

// Standard is what a revision must know of the policy.
type Standard struct {
	// Blocks reports whether a finding, while open, stops the merge.
	Blocks func(tiers.Finding) bool
	// Shown reports whether the model may see a changed file.
	Shown func(path string) bool
}

// Revise starts a revision of prior, which it does not change. A patch that is
// missing from patches only makes the revision coarser.
func Revise(prior Ledger, sources []*Source, patches map[string]Patch, standard Standard) *Revision {
	r := &Revision{
		standard: standard,
		Files:    make(map[string]File, len(sources)), Left: maps.Clone(prior.Files), prior: prior, sources: sources,
		byPath: make(map[string]*Source, len(sources)), patches: patches, deltas: map[[2]string]*Delta{}, keyed: map[*string][]string{},
	}
	for _, s := range sources {
		r.byPath[s.Path] = s
	}
	moved := r.carryFiles()
	for _, e := range prior.Entries {
		e.rename(moved)
		r.Entries = append(r.Entries, &e)
	}
	return r
}

// rename applies new names of files. The proof is copied, since the prior ledger shares it.
func (e *Entry) rename(moved map[string]string) {
	e.Path = cmp.Or(moved[e.Path], e.Path)
	if e.Proof != nil {
		proof := *e.Proof
		proof.Path = cmp.Or(moved[proof.Path], proof.Path)
		e.Proof = &proof
	}
}

// carryFiles gives each source its earlier record, and returns where each went.
func (r *Revision) carryFiles() map[string]string {
	moved := map[string]string{}
	carry := func(from string, s *Source) {
		f := r.Left[from]
		f.Origin = s.Old.Path
		r.Files[s.Path], moved[from] = f, s.Path
		delete(r.Left, from)
	}
	var fresh []*Source
	for _, s := range r.sources {
		if _, known := r.Left[s.Path]; known {
			carry(s.Path, s)
		} else {
			r.Files[s.Path], fresh = File{Origin: s.Old.Path}, append(fresh, s)
		}
	}
	if len(r.Left) == 0 {
		return moved
	}
	former := r.formerNames()
	for _, s := range fresh {
		from := former(s)
		if _, free := r.Left[from]; free {
			carry(from, s)
		}
	}
	return moved
}

// formerNames returns a function that tells which of the files that left a
// source continues: the one with its origin, or most of its added lines.
func (r *Revision) formerNames() func(*Source) string {
	byOrigin, byLine, size := map[string]string{}, map[string]string{}, map[string]int{}
	for _, path := range slices.Sorted(maps.Keys(r.Left)) {
		f := r.Left[path]
		if f.Origin != "" {
			byOrigin[f.Origin] = path
			continue
		}
		for _, line := range r.Added(f.Seen) {
			if byLine[line] == "" {
				byLine[line] = path
				size[path]++
			}
		}
	}
	return func(s *Source) string {
		if !s.Added() {
			return byOrigin[s.Old.Path]
		}
		shared, best := map[string]int{}, ""
		for _, line := range slices.Compact(slices.Sorted(slices.Values(s.Whole().After))) {
			if path := byLine[line]; path != "" {
				if shared[path]++; shared[path] > shared[best] && 2*shared[path] >= size[path] {
					best = path
				}
			}
		}
		return best
	}
}

// Added is the text that a stored patch adds.
func (r *Revision) Added(patch string) []string {
	var lines []string
	for _, e := range r.patches[patch].Edits {
		lines = append(lines, e.Added...)
	}
	return lines
}

// Since is what changed in s since it had an earlier patch. Where that cannot be
// told, it is the whole change, and exact is false.
func (r *Revision) Since(s *Source, patch string) (delta Delta, exact bool) {
	if patch == s.Patch {
		return Delta{Before: s.Whole().After, After: s.Whole().After}, true
	}
	key := [2]string{s.Path, patch}
	known, tried := r.deltas[key]
	if earlier, stored := r.patches[patch]; stored && !tried {
		if d, ok := s.since(earlier); ok {
			known = &d
		}
		r.deltas[key] = known
	}
	if known == nil {
		return s.Whole(), false
	}
	return *known, true
}

// add gives e an id, unless it brings one that is free.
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

// keptFixed bounds how many fixed findings are remembered against a revert. The
// model's blockers are all kept, since nothing else would find them again.
const keptFixed = 200

// Close returns the revised ledger. If asked is false, some open blocker has not
// been re-examined, and what changed stays owed to the next revision.
func (r *Revision) Close(head string, asked bool) Ledger {
	l := Ledger{Head: head, Files: r.Files, Rounds: r.prior.Rounds, Spent: r.prior.Spent}
	for _, s := range r.sources {
		f := l.Files[s.Path]
		if f.Seen = s.Patch; asked {
			f.Asked = s.Patch
		}
		l.Files[s.Path] = f
	}
	fixed := 0
	for _, e := range slices.Backward(r.Entries) {
		if s := r.byPath[e.Path]; s != nil && e.Source == tiers.FromModel && (e.Blocked || e.Status == tiers.Open && r.standard.Blocks(e.Finding)) {
			e.Blocked, e.Blob = true, s.New.Blob
		}
		if e.Status == tiers.Fixed && !e.Blocked {
			if fixed++; fixed > keptFixed {
				continue
			}
		}
		l.Entries = append(l.Entries, *e)
	}
	slices.Reverse(l.Entries)
	return l
}
