package app_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func steps(name string, from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&b, "%s_step(%d)\n", name, i)
	}
	return b.String()
}

func TestAFindingKeepsItsIDAndItsOneComment(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	code := steps("a", 0, 10) + "charge() # BUG\n" + steps("b", 0, 10)
	pull := repo.Propose(files{"pay.py": code})
	ids := pull.Open()
	same := func(after, place string) {
		t.Helper()
		pull.Expect(red, place)
		equal(t, "ids after "+after, fmt.Sprint(pull.Open()), fmt.Sprint(ids))
		equal(t, "reviews after "+after, len(pull.Reviews()), 1)
	}

	code = steps("top", 0, 5) + code
	pull.Change(files{"pay.py": code})
	same("a shift", "pay.py:16")

	pull.Did(second(pull.Push(standin.Commit{Changes: []standin.Change{{Path: "billing.py", From: "pay.py", Content: []byte("first()\n" + code)}}})))
	same("a rename with an edit", "billing.py:17")

	repo.Land(files{"other.py": "z()\n"})
	pull.Did(second(repo.Rebase("agent", pull.Snapshot().Branch, "main")))
	same("a rebase", "billing.py:17")

	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name != "findings" {
			return modeltest.Reviewer(call)
		}
		reworded := modeltest.Finding("billing.py", "charge(card) # BUG", "", "")
		reworded["title"] = "Money is taken twice"
		return modeltest.JSON("findings", reworded)
	})
	pull.Did(second(pull.Push(standin.Commit{From: "main", Files: files{"billing.py": "first()\n" + strings.Replace(code, "charge()", "charge(card)", 1)}})))
	pull.Expect(red, "billing.py:17")
	equal(t, "open findings after an edit, a rewording and a force-push", len(pull.Open()), 1)
}

func TestOnlyWhatChangedGoesToTheModel(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{"old.py": steps("old", 0, 100)})
	change := files{"old.py": steps("old", 0, 50) + "mine()\n" + steps("old", 50, 100), "new.py": steps("new", 0, 200), "bug.py": "x() # BUG\n"}
	pull := repo.Propose(change)
	free := func(what string) {
		t.Helper()
		pull.Expect(red)
		equal(t, "model calls for "+what, len(w.Model.Calls()), 0)
	}
	w.Model.Reset()
	// Whatever the model would say now, the verdict stands.
	w.Model.Script(func(modeltest.Call) modeltest.Reply { return modeltest.JSON("findings") })

	pull.Change(nil)
	free("an empty commit")
	repo.Land(files{"old.py": "import os\n" + strings.Replace(steps("old", 0, 100), "old_step(47)", "upstream()", 1)})
	pull.Did(second(repo.Rebase("agent", pull.Snapshot().Branch, "main")))
	free("a rebase over an edit three lines away")
	repo.Land(files{"unrelated.py": "u()\n"})
	pull.Did(second(repo.Merge("agent", pull.Snapshot().Branch, "main")))
	free("a merge from the base")
	first := pull
	merged, err := repo.ReadFile(pull.Head(), "old.py")
	w.Check(err)
	change["old.py"] = string(merged)
	pull = repo.Propose(change)
	free("the same change in a new pull request")
	equal(t, "its id", pull.Open()[0], first.Open()[0])

	w.Model.Script(modeltest.Reviewer)
	first.Change(files{"new.py": steps("new", 0, 100) + "added()\n" + steps("new", 101, 200)})
	prompts := asked(w, "findings")
	equal(t, "finding calls", len(prompts), 1)
	contains(t, prompts[0], "-new_step(100)\n+added()\n")
	lacks(t, prompts[0], "new_step(50)", "old.py", "bug.py", "+new_step")
}

func TestMovingALineBetweenLikeNeighboursIsAChange(t *testing.T) {
	w := start(t)
	pull := w.Repo(files{"a.go": "a {\n}\n\nb {\n}\n\nc\n"}).Propose(files{"a.go": "a {\n}\nguard()\n\nb {\n}\n\nc\n"})
	w.Model.Reset()
	pull.Change(files{"a.go": "a {\n}\n\nb {\n}\nguard()\n\nc\n"})
	equal(t, "finding calls", len(asked(w, "findings")), 1)
}

