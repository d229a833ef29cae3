package app

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

func TestALargeRecordKeepsDecisionsAndOpenFindings(t *testing.T) {
	state := State{Version: stateVersion, Seq: 7, Rulings: []Ruling{{Decision: tiers.Decision{Kind: tiers.Waive, By: "owner"}, Source: "comment/1"}}}
	for i := range 5000 {
		digest := tiers.Digest(strconv.Itoa(i))
		put(&state.Ledger.Files, digest, ledger.File{Seen: digest})
		state.Ledger.Entries = append(state.Ledger.Entries, ledger.Entry{Finding: tiers.Finding{
			ID: digest[:6], Code: digest, Source: tiers.FromCheck, Status: tiers.Open, Dimension: tiers.UX, Severity: tiers.Major,
		}})
	}
	state.Ledger.Entries[42].Source = tiers.FromModel

	text := Record{Verdict: tiers.Blocked, State: &state}.text()
	got := readRecord(text)
	if len(text) > templates.MaxMarkdown || got.Verdict != tiers.Blocked || !reflect.DeepEqual(got.State.Rulings, state.Rulings) ||
		!reflect.DeepEqual(got.State.Ledger.Entries, state.Ledger.Entries[42:43]) {
		t.Fatalf("%d bytes read back as %+v", len(text), got)
	}
	if len(state.Ledger.Files) != 5000 || len(state.Ledger.Entries) != 5000 {
		t.Fatal("shrinking the copy changed the state")
	}
}
