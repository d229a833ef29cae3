//go:build unix

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func TestTheContractHoldsOnTheCommandLine(t *testing.T) {
	t.Parallel()
	const list = `[{"id": "F1", "description": "Users are notified", "status": "failing", "verification_steps": ["Verify: ` + "`sh notify/send.sh`" + ` Expect: 1 sent"]}]`
	passing := strings.Replace(list, "failing", "passing", 1)
	repo := gittest.New(t)
	run := func(args ...string) scenario.Result { return scenario.Run(t, repo.Dir, nil, args...) }
	repo.Commit(gittest.Files{
		scenario.Policy: "evidence: [{check: verify, verifies: true}]", "feature_list.json": list, "init.sh": "echo starting",
		"docs/plan/active/notify.md": "---\nscope: [notify/**]\n---\n",
	})

	repo.Write(gittest.Files{"feature_list.json": passing, "notify/send.sh": "echo 0 sent; echo PASS"})
	expect(t, run("verify"), 1, "PASS    environment", "FAIL    feature F1", `does not contain "1 sent"`, "| 0 sent\n        | PASS", "1 passed, 1 failed")
	expect(t, run("review", "--checks-only"), 4, "claim F1", "Pending")

	repo.Write(gittest.Files{"feature_list.json": strings.Replace(passing, "1 sent", "0 sent", 1)})
	expect(t, run("review", "--checks-only"), 1, "contract/feature-edited")

	repo.Write(gittest.Files{"feature_list.json": passing, "notify/send.sh": "echo 1 sent"})
	worked := run("verify", "--format", "json")
	var outcome struct {
		Version, Passed int
		OK              bool
	}
	if err := json.Unmarshal([]byte(worked.Stdout), &outcome); err != nil || worked.Code != 0 || !outcome.OK || outcome.Passed != 2 || outcome.Version != 1 {
		t.Fatalf("%v: %+v", err, worked)
	}

	repo.Write(gittest.Files{"docs/progress/active/notify.md": "## Next step\n- Retry", "billing/pay.sh": "true"})
	expect(t, run("review", "--checks-only"), 4, "Needs an owner", "billing/pay.sh")
}

func TestARepositoryWithNoContractIsLeftAlone(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"features.json": `{"dark_mode": false}`, "TODO.md": "- [ ] Ship"})
	repo.Write(gittest.Files{"features.json": `{"dark_mode": true}`, "TODO.md": "- [x] Ship", "pay.py": "pay()"})
	expect(t, scenario.Run(t, repo.Dir, nil, "review", "--checks-only"), 0, "Passed")
	expect(t, scenario.Run(t, repo.Dir, nil, "verify"), 0, "Nothing to verify")
	expect(t, scenario.Run(t, repo.Dir, nil, "status"), 0, "No plans, todos", "No review of this branch")
	expect(t, scenario.Run(t, repo.Dir, nil, "status", "--base", "mian"), 2, `"mian" is not a commit`)
}

func TestVerifyInCITakesNoChancesAndNoPolicyFromTheChange(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{scenario.Policy: "contract: {environment: [echo trusted]}"})
	repo.Git("switch", "--quiet", "--create", "work")
	repo.Commit(gittest.Files{scenario.Policy: "contract: {environment: [echo own]}", "docs/todo/active/a.md": "- [x] Slow\n  Verify: `sleep 60`\n  Expect: done\n"})
	expect(t, scenario.Run(t, repo.Dir, []string{"CI=true"}, "verify", "--base", "work", "--timeout", "1s"), 1, "echo trusted", "timed out after 1s")

	repo.Write(gittest.Files{"docs/todo/active/a.md": "- [x] Fails\n  Verify: `false`\n  Expect: done\n- [x] Looks right\n"})
	repo.Git("branch", "--delete", "--force", "main")
	expect(t, scenario.Run(t, repo.Dir, []string{"CI=false"}, "verify"), 2, "no default branch")
	expect(t, scenario.Run(t, repo.Dir, []string{"CI=true"}, "verify"), 1, "Verifying everything", "echo own", "FAIL    todo", "PERSON  todo", "/tiergate verified")
}

func TestStatusHandsOverWhatTheLastReviewLeftOpen(t *testing.T) {
	t.Parallel()
	env := []string{"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + modeltest.Start(t, modeltest.Reviewer).URL, "TIERGATE_CACHE_DIR=" + t.TempDir()}
	repo := gittest.New(t)
	repo.Commit(gittest.Files{
		"docs/todo/active/a.md": "- [x] Queue\n- [ ] Send\n", "claude-progress.md": "## Known issues\n- SMTP is slow\n",
		"features.json": `[{"description": "Login works", "passes": false, "steps": ["Log in"]}]`,
	})
	repo.Write(gittest.Files{"pay.py": "charge() # BUG\n"})
	expect(t, scenario.Run(t, repo.Dir, env, "review"), 1)
	expect(t, scenario.Run(t, repo.Dir, env, "status"), 0, "Done\n  - Queue", "In progress\n  - Send", "SMTP is slow", "Failing features (1 of 1)", "Open findings\n  - major: Faulty charge", "pay.py:1", "Next step: Send")
	expect(t, scenario.Run(t, repo.Dir, env, "status", "--format", "json"), 0, `"review": "current"`)
	repo.Write(gittest.Files{"pay.py": "charge()\n"})
	expect(t, scenario.Run(t, repo.Dir, env, "status"), 0, "Files have changed since the last review")
}
