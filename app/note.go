package app

import (
	"slices"
	"time"
)

// NoteKind is what a note tells.
type NoteKind string

// The kinds of note.
const (
	// Changed announces a pull request's Shape, and Said the key of a comment or review.
	Changed NoteKind = "changed"
	Said    NoteKind = "said"
	// Clicked is a press of the button whose identifier is the value.
	Clicked NoteKind = "clicked"
	// Rerun is a press of "Re-run", after which GitHub waits for a new check run.
	Rerun NoteKind = "rerun"
)

// Note is what a webhook knew that reading GitHub may not show: a click, which
// leaves no trace, or a change that the API has not caught up with.
type Note struct {
	Kind  NoteKind `json:"kind"`
	Value string   `json:"value"`
	By    string   `json:"by,omitempty"`
	// At is by GitHub's clock, and Received by ours.
	At       time.Time `json:"at,omitzero"`
	Received time.Time `json:"received"`
}

func (r *run) noted(kind NoteKind) bool {
	return slices.ContainsFunc(r.notes, func(n Note) bool { return n.Kind == kind })
}

// noticeLag asks for another run while a webhook tells of something that the API
// does not show.
func (p *pull) noticeLag() {
	var latest Note
	var missing []Note
	for _, n := range p.notes {
		if n.Kind == Changed && !n.At.Before(latest.At) {
			latest = n
		} else if n.Kind == Said && !p.talk.has(n.Value) {
			missing = append(missing, n)
		}
	}
	if latest.Kind == Changed && latest.Value != Shape(p.pr) && !p.pr.GetUpdatedAt().After(latest.At) {
		missing = append(missing, latest)
	}
	for _, n := range missing {
		p.awaitNote(n)
	}
}

// awaitNote gives up in time, since what was announced may have been deleted.
func (r *run) awaitNote(n Note) {
	const patience = time.Minute
	if age := time.Since(n.Received); age < patience {
		r.outcome.Lagging = true
		r.outcome.retryIn(max(age, 250*time.Millisecond))
	}
}
