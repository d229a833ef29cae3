package ledger

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/proptest"
	"github.com/tiergate/tiergate/tiers"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// history pushes at random, under a model that is forgetful but honest: it names
// a fault when it pleases, and calls a finding fixed only when all that it names is.
// A fault is a name that starts with "fault", and each line holds one name.
type history struct {
	files   map[string][]string
	earlier []map[string][]string
	base    []string // of old.py; the other files are new
	next    int

	ledger  Ledger
	patches map[string]Patch
	// raised holds each claim that blocked when the model made it, with the fault it is about.
	raised map[string]string
	// waivers are what an owner saw: each entry as it then was.
	waivers []Entry
}

var names = []string{"old.py", "a.py", "b.py", "c.py", "lax.py"}

func blocks(f tiers.Finding) bool { return f.Path != "lax.py" && f.Severity != tiers.Minor }

// The ledger's invariant: while a fault that was raised as a blocker is in a file
// where it would block, an open blocker tells of it, and if that one is waived, the
// owner was told of it too.
func TestAnUnfixedBlockerStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &history{base: []string{"first", "last"}, patches: map[string]Patch{}, raised: map[string]string{}}
		h.files = map[string][]string{"old.py": h.base}
		for range 25 {
			h.push(t)
			h.review(t)
			if rapid.IntRange(0, 4).Draw(t, "waive") == 0 {
				h.waivers = append(h.waivers, h.ledger.Entries...)
			}
			for claim, fault := range h.raised {
				if path := h.home(fault); path != "" && path != "lax.py" && !slices.ContainsFunc(h.ledger.Entries, func(e Entry) bool { return h.stands(e, claim) }) {
					t.Fatalf("%s, about %s, is lost in %q\n%+v", claim, fault, h.files, h.ledger.Entries)
				}
			}
		}
	})
}

func (h *history) stands(e Entry, claim string) bool {
	if e.Status != tiers.Open || !blocks(e.Finding) || !strings.Contains(e.Detail, claim) {
		return false
	}
	waived := slices.DeleteFunc(slices.Clone(h.waivers), func(w Entry) bool { return w.ID != e.ID || w.Code != e.Code })
	return len(waived) == 0 || slices.ContainsFunc(waived, func(w Entry) bool { return strings.Contains(w.Detail, claim) })
}

func (h *history) name(kind string) string {
	h.next++
	return fmt.Sprintf("%s_%03d", kind, h.next)
}

func (h *history) home(fault string) string {
	for path, lines := range h.files {
		if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, fault) }) {
			return path
		}
	}
	return ""
}

func (h *history) push(t *rapid.T) {
	h.earlier = append(h.earlier, maps.Clone(h.files))
	path, other := rapid.SampledFrom(names).Draw(t, "path"), rapid.SampledFrom(names[1:]).Draw(t, "other")
	lines := slices.Clone(h.files[path])
	at := rapid.IntRange(0, len(lines)).Draw(t, "at")
	mine := at < len(lines) && !slices.Contains(h.base, lines[at])
	switch step := rapid.SampledFrom([]string{"fault", "fault", "clean", "edit", "swap", "delete", "rename", "undo", "rebase", "forget"}).Draw(t, "step"); {
	case step == "fault" || step == "clean":
		h.files[path] = slices.Insert(lines, at, h.name(step)+"(the, arguments)")
	case step == "edit" && mine:
		lines[at] += ";"
		h.files[path] = lines
	case step == "swap" && mine:
		h.files[path] = slices.Insert(slices.Delete(slices.Clone(lines), at, at+1), 0, lines[at])
	case step == "delete" && mine:
		h.files[path] = slices.Delete(lines, at, at+1)
	case step == "rename" && path != "old.py" && len(h.files[other]) == 0:
		h.files[path], h.files[other] = nil, lines
	case step == "undo":
		h.files, h.earlier = h.earlier[max(len(h.earlier)-2, 0)], nil
	case step == "rebase":
		upstream := []string{h.name("upstream")}
		h.base, h.files["old.py"], h.earlier = slices.Concat(upstream, h.base), slices.Concat(upstream, h.files["old.py"]), nil
	case step == "forget":
		clear(h.patches)
	}
}

func (h *history) sources() []*Source {
	var sources []*Source
	for _, path := range names {
		f := &git.File{Path: path, New: git.Side{Path: path, Text: git.Text{Lines: h.files[path]}}}
		if f.New.Blob = tiers.Digest(f.New.Lines...); path == "old.py" {
			f.Old = git.Side{Path: path, Text: git.Text{Lines: h.base}}
		}
		if f.Edits = git.Compare(f.Old.Lines, f.New.Lines); len(f.Edits) > 0 {
			sources = append(sources, NewSource(f))
		}
	}
	return sources
}

// review takes the engine's steps in the engine's order.
func (h *history) review(t *rapid.T) {
	sources := h.sources()
	r := Revise(h.ledger, sources, h.patches, Standard{Blocks: blocks, Shown: func(string) bool { return true }})
	r.Follow()
	for _, e := range r.Entries {
		if e.Status == tiers.Open && blocks(e.Finding) {
			h.recheck(r, e)
		}
	}
	for _, s := range sources {
		if record := r.Files[s.Path]; record.Read != s.Patch {
			r.Merge(s, h.find(t, s))
			record.Read, h.patches[s.Patch] = s.Patch, s.Record()
			r.Files[s.Path] = record
		}
	}
	h.ledger = r.Close("", true)
}

func (h *history) recheck(r *Revision, e *Entry) {
	s, unfixed := r.byPath[e.Path], false
	for claim, fault := range h.raised {
		unfixed = unfixed || strings.Contains(e.Detail, claim) && h.home(fault) != ""
	}
	fix, _ := r.Since(s, r.Files[s.Path].Asked)
	for _, edit := range fix.Edits {
		if gone := Quote(edit.Old.Of(fix.Before)); !unfixed && strings.HasPrefix(gone, "fault") && h.home(gone[:len("fault_000")]) == "" {
			e.Status, e.Proof = tiers.Fixed, r.Prove(s, gone, false)
			return
		}
	}
	e.JudgedOpen("", s.Patch)
}

// find makes a new claim about some of the faults, each quoted well, widely or wrongly.
func (h *history) find(t *rapid.T, s *Source) (found []Entry) {
	for n, line := range s.New.Lines {
		if !strings.HasPrefix(line, "fault") || !rapid.Bool().Draw(t, "notices") {
			continue
		}
		claim := h.name("claim")
		e := Entry{Finding: tiers.Finding{
			Source: tiers.FromModel, Status: tiers.Open, Title: claim[len("claim_"):], Detail: claim,
			Severity:  rapid.SampledFrom([]tiers.Severity{tiers.Major, tiers.Minor, tiers.Critical}).Draw(t, "severity"),
			Dimension: rapid.SampledFrom([]tiers.Dimension{tiers.Security, tiers.Reliability}).Draw(t, "dimension"),
		}}
		if lines := rapid.SampledFrom([]int{1, 1, 2, 0}).Draw(t, "quoted"); lines == 0 {
			s.Unplace(&e.Finding)
		} else {
			s.Place(&e.Finding, git.Span{Start: n, End: min(n+lines, len(s.New.Lines))})
		}
		e.Original = e.Quote
		e.JudgedOpen("", s.Patch)
		if found = append(found, e); blocks(e.Finding) {
			h.raised[claim] = line[:len("fault_000")]
		}
	}
	return found
}
