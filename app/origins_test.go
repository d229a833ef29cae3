package app_test

import (
	"testing"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

func TestDraftsGetMachineChecksUntilReadyOrAsked(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "checks:\n  - {id: no-eval, forbid: 'eval\\('}\n"})
	pull := repo.ProposeWith(standin.PullSpec{Draft: true}, standin.Commit{Files: files{"a.py": "eval(x)\n"}})
	pull.Expect(red, "no-eval")
	pull.Change(files{"a.py": "parse(x)\n"})
	pull.Expect(stopped, "still a draft", "1 unread")
	equal(t, "model calls", len(w.Model.Calls()), 0)

	pull.Say("agent", "/tiergate review")
	pull.Expect(green)
	pull.Change(files{"a.py": "parse(y)\n"})
	pull.Expect(stopped)
	pull.Did(pull.Ready("agent"))
	pull.Expect(green)
	pull.Did(pull.ConvertToDraft("agent"))
	pull.Expect(stopped)
}

func TestOutsidersReachTheModelOnceSomeoneAsks(t *testing.T) {
	w := start(t)
	repo := w.RepoFrom(standin.RepoSpec{Public: true})
	fork := repo.Fork("stranger")
	pull := repo.ProposeWith(standin.PullSpec{By: "stranger", Fork: fork}, standin.Commit{Files: files{"a.py": "x()\n"}})
	pull.Expect(stopped, "from outside")
	pull.Say("stranger", "/tiergate review")
	equal(t, "model calls", len(w.Model.Calls()), 0)

	w.Check(fork.DeleteFork())
	pull.Say("peer", "/tiergate review")
	pull.Expect(green)
	before := pull.Check().ID
	pull.Did(repo.Rerun("peer", before))
	equal(t, "a fork's check can be re-run", pull.Check().ID > before, true)

	repo.ProposeWith(standin.PullSpec{By: "peer", Fork: repo.Fork("peer")}, standin.Commit{Files: files{"b.py": "y()\n"}}).Expect(green)
	repo.ProposeWith(standin.PullSpec{By: "coder[bot]"}, standin.Commit{Files: files{"c.py": "z() # BUG\n"}}).Expect(red)
}

func TestATrustedBotsVersionBumpNeedsNobody(t *testing.T) {
	w := start(t)
	const workflow, bot = ".github/workflows/ci.yml", "dependabot[bot]"
	repo := w.Repo(files{
		scenario.Policy: "trusted_bots: [dependabot]\n", workflow: "steps:\n  - uses: actions/checkout@v4\n  - run: sleep 1.5\n",
		"package.json": `{"dependencies": {"left": "^1.2.3"}}` + "\n", "package-lock.json": "1\n",
	})
	propose := func(by string, change files) scenario.Pull {
		return repo.ProposeWith(standin.PullSpec{By: by}, standin.Commit{Files: change, Verified: true})
	}
	bump := files{workflow: "steps:\n  - uses: actions/checkout@v5\n  - run: sleep 1.5\n", "package.json": `{"dependencies": {"left": "^1.3.0"}}` + "\n", "package-lock.json": "2\n"}
	pull := propose(bot, bump)
	pull.Expect(green, "version bump")
	equal(t, "model calls", len(w.Model.Calls()), 0)

	pull.Did(second(pull.Push(standin.Commit{By: "agent", Author: bot, Files: files{workflow: "steps:\n  - uses: actions/checkout@v6\n  - run: sleep 1.5\n"}})))
	pull.Expect(stopped, "Needs an owner")
	propose("renovate[bot]", bump).Expect(stopped)
	propose(bot, files{workflow: "steps:\n  - uses: other/checkout@v5\n  - run: sleep 1.5\n"}).Expect(stopped)
	propose(bot, files{workflow: "steps:\n  - uses: actions/checkout@v4\n  - run: sleep 9.5\n"}).Expect(stopped)
}

func TestOfTwoPullRequestsOnOneCommitTheStricterShows(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "gated_branches: [main, release]\n"})
	w.Check(second(repo.Commit(standin.Commit{By: "owner", Branch: "release", Files: files{"bad.py": "x() # BUG\n"}})))
	clean := repo.ProposeWith(standin.PullSpec{Base: "release"}, standin.Commit{Files: files{"good.py": "y()\n"}})
	clean.Expect(green)
	open := func() scenario.Pull {
		pull, err := repo.Open(standin.PullSpec{By: "agent", Branch: clean.Snapshot().Branch})
		clean.Did(err)
		return scenario.Pull{Pull: pull, Repo: repo}
	}

	faulty := open()
	clean.Expect(red)
	clean.Did(clean.EditBody("agent", "Again."))
	clean.Did(repo.RerunSuite("agent", clean.Head()))
	clean.Expect(red)
	w.GitHub.ResetRequests()
	clean.Did(clean.EditBody("agent", clean.Body()+" "))
	faulty.Did(faulty.EditBody("agent", faulty.Body()+" "))
	equal(t, "writes", len(w.GitHub.Writes()), 0)

	faulty.Did(faulty.Close("agent"))
	clean.Expect(green)
	faulty.Did(faulty.Reopen("agent"))
	clean.Expect(red)
	faulty.Say("owner", "/tiergate waive it is released already")
	clean.Expect(green)
}

