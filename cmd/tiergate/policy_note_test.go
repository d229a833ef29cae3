package main

import (
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

func TestEditingThePolicySaysWhatChangesTier(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"web/a.py": "", "web/AGENTS.md": "Be careful.\n", ".github/tiergate.yml": "tiers: {T0: {paths: [web]}}\n"})
	repo.Write(gittest.Files{".github/tiergate.yml": "tiers: {T3: {paths: [web]}}\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, "review", "--checks-only"), 4, "lowers 1 file from T0 to T3: `web/a.py`.")
}
