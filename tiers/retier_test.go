package tiers_test

import (
	"slices"
	"testing"

	"github.com/tiergate/tiergate/tiers"
)

func TestPolicyNotesPutWhatGetsLaxerFirst(t *testing.T) {
	t.Parallel()
	after, err := tiers.ParsePolicy("p", []string{"tiers: {T2: {paths: [admin, .github]}}", "exclude: [gen, '!go.sum']"})
	if err != nil {
		t.Fatal(err)
	}
	paths := []string{".github/workflows/ci.yml", "admin/a.go", "admin/b.go", "gen/x.go", "go.sum", "scripts/seed.sh", "web/a.go"}
	want := []string{
		"The new policy keeps 1 file from the model: `gen/x.go`.",
		"The new policy lowers 2 files from T0 to T2: `admin/a.go`, `admin/b.go`.",
		"The new policy raises 1 file from T3 to T0: `scripts/seed.sh`.",
		"The new policy stops excluding 1 file: `go.sum`.",
	}
	if got := tiers.PolicyNotes(tiers.DefaultPolicy(), after, paths); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := tiers.PolicyNotes(after, after, paths); !slices.Equal(got, []string{"No file changes tier under the new policy."}) {
		t.Errorf("got %q", got)
	}
}