func TestAStaleGreenIsWithdrawnBeforeAnythingCanFail(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "gated_branches: [main, release]\n"})
	w.Check(second(repo.Commit(standin.Commit{By: "owner", Branch: "release", Files: files{"bad.py": "x() # BUG\n"}})))
	pull := repo.ProposeWith(standin.PullSpec{Base: "release"}, standin.Commit{Files: files{"good.py": "y()\n"}})
	pull.Expect(green)

	remove := breakGit(w)
	pull.Did(pull.Retarget("agent", "main"))
	pull.Expect(running)
	remove()
	w.Eventually("the new base is reviewed", func() bool { return pull.Check().Conclusion == red })
}

func TestAWebhookMayArriveBeforeItsCommitIsVisible(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "x()\n"})
	pull.Lag(3)
	pull.Change(files{"a.py": "x() # BUG\n"})
	w.Eventually("the push is reviewed", func() bool { return pull.Check().Conclusion == red })

	w.GitHub.Hold()
	head, err := pull.Push(standin.Commit{Files: files{"a.py": "x() # FIX\n"}})
	w.Check(err)
	pull.Repo.LagCommit(head, 3)
	w.GitHub.Resume()
	w.Eventually("the fix is reviewed", func() bool { return pull.Check().Passes() })
}

func TestAThreeDeepStackKeepsItsDecisions(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	bottom := repo.ProposeWith(standin.PullSpec{Branch: "bottom"}, standin.Commit{Files: files{"one.py": "one()\n"}})
	middle := repo.ProposeWith(standin.PullSpec{Branch: "middle", Base: "bottom"}, standin.Commit{Files: files{"two.py": "two()\n", "AGENTS.md": "A rule.\n"}})
	top := repo.ProposeWith(standin.PullSpec{Branch: "top", Base: "middle"}, standin.Commit{Files: files{"three.py": "three() # BUG(critical)\n"}})
	top.Say("owner", "/tiergate waive accepted at the top")
	top.Say("owner", "/tiergate tier T1 a preview")
	middle.Did(second(middle.Approve("lead")))

	w.Model.Reset()
	top.Did(second(top.SquashMerge("agent")))
	middle.Did(second(middle.SquashMerge("agent")))
	bottom.Expect(green, "accepted at the top", "`lead` approved", "4 reviewed", "| `three.py` | T1 |")
	equal(t, "finding calls", len(asked(w, "findings")), 0)
	equal(t, "reviews on the parents", len(bottom.Reviews())+len(middle.Threads()), 0)

	w.Check(w.Redis.Client.FlushAll(t.Context()).Err())
	bottom.Change(nil)
	bottom.Expect(green)
	bottom.Change(files{"AGENTS.md": "Another rule.\n"})
	bottom.Expect(stopped)
}

func TestAStackMergedFromTheBottomIsNotReviewedAgain(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	var stack []scenario.Pull
	for i, name := range []string{"bottom", "middle", "top"} {
		spec := standin.PullSpec{Branch: name}
		if i > 0 {
			spec.Base = stack[i-1].Snapshot().Branch
		}
		stack = append(stack, repo.ProposeWith(spec, standin.Commit{Files: files{name + ".py": name + "()\n"}}))
	}
	w.Model.Reset()
	upstream := repo.Tip("main")
	for _, pull := range stack {
		branch, was := pull.Snapshot().Branch, pull.Head()
		pull.Did(second(repo.RebaseOnto("agent", branch, "main", upstream)))
		pull.Expect(green, "1 file: 1 reviewed")
		pull.Did(second(pull.SquashMerge("owner")))
		pull.Did(repo.DeleteBranch("owner", branch))
		upstream = was
	}
	equal(t, "model calls", len(w.Model.Calls()), 0)
}

func TestAMergeGroupRestsOnItsPullRequests(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "checks:\n  - {id: no-eval, forbid: 'eval\\('}\n", "a.js": "/*\n" + steps("a", 0, 20) + "*/\n"})
	waived := repo.Propose(files{"b.js": "eval(x)\n", "AGENTS.md": "A rule.\n"})
	waived.Say("owner", "/tiergate waive sandboxed\n/tiergate approve")
	// Each of these is harmless alone: one writes inside a comment, and the other ends the comment early.
	inside := repo.Propose(files{"a.js": "/*\n" + steps("a", 0, 15) + "eval(y)\n" + steps("a", 15, 20) + "*/\n"})
	opener := repo.Propose(files{"a.js": "/* */\n" + steps("a", 0, 20) + "*/\n"})
	blocked := repo.Propose(files{"c.js": "z() // BUG\n"})
	behind := repo.Propose(files{"d.js": "d()\n"})
	opener.Expect(green)

	w.Model.Reset()
	check := func(pulls ...scenario.Pull) (runs []standin.CheckRun) {
		var first standin.MergeGroup
		for i, pull := range pulls {
			groups, err := repo.Enqueue("owner", pull.Pull)
			pull.Did(err)
			if runs = append(runs, repo.Gate(app.GateName, groups[0].HeadSHA)); i == 0 {
				first = groups[0]
			}
		}
		waived.Did(repo.DestroyGroup("owner", first))
		return runs
	}
	runs := check(waived, inside, opener)
	equal(t, "the waived one", runs[0].Conclusion, green)
	equal(t, "the one behind it", runs[1].Conclusion, green)
	equal(t, "the sum", runs[2].Conclusion, red)
	contains(t, runs[2].Summary, "a.js:17")

	runs = check(blocked, behind)
	equal(t, "a group with a blocked member", runs[1].Conclusion, red)
	contains(t, runs[1].Summary, "is `blocked`")
	equal(t, "model calls", len(w.Model.Calls()), 0)
}
