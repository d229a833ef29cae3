package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

const stateVersion = 1

// How long a state is stored after its last change.
const (
	keepOpen   = 180 * 24 * time.Hour
	keepClosed = 14 * 24 * time.Hour
)

// State is what is remembered of a pull request. It is stored before anything
// that follows from it is written to GitHub, and copied into the check run.
type State struct {
	Version int `json:"version"`
	// Seq grows with every change, so that of two copies the later is known.
	Seq int `json:"seq"`
	// Head is the commit last worked on, and Since when it was first seen.
	Head  string    `json:"head,omitempty"`
	Since time.Time `json:"since,omitzero"`

	// Base is the base branch, and BaseSince when it was first seen, by GitHub's clock.
	Base      string    `json:"base,omitempty"`
	BaseSince time.Time `json:"base_since,omitzero"`

	Ledger  ledger.Ledger `json:"ledger"`
	Rulings []Ruling      `json:"rulings,omitempty"`
	Shown   []Showing     `json:"shown,omitempty"`
	// AskedAt is the head at which a review was last asked for.
	AskedAt string `json:"asked_at,omitempty"`

	// Heard holds the keys of the messages that have been dealt with, and Outbox
	// the answers not yet known to be on GitHub.
	Heard  map[string]bool `json:"heard,omitempty"`
	Outbox []Answer        `json:"outbox,omitempty"`
	// Posted holds the ids of the findings that have been in a review.
	Posted map[string]bool `json:"posted,omitempty"`
	// Counted is the outcome under which each finding is in its rule's tally.
	Counted map[string]outcome `json:"counted,omitempty"`
	// Stacked means that other pull requests have had this one's branch as their base.
	Stacked bool `json:"stacked,omitempty"`
}

// Ruling is a decision with where it came from.
type Ruling struct {
	tiers.Decision
	Source string `json:"source"`
	// Unconfirmed means that it waits for a click, and counts for nothing yet.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Showing is a result as it was published: what a person could have seen.
type Showing struct {
	At       time.Time       `json:"at"`
	Head     string          `json:"head"`
	Change   string          `json:"change"`
	Blockers []tiers.Subject `json:"blockers,omitempty"`
	Others   []tiers.Subject `json:"others,omitempty"`
	Claims   []tiers.Subject `json:"claims,omitempty"`
	// Failed means that the review was given up on. Change is then the pull request's inputs.
	Failed bool `json:"failed,omitempty"`
}

func (s State) rulings(unconfirmed bool) []tiers.Decision {
	var decisions []tiers.Decision
	for _, r := range s.Rulings {
		if r.Unconfirmed == unconfirmed {
			decisions = append(decisions, r.Decision)
		}
	}
	return decisions
}

func (s State) decisions() []tiers.Decision { return s.rulings(false) }

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// loadState returns an empty state, and no data, where none is stored.
func (r *run) loadState(ctx context.Context, number int) (State, []byte, error) {
	state := State{Version: stateVersion}
	data, err := r.Store.Load(ctx, number)
	if err != nil || data == nil {
		return state, nil, err
	}
	if err := json.Unmarshal(data, &state); err != nil {
		r.Log.WarnContext(ctx, "the stored state is damaged; taking the check run's copy", "error", err)
		return State{Version: stateVersion}, nil, nil
	}
	if state.Version > stateVersion {
		return state, nil, fmt.Errorf("the stored state has format %d, from a newer Tiergate", state.Version)
	}
	return state, data, nil
}

func (p *pull) save(ctx context.Context) error {
	data, err := json.Marshal(p.state)
	if err != nil || bytes.Equal(data, p.stored) {
		return err
	}
	p.state.Seq++
	return p.store(ctx)
}

func (p *pull) store(ctx context.Context) (err error) {
	keep := keepOpen
	if p.pr.GetState() != "open" {
		keep = keepClosed
	}
	if p.stored, err = json.Marshal(p.state); err != nil {
		return err
	}
	return p.Store.Save(ctx, p.job.Pull, p.stored, keep)
}

// recoverState takes the state from a check run when the store has lost it or
// has fallen behind. The run may be on an earlier head: what the App wrote on the
// pull request points to where to look, and nothing more is believed of it.
func (p *pull) recoverState(ctx context.Context) error {
	best := p.gate.mine()
	if best == nil && p.stored == nil {
		for _, commit := range p.earlierHeads() {
			earlier := p.gateOn(commit)
			if err := earlier.refresh(ctx); err != nil && !gone(err) {
				return err
			}
			if mine := earlier.mine(); mine != nil && (best == nil || mine.state().Seq > best.state().Seq) {
				best = mine
			}
		}
	}
	if best == nil || best.State == nil || p.stored != nil && best.State.Seq <= p.state.Seq {
		return nil
	}
	if best.State.Version > stateVersion {
		return fmt.Errorf("the check run's state has format %d, from a newer Tiergate", best.State.Version)
	}
	p.state = *best.State
	return p.store(ctx)
}

func (p *pull) earlierHeads() []string {
	var commits []string
	for _, r := range p.talk.reviews {
		if p.wrote(r.User) {
			commits = []string{r.GetCommitID()}
		}
	}
	inBody, _ := templates.ReadMarker(p.pr.GetBody(), templates.BeginMarker)
	for _, marks := range [][][]string{p.marks(templates.ReplyMarker), p.marks(templates.BeginMarker), {inBody}} {
		if len(marks) > 0 && len(marks[len(marks)-1]) > 0 {
			words := marks[len(marks)-1]
			commits = append(commits, words[len(words)-1])
		}
	}
	commits = slices.DeleteFunc(commits, func(c string) bool { return c == p.head || len(c) != len(p.head) })
	return slices.Compact(slices.Sorted(slices.Values(commits)))
}
