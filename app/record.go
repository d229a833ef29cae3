package app

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Record rides, hidden, in a check run's text, which only the App can write.
type Record struct {
	// Inputs and Policy are digests of what the run was made from.
	Inputs string `json:"inputs"`
	Policy string `json:"policy,omitempty"`
	Base   string `json:"base"`
	// Verdict is the pull request's own, whatever another on the commit makes the
	// run show. It is empty while the review runs.
	Verdict tiers.Verdict `json:"verdict,omitempty"`
	State   *State        `json:"state,omitempty"`
}

func (r Record) state() State {
	if r.State == nil {
		return State{}
	}
	return *r.State
}

// economies shrink a state that is too large for a check run, giving up first
// what is cheapest to do without. Decisions and the model's open findings go last.
var economies = []func(*State){
	func(s *State) { s.Ledger.Files = nil },
	func(s *State) {
		s.Shown, s.Counted = nil, nil
		s.Ledger.Entries = slices.DeleteFunc(slices.Clone(s.Ledger.Entries), func(e ledger.Entry) bool {
			return e.Source != tiers.FromModel || e.Status != tiers.Open
		})
	},
	func(s *State) {
		s.Posted, s.Outbox, s.Rulings = nil, nil, slices.Clone(s.Rulings)
		for i := range s.Rulings {
			if s.Rulings[i].Change != "" {
				s.Rulings[i].Patches = nil
			}
		}
		for i := range s.Ledger.Entries {
			e := &s.Ledger.Entries[i]
			e.Detail, e.Fix, e.Suggestion, e.OpenOn = templates.Shorten(e.Detail, 120), "", nil, nil
		}
	},
	func(s *State) { s.Ledger.Entries = nil },
	func(s *State) { s.Rulings, s.Heard = nil, nil },
}

// text encodes the record within a check run's limit.
func (r Record) text() string {
	const mostFiles = 1000 // more digests than this never fit, so they are not tried
	if r.State == nil {
		return r.encode()
	}
	state := *r.State
	if r.State = &state; len(state.Ledger.Files) > mostFiles {
		state.Ledger.Files = nil
	}
	text := r.encode()
	for _, shrink := range economies {
		if len(text) <= templates.MaxMarkdown {
			break
		}
		shrink(&state)
		text = r.encode()
	}
	return text
}

func (r Record) encode() string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	// These fail only on a value that JSON cannot hold, or a writer that fails.
	_ = json.NewEncoder(zip).Encode(r)
	_ = zip.Close()
	return templates.Marker(templates.RecordMarker, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

// readRecord returns the zero record, which vouches for nothing, if text holds none.
func readRecord(text string) Record {
	const largest = 64 << 20
	var r Record
	words, _ := templates.ReadMarker(text, templates.RecordMarker)
	if len(words) != 1 {
		return r
	}
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewBufferString(words[0])))
	if err != nil || json.NewDecoder(io.LimitReader(zip, largest)).Decode(&r) != nil {
		return Record{}
	}
	return r
}
