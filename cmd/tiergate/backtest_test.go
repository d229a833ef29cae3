package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/tiers"
)

func TestBacktestReplaysHistoryUnderADraft(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.py": "x = 1\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, "backtest"), 2, "no change after its first commit")
	repo.Commit(gittest.Files{"scripts/s.py": "eval(text)\n"})
	repo.Git("switch", "--create", "work")
	repo.Commit(gittest.Files{"b.py": "eval(one)\n"})
	repo.Commit(gittest.Files{"c.py": "eval(two)\n"})
	repo.Git("switch", "main")
	repo.Git("merge", "--no-ff", "work", "-m", "Merge pull request #7 from team/work\n\n<b>Parse\x1b[2J")
	repo.Commit(gittest.Files{"CODEOWNERS": "* @owner\n"})
	repo.Commit(gittest.Files{"a.py": "x = 2\n"})
	repo.Write(gittest.Files{"AGENTS.md": "Name things well.\n", ".github/tiergate.yml": noEvalPolicy + "tiers: {T3: {paths: [scripts], review: none}}\nevidence: [{check: e2e}]\n"})

	server := modeltest.Start(t, modeltest.Reviewer)
	env, page := []string{"TIERGATE_MODEL=m", "OPENAI_BASE_URL=" + server.URL}, filepath.Join(t.TempDir(), "report.html")
	var b tiers.Backtest
	if r := scenario.Run(t, repo.Dir, env, "backtest", "--format", "json", "--html", page); json.Unmarshal([]byte(r.Stdout), &b) != nil || r.Code != 0 {
		t.Fatalf("%+v", r)
	}
	var verdicts []tiers.Verdict
	for _, c := range b.Changes {
		verdicts = append(verdicts, c.Verdict)
	}
	if !slices.Equal(verdicts, []tiers.Verdict{tiers.Passed, tiers.NeedsOwner, tiers.Blocked, tiers.Passed}) ||
		!slices.Equal(b.Checks, []tiers.Noise{{Rule: "no-eval", Findings: 3, Changes: 2, Blocked: 1}}) || len(server.Calls()) > 0 {
		t.Fatalf("verdicts %v, checks %v, %d model calls", verdicts, b.Checks, len(server.Calls()))
	}
	if script := b.Changes[3]; script.Tokens != 0 || script.TokensAtT0 == 0 || b.TokensAtT0-b.Tokens != script.TokensAtT0 {
		t.Errorf("the whole saving is the unreviewed script's: %+v", b)
	}
	if html, _ := os.ReadFile(page); !strings.Contains(string(html), "&lt;b&gt;Parse") {
		t.Errorf("the title is missing or live in:\n%s", html)
	}
	expect(t, scenario.Run(t, repo.Dir, nil, "backtest"), 0, "Blocked: 1 of 4", "<b>Parse<U+001B>[2J (#7)", "tiering saves")

	expect(t, scenario.Run(t, repo.Dir, env, "backtest", "-n", "1", "--with-model"), 0, "With the model")
	sent := server.Calls()[0]
	if got := model.EstimateTokens(sent.System) + model.EstimateTokens(sent.User); got != b.Changes[0].Tokens || !strings.Contains(sent.System, "Name things well") {
		t.Errorf("estimated %d tokens, but sent %d:\n%s", b.Changes[0].Tokens, got, sent.System)
	}
	repo.Commit(gittest.Files{"a.py": "x = 3 # BUG\n"})
	expect(t, scenario.Run(t, repo.Dir, env, "backtest", "-n", "1", "--with-model"), 0, "Blocked: 1 of 1")
	expect(t, scenario.Run(t, repo.Dir, nil, "backtest", "--with-model"), 2, "needs TIERGATE_MODEL")
}
