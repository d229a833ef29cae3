package checks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

type files = gittest.Files

const gone = gittest.Gone

// Assembled here, so that no scanner finds one in this file.
var (
	token   = "ghp" + "_" + "R8k2mQ7xW4nB9vL3" + "cT6yH1jF5dS0aZ8eU2pG"
	generic = "q7Zr2" + "Lm9Xw4" + "Kt8Bv3Nd6"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(policy string) *tiers.Policy {
	return must(tiers.ParsePolicy("tiergate.yml", strings.Split(policy, "\n")))
}

func input(t testing.TB, policy string, before, after files) checks.Input {
	repo := gittest.New(t)
	base, head := repo.Commit(before), repo.Commit(after)
	local := repo.Open()
	return checks.Input{
		Policy: parse(policy), Change: must(local.Diff(t.Context(), base, head)), Trusted: must(local.Tree(t.Context(), base)),
		Head: func(ctx context.Context) (*git.Tree, error) { return local.Tree(ctx, head) },
	}
}

func review(t testing.TB, policy string, before, after files) checks.Result {
	return must(checks.Run(t.Context(), input(t, policy, before, after)))
}

func places(findings []tiers.Finding) (list []string) {
	for _, f := range findings {
		list = append(list, fmt.Sprintf("%s:%d", f.Path, f.Line))
	}
	return list
}

func expect(t testing.TB, findings []tiers.Finding, want ...string) {
	t.Helper()
	if got := places(findings); !slices.Equal(got, want) {
		t.Fatalf("findings at %q, want %q", got, want)
	}
}

func expectStop(t testing.TB, stops []tiers.Stop, words string) {
	t.Helper()
	if len(stops) != 1 || stops[0].Reason != tiers.CheckFailed || stops[0].Remedy == "" || !strings.Contains(stops[0].Detail, words) {
		t.Fatalf("stops = %+v, want one about %q", stops, words)
	}
}

func expectNoLeak(t testing.TB, findings []tiers.Finding, secret string) {
	t.Helper()
	if text := string(must(json.Marshal(findings))); strings.Contains(text, secret[:12]) {
		t.Fatalf("a secret shows in %s", text)
	}
}

// expectMarked adds some files, and expects a finding on just the lines that hold "BAD".
func expectMarked(t *testing.T, policy string, before, added files) {
	t.Helper()
	var want []string
	for path, text := range added {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "BAD") {
				want = append(want, fmt.Sprintf("%s:%d", path, i+1))
			}
		}
	}
	result := review(t, policy, before, added)
	got := places(result.Findings)
	for _, at := range want {
		if !slices.Contains(got, at) {
			t.Errorf("nothing found at %s", at)
		}
	}
	for _, at := range got {
		if !slices.Contains(want, at) {
			t.Errorf("false finding at %s", at)
		}
	}
	if len(result.Stops) > 0 {
		t.Errorf("stops = %+v", result.Stops)
	}
}

// story is a change and where it introduces violations.
type story struct {
	name          string
	before, after files
	want          []string
}

func tell(t *testing.T, policy string, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) { expect(t, review(t, policy, s.before, s.after).Findings, s.want...) })
	}
}

func at(places ...string) []string { return places }

// ticks lets a raw string hold backticks, written as ´.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }
