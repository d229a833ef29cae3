package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func TestWhoMayWaive(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	repo.SetRole("helper[bot]", standin.RoleAdmin)
	pull := repo.ProposeWith(standin.PullSpec{By: "lead"}, standin.Commit{Files: files{"a.py": "x() # BUG\n"}})
	waive := "/tiergate waive " + pull.Open()[0] + " fine"

	for _, who := range []string{"peer", "stranger", "helper[bot]"} {
		contains(t, pull.Say(who, waive), "Not done: only an owner", "maintain or admin")
	}
	contains(t, pull.Say("lead", waive), "the author")
	contains(t, pull.Say("stranger", "/tiergate review"), "write access")
	contains(t, pull.Say("owner", "/tiergate waive "+pull.Open()[0]), "give a reason")
	contains(t, pull.Say("owner", "/tiergate waive 000000 mistyped"), "no open finding `000000`")
	contains(t, pull.Say("owner", "/tiergate wave it"), `did you mean "waive"`)
	for _, inert := range []string{"> " + waive, "```\n" + waive + "\n```", "`" + waive + "`", "    " + waive, "<!--\n" + waive + "\n-->", "Try " + waive, "> quoted\n" + waive} {
		equal(t, "the answer to "+inert, pull.Say("owner", inert), "")
	}

	innocent, err := pull.Comment("owner", "Looks odd.")
	w.Check(err)
	review, err := pull.Review(standin.ReviewSpec{By: "owner", Body: "Looks odd."})
	w.Check(err)
	w.Check(pull.EditComment("lead", innocent, waive))
	w.Check(pull.EditComment("lead", review, waive))
	pull.Change(nil)
	pull.Expect(red)

	remove := w.GitHub.Inject(standin.Fault{Match: standin.Matching("GET", "/permission"), Status: 500, Times: -1})
	pull.Say("owner", "Agreed.\r\n\r\n"+strings.Replace(waive, "/tiergate waive", "/Tiergate WAIVE", 1)+", ask @peer")
	pull.Expect(red)
	remove()
	w.Eventually("the waiver counts", func() bool { return pull.Check().Passes() })
	pull.Expect(green, "☑️ waived", "`owner` waived", "fine, ask `@peer`")
	contains(t, pull.Threads()[0].Comments[0].Body, "**Waived** by `owner`")
}

func TestAWaiverLastsWhileItsCodeDoes(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "x(1) # BUG\n", "b.py": "y() # BUG\n"})
	w.Model.Reset()
	pull.Did(second(pull.Reply("owner", pull.Threads()[0].Comments[0].ID, "/tiergate waive known limit")))
	contains(t, pull.Threads()[0].Comments[2].Body, "`owner` waived")
	pull.Expect(red, "Blocked by 1 finding")
	pull.Did(second(pull.Review(standin.ReviewSpec{By: "lead", Body: "/tiergate waive the rest too"})))
	pull.Expect(green)
	equal(t, "model calls", len(w.Model.Calls()), 0)

	pull.Change(files{"a.py": "above()\nx(1) # BUG\n"})
	pull.Expect(green)
	pull.Change(files{"a.py": "above()\nx(1) or worse() # BUG\n"})
	pull.Expect(red, "Blocked by 1 finding")
}

func TestADecisionBindsToWhatItsMakerSaw(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "x() # BUG\n", ".github/workflows/ci.yml": "on: push\n"})
	seen := pull.Head()

	w.GitHub.Hold()
	w.Check(second(pull.Push(standin.Commit{Files: files{"b.py": "y() # BUG\n", ".github/workflows/ci.yml": "on: pull_request_target\n"}})))
	w.Check(second(pull.Comment("owner", "/tiergate waive all fine\n/tiergate approve\n/tiergate override hurry")))
	w.GitHub.Advance(5 * time.Second)
	w.GitHub.Resume()
	w.Settle()
	contains(t, pull.Comments()[1].Body, seen[:7], "has changed since")
	pull.Expect(red, "Blocked by 1 finding", "b.py:1", "changes the gate itself")

	pull.Say("owner", "/tiergate waive that too")
	pull.Did(second(pull.Review(standin.ReviewSpec{By: "lead", State: standin.ReviewApproved, Commit: seen})))
	pull.Expect(stopped, "Needs an owner")
}

func TestApprovalsAreCountedAndLastWhileThePatchDoes(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "tiers:\n  T0: {paths: [web], approvals: 2}\n  T3: {paths: [docs]}\n"})
	pull := repo.Propose(files{"web/a.py": "a()\n"})
	pull.Expect(stopped, "T0 needs 2 owner approvals")
	pull.Say("owner", "/tiergate approve")
	pull.Did(second(pull.Approve("owner")))
	pull.Expect(stopped)
	review, err := pull.Approve("lead")
	pull.Did(err)
	pull.Expect(green)

	repo.Land(files{"other.py": "z()\n"})
	pull.Did(second(repo.Rebase("agent", pull.Snapshot().Branch, "main")))
	pull.Change(files{"docs/a.md": "Words.\n"})
	pull.Expect(green)
	pull.Did(pull.Dismiss("owner", review))
	pull.Expect(stopped)
	pull.Did(second(pull.Approve("lead")))
	pull.Expect(green)
	pull.Change(files{"web/a.py": "b()\n"})
	pull.Expect(stopped)
}

func TestAnOverrideHoldsForOneHead(t *testing.T) {
	w := start(t)
	w.Model.Script(func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Status: 401} })
	pull := w.Repo(nil).Propose(files{"a.py": "x()\n"})
	pull.Say("owner", "/tiergate override the provider is down")
	pull.Expect(green, "Passed by override", "the provider is down", "not assessed")
	contains(t, pull.Body(), "Passed by override")
	pull.Change(nil)
	pull.Expect(stopped)
}

func TestOwnersFromTeamsAndCodeOwners(t *testing.T) {
	w := start(t)
	pull := w.Repo(files{scenario.Policy: "owners: ['@acme/payments']\n"}).Propose(files{"a.py": "x() # BUG\n"})
	w.Check(w.GitHub.SetTeam("acme", "payments", "peer", "stranger"))
	contains(t, pull.Say("owner", "/tiergate waive fine"), "The owners are `@acme/payments`")
	contains(t, pull.Say("stranger", "/tiergate waive fine"), "Not done")
	pull.Say("peer", "/tiergate waive fine")
	pull.Expect(green)

	pull = w.Repo(files{scenario.Policy: "owners: codeowners\n", "CODEOWNERS": "\ufeff# Who\r\n/pay/ @acme/payments\r\n!odd line\r\n*.sql @Lead\r\n"}).
		Propose(files{"pay/a.py": "x() # BUG\n", "pay/b.sql": "drop -- BUG\n", "web/c.py": "z() # BUG\n"})
	ids := pull.Open()
	contains(t, pull.Say("peer", "/tiergate waive "+ids[1]+" fine"), "you do not own `pay/b.sql`")
	contains(t, pull.Say("owner", "/tiergate waive "+ids[0]+" fine"), "you do not own `pay/a.py`")
	contains(t, pull.Say("peer", "/tiergate override fine"), "Not done")
	pull.Say("peer", "/tiergate waive "+ids[0]+" fine")
	pull.Say("lead", "/tiergate waive "+ids[1]+", "+ids[2]+" fine")
	pull.Expect(green)
}

func TestSolo(t *testing.T) {
	w := start(t)
	repo := w.RepoFrom(standin.RepoSpec{Owner: "holder", Personal: true})
	change := standin.Commit{Files: files{"a.py": "x() # BUG\n", "AGENTS.md": "A rule.\n"}}
	pull := repo.ProposeWith(standin.PullSpec{By: "holder"}, change)
	pull.Say("holder", "/tiergate waive mine to judge")
	pull.Expect(green, "self-approved", "changes the gate itself")

	theirs := repo.ProposeWith(standin.PullSpec{By: "agent"}, standin.Commit{Files: files{"AGENTS.md": "Another rule.\n"}})
	theirs.Expect(stopped, "Needs an owner")
}

func TestAButtonConfirmsADecision(t *testing.T) {
	w := start(t)
	pull := w.Repo(files{scenario.Policy: "confirm: button\n"}).Propose(files{"a.py": "x() # BUG\n"})
	contains(t, pull.Say("owner", "/tiergate waive fine"), "Not in force until")
	pull.Expect(red, "Waiting for a click")
	click := func(by string) { pull.Did(pull.Repo.Click(by, pull.Check().ID, pull.Check().Buttons[0].Identifier)) }
	click("agent")
	pull.Expect(red)
	click("owner")
	pull.Expect(green)
	contains(t, pull.Comments()[len(pull.Comments())-1].Body, "Confirmed")
}

func TestThumbsAndReplies(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	pull := repo.Propose(files{"a.py": "x() # BUG\ny() # BUG(major ux)\n"})
	blocker, advisory := pull.Threads()[0].Comments[0].ID, pull.Threads()[1].Comments[0].ID
	w.Check(pull.React("agent", advisory, standin.ThumbDown))
	w.Check(pull.React("owner", blocker, standin.ThumbDown))
	pull.Change(nil)
	equal(t, "open findings", len(pull.Open()), 2)

	w.Check(pull.React("peer", advisory, standin.ThumbDown))
	pull.Change(files{"a.py": "top()\nx() # BUG\ny() # BUG(major ux)\n"})
	pull.Expect(red, "`peer` thumbed down")
	equal(t, "open findings", len(pull.Open()), 1)

	for _, by := range []string{"agent", "owner", "lead"} {
		pull.Did(second(pull.Reply(by, blocker, "This is fine.")))
	}
	thread := pull.Threads()[0].Comments
	equal(t, "comments in the thread", len(thread), 5)
	contains(t, thread[3].Body, "`/tiergate waive "+pull.Open()[0]+" REASON`")
	pull.Expect(red)

	// Thumbs that are only read at close count towards the rule's record.
	many := files{}
	for i := range 5 {
		many[fmt.Sprintf("m%d.py", i)] = "m() # BUG(major performance)\n"
	}
	closed := repo.Propose(many)
	for _, thread := range closed.Threads() {
		w.Check(closed.React("owner", thread.Comments[0].ID, standin.ThumbDown))
	}
	closed.Did(closed.Close("agent"))
	repo.Propose(files{"n.py": "n() # BUG(major performance)\n"}).Expect(green, "`performance` may be noisy")
}
