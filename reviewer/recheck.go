package reviewer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// doubt is some open blockers, with the new code that may have fixed them.
type doubt struct {
	exhibits []exhibit
	changes  []view
}

// doubts lists the open blockers that have not been judged on this very change.
func (r *review) doubts() []doubt {
	var due []*ledger.Entry
	for _, e := range r.ledger.Entries {
		f := r.byPath[e.Path]
		if e.Source == tiers.FromModel && e.Status == tiers.Open && f != nil && !f.private && r.blocks(e.Finding) && !slices.Contains(e.OpenOn, r.change) {
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return nil
	}
	budget := r.calls.engine.codeBudget()
	changes := r.changesSinceAsked(budget / 4)
	// A file that is as it was when the finding was last judged holds no fix for it.
	due = slices.DeleteFunc(due, func(e *ledger.Entry) bool {
		return !slices.ContainsFunc(changes, func(v view) bool { return mayFix(v, e) })
	})
	var doubts []doubt
	for _, group := range pack(r.exhibits(due, 20, budget/4), exhibit.tokens, budget/2) {
		doubts = append(doubts, doubt{group, fitting(likeliestFixes(group, changes), budget/2)})
	}
	return doubts
}

// likeliestFixes puts the changes to the findings' own files before all others.
func likeliestFixes(group []exhibit, changes []view) []view {
	var own, others []view
	for _, v := range changes {
		if slices.ContainsFunc(group, func(x exhibit) bool { return x.view.file == v.file }) {
			own = append(own, v)
		} else {
			others = append(others, v)
		}
	}
	return append(own, byBearing(group, others)...)
}

func mayFix(v view, e *ledger.Entry) bool { return v.file.Path != e.Path || v.file.Patch != e.Patch }

func (r *review) changesSinceAsked(budget int) []view {
	var changes []view
	for _, f := range r.files {
		if f.private || f.Coverage == tiers.Excluded {
			continue
		}
		if d := r.changeSince(f, r.ledger.Files[f.Path].Asked); len(d.Edits) > 0 {
			changes = append(changes, newView(f, d, 6).split(budget)...)
		}
	}
	// Taking a file out of the change takes away the lines that it added.
	for _, path := range slices.Sorted(maps.Keys(r.ledger.Left)) {
		if lines := r.ledger.Added(r.ledger.Left[path].Asked); len(lines) > 0 {
			gone := &file{File: tiers.File{Path: path}, source: ledger.NewSource(&git.File{Path: path, Old: git.Side{Path: path}, New: git.Side{Path: path}})}
			changes = append(changes, newView(gone, ledger.Delta{Before: lines, Edits: []git.Edit{{Old: git.Span{End: len(lines)}}}}, 0).split(budget)...)
		}
	}
	return changes
}

// verdictOnFix is the model's word on one blocker. An empty one is no answer.
type verdictOnFix struct {
	ID, Status, Path, Quote string

	entry   *ledger.Entry
	changes []view
}

// recheck asks once about each doubt. It changes nothing; settle does that.
func (r *review) recheck(ctx context.Context, doubts []doubt) ([]verdictOnFix, error) {
	verdicts := make([][]verdictOnFix, len(doubts))
	g, ctx := errgroup.WithContext(ctx)
	for i, d := range doubts {
		g.Go(func() error {
			findings, code := lay(d.exhibits)
			user := "THE FINDINGS\n\n" + findings + "THE CODE AROUND THEM NOW, against the base branch\n\n" + render(code) +
				"\nWHAT THE AUTHOR CHANGED SINCE THE FINDINGS\n\n" + render(d.changes)
			answers, err := decode[verdictOnFix](r.calls.callOnce(ctx, templates.Recheck, templates.Recheck.Task(), user))
			if err != nil {
				return r.calls.absorb(ctx, err)
			}
			for _, x := range d.exhibits {
				for _, e := range x.entries {
					var v verdictOnFix
					if own := slices.DeleteFunc(slices.Clone(answers), func(a verdictOnFix) bool { return a.ID != e.ID }); len(own) == 1 {
						v = own[0]
					}
					v.entry, v.changes = e, d.changes
					verdicts[i] = append(verdicts[i], v)
				}
			}
			return nil
		})
	}
	err := g.Wait()
	r.owed = slices.ContainsFunc(verdicts, func(v []verdictOnFix) bool { return v == nil })
	return slices.Concat(verdicts...), err
}

// settle closes the blockers whose fix the model could quote.
func (r *review) settle(verdicts []verdictOnFix) {
	for _, v := range verdicts {
		f := r.byPath[v.entry.Path]
		f.learnt = true
		if proof := r.prove(v, f); proof != nil {
			v.entry.Status, v.entry.Proof = tiers.Fixed, proof
		} else {
			v.entry.JudgedOpen(r.change, f.Patch)
		}
	}
}

// prove finds the quoted fix among the lines that really changed.
func (r *review) prove(v verdictOnFix, own *file) *ledger.Proof {
	if v.Status != "fixed" {
		return nil
	}
	for _, want := range readings(v.Quote) {
		for _, change := range v.changes {
			if !mayFix(change, v.entry) {
				continue
			}
			for _, removed := range []bool{false, true} {
				for _, at := range match(change.delta.Side(removed), want) {
					if git.Touches(change.delta.Edits, removed, at) {
						return r.ledger.Prove(change.file.source, ledger.Quote(at.Of(change.delta.Side(removed))), !removed)
					}
				}
			}
		}
		// Where the earlier patch was forgotten, deleted lines show only in the finding.
		e := v.entry
		if e.Line == 0 && !e.Removed && own.Patch != e.Patch && len(match(strings.Split(e.Original, "\n"), want)) > 0 {
			return r.ledger.Prove(own.source, e.Original, false)
		}
	}
	return nil
}
