package main

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

func TestEditingThePolicySaysWhatChangesTier(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"web/a.py": "", "web/AGENTS.md": "Be careful.\n", ".github/tiergate.yml": "tiers: {T0: {paths: [web]}}\n"})
	repo.Write(gittest.Files{".github/tiergate.yml": "tiers: {T3: {paths: [web]}}\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, "review", "--checks-only"), 4, "lowers 1 file from T0 to T3: `web/a.py`.", "add `--policy .github/tiergate.yml`")
}

func TestExplainAsksForNoApprovalThatSoloWaives(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"web/a.py": "", "solo.yml": "solo: true\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, "explain", "CODEOWNERS", "web"), 0, "1 owner approval", "\nweb/*\n")
	solo := scenario.Run(t, repo.Dir, nil, "explain", "CODEOWNERS", "--policy", "solo.yml")
	if expect(t, solo, 0, "guarded"); strings.Contains(solo.Stdout, "approval") {
		t.Error(solo.Stdout)
	}
}