func TestNewRulesAndTiersRedoOnlyWhatTheyAffect(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "tiers:\n  T2: {paths: [admin]}\n"})
	pull := repo.Propose(files{"web/a.py": "web()\n", "api/a.py": "api()\n", "admin/a.py": "admin() # BUG\n"})
	pull.Expect(green)

	w.Model.Reset()
	repo.Land(files{"api/AGENTS.md": "A new rule.\n"})
	pull.Did(repo.Rerun("agent", pull.Check().ID))
	equal(t, "calls before the next push", len(w.Model.Calls()), 0)
	pull.Change(nil)
	prompts := strings.Join(asked(w, ""), "")
	contains(t, prompts, "A new rule.", "api()")
	lacks(t, prompts, "web()", "admin()")

	w.Model.Reset()
	repo.Land(files{scenario.Policy: "tiers:\n  T0: {paths: [admin]}\nchecks:\n  - {id: no-web, forbid: 'web\\('}\n"})
	pull.Expect(red, "Blocked by 2 findings", "no-web")
	prompts = strings.Join(asked(w, "findings"), "")
	contains(t, prompts, "admin()")
	lacks(t, prompts, "web()", "api()")
}

func TestUnchangedCodeGetsNoNewMinorFinding(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "one()\ntwo()\n"})
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name != "findings" {
			return modeltest.Reviewer(call)
		}
		return modeltest.JSON("findings", modeltest.Finding("a.py", "one()", "minor", ""), modeltest.Finding("a.py", "two()", "", ""), modeltest.Finding("a.py", "three()", "minor", ""))
	})
	pull.Change(files{"a.py": "one()\ntwo()\nthree()\n"})
	pull.Expect(red, "a.py:2", "a.py:3")
	equal(t, "findings", len(pull.Open()), 2)
}

func TestABurstOfPushesPaysForOneReview(t *testing.T) {
	w := start(t, "TIERGATE_SETTLE=2s")
	pull := w.Repo(nil).Propose(files{"a.py": "v0()\n"})
	w.Model.Reset()
	var once sync.Once
	cut := make(chan struct{})
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		once.Do(func() { <-call.Done; close(cut) })
		return modeltest.Reviewer(call)
	})
	w.Check(second(pull.Push(standin.Commit{Files: files{"a.py": "v1()\n"}})))
	w.Eventually("the first push is being reviewed", func() bool { return pull.Check().Status == standin.InProgress })
	w.GitHub.Hold()
	for i := 2; i <= 5; i++ {
		w.Check(second(pull.Push(standin.Commit{Files: files{"a.py": fmt.Sprintf("v%d()\n", i)}})))
	}
	w.GitHub.Resume()
	<-cut
	w.Eventually("the last push passes", func() bool { return pull.Check().Passes() })
	prompts := asked(w, "")
	equal(t, "calls: one cut short and one answered", len(prompts), 2)
	contains(t, prompts[1], "+v5()")
	equal(t, "a check left running", slices.ContainsFunc(pull.Repo.CheckRuns(""), func(r standin.CheckRun) bool { return r.Status != standin.Completed }), false)
}

func TestOnlyAQuotedFixClosesABlocker(t *testing.T) {
	t.Parallel()
	w := scenario.Start(t, scenario.Options{GitHub: standin.Options{Permissions: map[string]string{"contents": "write"}}})
	pull := w.Repo(files{scenario.Policy: "limits: {rounds: 9}\n"}).Propose(files{"a.py": "call() # BUG\n", "b.py": "def call(): pass\n"})
	id, comment := pull.Open()[0], pull.Threads()[0].Comments[0].ID

	for i, answers := range [][]map[string]string{
		{},
		{{"id": id, "reason": "Trust me.", "status": "fixed", "path": "b.py", "quote": "not in the change"}},
		{{"id": id, "reason": "Trust me.", "status": "fixed", "path": "b.py", "quote": "def call(): pass"}},
		{{"id": id, "reason": "a", "status": "fixed", "path": "b.py", "quote": "try3()"}, {"id": id, "reason": "b", "status": "open", "path": "", "quote": ""}},
	} {
		w.Model.Reset()
		w.Model.Script(func(call modeltest.Call) modeltest.Reply {
			if call.Name == "recheck" {
				return modeltest.JSON("answers", answers...)
			}
			return modeltest.Reviewer(call)
		})
		pull.Change(files{"b.py": fmt.Sprintf("def call(): pass\ntry%d()\n", i)})
		pull.Expect(red)
		equal(t, "rechecks", len(asked(w, "recheck")), 1)
	}

	w.Model.Script(modeltest.Reviewer)
	fixed := files{"b.py": "def call(): pass\nguard() # FIX\n"}
	pull.Change(fixed)
	pull.Expect(green)
	equal(t, "resolved", pull.Threads()[0].Resolved, true)

	pull.Change(files{"b.py": "def call(): pass\n"})
	pull.Expect(red, id)
	equal(t, "resolved after the revert", pull.Threads()[0].Resolved, false)
	lacks(t, pull.Threads()[0].Comments[0].Body, "Fixed")

	pull.Did(pull.Resolve(comment))
	pull.Did(pull.DeleteComment("agent", comment))
	pull.Change(nil)
	pull.Expect(red, id)
	equal(t, "threads", len(pull.Threads()), 0)
}

