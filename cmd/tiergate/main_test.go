package main

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

func TestMain(m *testing.M) { scenario.Main(m) }

// expect fails the test unless a command ended with code and printed each text.
func expect(t *testing.T, r scenario.Result, code int, texts ...string) {
	t.Helper()
	if r.Code != code {
		t.Fatalf("exit %d, want %d:\n%s%s", r.Code, code, r.Stdout, r.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			t.Fatalf("want %q in:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
}

func TestBadUsageExitsTwo(t *testing.T) {
	t.Parallel()
	expect(t, scenario.Run(t, t.TempDir(), nil, "revew"), 2, `did you mean "review"`)
	expect(t, scenario.Run(t, t.TempDir(), nil, "review", "--format", "xml"), 2, "--format must be one of", "see `tiergate review --help`")
	expect(t, scenario.Run(t, t.TempDir(), nil, "help", "review"), 0, "Usage: tiergate review")
	expect(t, scenario.Run(t, t.TempDir(), nil, "sweep", "--model-calls=-1"), 2, "cannot be negative")
	expect(t, scenario.Run(t, t.TempDir(), []string{"TIERGATE_PROMPT_PRICE=NaN"}, "demo"), 2, "must be numbers")
	expect(t, scenario.Run(t, t.TempDir(), nil, "review"), 2, "not a git repository")
}

func TestWithNoModelOnlyChecksOnlyPasses(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"go.sum": "a\n"})
	repo.Write(gittest.Files{"go.sum": "b\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, "review"), 3, "TIERGATE_MODEL")
	expect(t, scenario.Run(t, repo.Dir, nil, "review", "--checks-only"), 0, "lock file")
}

func TestServeNamesEveryMissingSetting(t *testing.T) {
	t.Parallel()
	expect(t, scenario.Run(t, t.TempDir(), nil, "serve"), 2, "GITHUB_APP_ID", "GITHUB_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET")
}

func TestAnEmptyVariableIsASettingLeftOut(t *testing.T) {
	t.Parallel()
	blanks := strings.Fields("GITHUB_APP_ID= TIERGATE_WORKERS= TIERGATE_ROLE= TIERGATE_LEASE= TIERGATE_LOG_LEVEL= TIERGATE_CONTEXT_TOKENS=")
	with, without := scenario.Run(t, t.TempDir(), blanks, "serve"), scenario.Run(t, t.TempDir(), nil, "serve")
	if expect(t, with, 2, "GITHUB_APP_ID is not set"); with != without {
		t.Errorf("with blanks: %s\nwithout: %s", with.Stderr, without.Stderr)
	}
}
