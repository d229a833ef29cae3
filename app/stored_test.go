package app

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/tiergate/tiergate/tiers"
)

// The files are what version 1 wrote to Redis and to a check run. They never change.
func TestVersionOneOpensWhole(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var state State
	stored := json.NewDecoder(bytes.NewReader(read("state-v1.json")))
	stored.DisallowUnknownFields()
	if err := stored.Decode(&state); err != nil {
		t.Fatal(err)
	}
	if len(state.decisions()) != 4 || len(state.Ledger.Entries) != 3 || len(state.Ledger.Files) != 3 {
		t.Fatalf("read %+v", state)
	}
	record := readRecord(string(read("record-v1.txt")))
	if record.Verdict != tiers.Blocked || !reflect.DeepEqual(record.state().Ledger, state.Ledger) || !reflect.DeepEqual(record.state().Rulings, state.Rulings) {
		t.Fatalf("read %+v", record)
	}
}