func TestAFixMadeDuringAnOutageIsNotMissed(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "call() # BUG\n"})
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name == "recheck" {
			return modeltest.Reply{Content: "?"}
		}
		return modeltest.Reviewer(call)
	})
	pull.Change(files{"b.py": "guard() # FIX\n"})
	pull.Expect(red)
	w.Model.Script(modeltest.Reviewer)
	pull.Change(files{"c.py": "other()\n"})
	pull.Expect(green)
}

func TestTheChallengeDropsOnlyWhatItRefutes(t *testing.T) {
	w := start(t, "TIERGATE_CHALLENGE_MODEL=second")
	repo := w.Repo(nil)
	pull := repo.Propose(files{"a.py": "x() # BUG BOGUS\ny() # BUG\n"})
	pull.Expect(red, "Blocked by 1 finding", "a.py:2")
	equal(t, "the challenger", w.Model.Calls()[1].Model, "second")

	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name == "challenge" {
			return modeltest.Reply{Content: "They are all wrong."}
		}
		return modeltest.Reviewer(call)
	})
	repo.Propose(files{"b.py": "z() # BUG BOGUS\n"}).Expect(red)
}

func TestTheRoundLimitHandsOverToAnOwner(t *testing.T) {
	w := start(t)
	pull := w.Repo(files{scenario.Policy: "limits: {rounds: 2}\n"}).Propose(files{"a.py": "x() # BUG\n"})
	w.Model.Script(func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Content: "?"} })
	pull.Change(files{"b.py": "failed()\n"})
	pull.Expect(red)

	w.Model.Script(modeltest.Reviewer)
	pull.Change(files{"b.py": "second()\n"})
	pull.Expect(stopped, "out of review rounds", "Round 2", "/tiergate continue", "a.py:1")
	w.Model.Reset()
	pull.Change(files{"b.py": "guard() # FIX\n"})
	pull.Expect(stopped, "out of review rounds")
	contains(t, pull.Say("peer", "/tiergate continue"), "Not done")
	pull.Say("peer", "/tiergate review")
	equal(t, "calls past the limit", len(w.Model.Calls()), 0)

	pull.Say("owner", "/tiergate continue")
	pull.Expect(green)
}

func TestRunningOutOfTokensIsNeverGreen(t *testing.T) {
	w := start(t, "TIERGATE_DAILY_TOKENS=9000", "TIERGATE_PROMPT_PRICE=2", "TIERGATE_COMPLETION_PRICE=10")
	pull := w.Repo(files{scenario.Policy: "limits: {tokens_per_pr: 2400}\n"}).Propose(files{"a.py": "a()\n"})
	pull.Expect(green, "1 model call", "cost 0.00")
	pull.Change(files{"a.py": "b()\n"})
	pull.Expect(green)
	pull.Change(files{"a.py": "c()\n"})
	pull.Expect(stopped, "out of tokens", "tokens_per_pr")
	pull.Say("owner", "/tiergate continue")
	pull.Expect(green)

	other := w.Repo(nil).Propose(files{"a.py": "d()\n"})
	warned := false
	for i := 0; other.Check().Passes(); i++ {
		warned = warned || strings.Contains(other.Body(), "over 80%")
		other.Change(files{"a.py": fmt.Sprintf("e%d()\n", i)})
	}
	other.Expect(stopped, "budget for today", "00:00 UTC")
	equal(t, "warned first", warned, true)
	equal(t, "jobs waiting for the reset", w.Depth().Delayed, 1)
}

func TestAnEmptiedRedisLosesNothing(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "x() # BUG\n", "b.py": "y() # BUG\n"})
	ids := pull.Open()
	pull.Say("owner", "/tiergate waive "+ids[0]+" accepted")
	w.Check(w.Redis.Client.FlushAll(t.Context()).Err())

	w.Model.Reset()
	pull.Did(second(pull.Push(standin.Commit{From: "main", Files: files{"a.py": "x() # BUG\n", "b.py": "y() # BUG\n", "c.py": "new()\n"}})))
	pull.Expect(red, "Blocked by 1 finding", ids[1], "accepted")
	equal(t, "reviews", len(pull.Reviews()), 1)
	equal(t, "comments", len(pull.Comments()), 2)
	lacks(t, strings.Join(asked(w, "findings"), ""), "a.py")
}
