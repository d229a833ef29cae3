package ledger

import (
	"slices"
	"strconv"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Patch is a file's change in a form that can be laid over a newer base. Each
// edit hangs on the nearest lines that occur only once in the old file, not on a
// line number. It holds no text but the added lines, masked.
type Patch struct {
	// Shape is a digest of the modes, which no edit shows.
	Shape string `json:"shape"`
	Edits []Edit `json:"edits"`
}

// Edit is one edit of a Patch.
type Edit struct {
	Line int `json:"line"`
	// Anchors are the unique lines above and below.
	Anchors [2]Anchor `json:"anchors"`
	Removes int       `json:"removes"`
	Removed string    `json:"removed"`
	Added   []string  `json:"added,omitempty"`
}

// Anchor is a line's digest and the distance from it to an edit. With no digest
// it is the top or the bottom of the file.
type Anchor struct {
	Line   string `json:"line,omitempty"`
	Offset int    `json:"offset"`
}

func shape(f *git.File) string { return string(f.Old.Mode + f.New.Mode) }

// patchOf describes f's edits, taking the added text from lines.
func patchOf(f *git.File, lines []string) Patch {
	old := f.Old.Lines
	p := Patch{Shape: shape(f), Edits: make([]Edit, len(f.Edits))}
	if len(f.Edits) == 0 {
		return p
	}
	counts := make(map[string]int, len(old))
	for _, line := range old {
		counts[line]++
	}
	var unique []int
	for i, line := range old {
		if counts[line] == 1 {
			unique = append(unique, i)
		}
	}
	for i, e := range f.Edits {
		at := e.Old.Start
		anchors := [2]Anchor{{Offset: at}, {Offset: at - len(old)}}
		if n, _ := slices.BinarySearch(unique, at); n > 0 {
			anchors[0] = Anchor{tiers.Digest(old[unique[n-1]]), at - unique[n-1]}
		}
		if n, _ := slices.BinarySearch(unique, e.Old.End); n < len(unique) {
			anchors[1] = Anchor{tiers.Digest(old[unique[n]]), at - unique[n]}
		}
		p.Edits[i] = Edit{at, anchors, e.Old.Len(), tiers.Digest(e.Old.Of(old)...), e.New.Of(lines)}
	}
	return p
}

// digestOf names a file's change. Over one base, equal digests mean equal lines;
// over a newer base the digest holds unless the base changed beside an edit.
func digestOf(f *git.File) string {
	parts := []string{f.Old.Path, f.New.Path, shape(f)}
	if f.New.Binary || f.New.TooLarge || f.Old.Binary || f.Old.TooLarge {
		parts = append(parts, f.Old.Blob, f.New.Blob)
	}
	for _, e := range patchOf(f, f.New.Lines).Edits {
		parts = append(parts, e.Anchors[0].Line, strconv.Itoa(e.Anchors[0].Offset), e.Removed, tiers.Digest(e.Added...))
	}
	return tiers.Digest(parts...)
}

// apply lays the patch over old, and fails where an edit has lost its place. The
// lines that stay come from masked: once part of a secret is masked, the rest of
// it could no longer be recognised.
func (p Patch) apply(old, masked []string) ([]string, bool) {
	places := make(map[string][]int, len(old))
	for i, line := range old {
		digest := tiers.Digest(line)
		places[digest] = append(places[digest], i)
	}
	var result []string
	done := 0
	for _, e := range p.Edits {
		at, ok := e.find(old, places, done)
		if !ok {
			return nil, false
		}
		result = append(append(result, masked[done:at]...), e.Added...)
		done = at + e.Removes
	}
	return append(result, masked[done:]...), true
}

// find prefers a place on which both anchors agree, then one that either gives.
func (e Edit) find(old []string, places map[string][]int, from int) (int, bool) {
	var options [2][]int
	for side, anchor := range e.Anchors {
		origins := places[anchor.Line]
		if anchor.Line == "" {
			origins = []int{side * len(old)}
		}
		for _, origin := range origins {
			at := origin + anchor.Offset
			if at >= from && at+e.Removes <= len(old) && tiers.Digest(old[at:at+e.Removes]...) == e.Removed {
				options[side] = append(options[side], at)
			}
		}
	}
	agreed := slices.DeleteFunc(slices.Clone(options[0]), func(at int) bool { return !slices.Contains(options[1], at) })
	for _, candidates := range [][]int{agreed, options[0], options[1]} {
		if len(candidates) > 0 {
			return nearest(candidates, e.Line), true
		}
	}
	return 0, false
}

func nearest(candidates []int, to int) int {
	distance := func(at int) int { return max(at-to, to-at) }
	return slices.MinFunc(candidates, func(a, b int) int { return distance(a) - distance(b) })
}
