package app_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

const override = "/tiergate override it is urgent"

// givenUp opens a pull request while a fault is armed, and waits until its review is given up on.
func givenUp(w *scenario.World, repo scenario.Repo, spec standin.PullSpec) scenario.Pull {
	w.T.Helper()
	pull := repo.ProposeWith(spec, standin.Commit{Files: files{"a.py": "x() # BUG\n"}})
	park(w)
	pull.Expect(stopped, "could not finish", "/tiergate override")
	return pull
}

func breaking(path string) func(*scenario.World) func() {
	return func(w *scenario.World) func() {
		return w.GitHub.Inject(standin.Fault{Match: standin.Matching(http.MethodGet, path), Status: http.StatusServiceUnavailable, Times: -1})
	}
}

func TestAnOwnerCanOverrideAReviewThatFails(t *testing.T) {
	for stage, fail := range map[string]func(*scenario.World) func(){"git": breakGit, "compare": breaking("/compare/"), "evidence": breaking("/statuses")} {
		t.Run(stage, func(t *testing.T) {
			w := start(t)
			cure := fail(w)
			repo := w.Repo(files{scenario.Policy: "owners: ['@peer', '@agent']\nevidence: [{check: unit, paths: [web]}]\n"})
			pull := givenUp(w, repo, standin.PullSpec{})

			contains(t, pull.Say("owner", override), "only an owner", "`@peer`")
			contains(t, pull.Say("agent", override), "the author")
			contains(t, pull.Say("peer", "/tiergate override"), "give a reason")
			pull.Expect(stopped)
			contains(t, pull.Say("peer", override), "`peer` overrode the gate")
			pull.Expect(green, "Passed by override", "it is urgent", "not assessed")
			contains(t, pull.Body(), "Passed by override")
			equal(t, "jobs", w.Depth(), queue.Depth{})

			w.GitHub.ResetRequests()
			pull.Did(pull.EditBody("agent", pull.Body()+" "))
			equal(t, "writes of a repeat", len(w.GitHub.Writes()), 0)
			w.Check(w.Redis.Client.FlushAll(t.Context()).Err())
			contains(t, pull.Say("peer", "/tiergate approve"), "was not reviewed")
			pull.Expect(green)

			cure()
			pull.Change(nil)
			pull.Expect(red)
		})
	}
}

func TestAnOverrideOfAFailureCoversOnlyWhatWasShown(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: "gated_branches: [main, release]\n"})
	w.Check(repo.SetBranch("owner", "release", repo.Tip("main")))
	breaking("/compare/")(w)
	pull := givenUp(w, repo, standin.PullSpec{Base: "release"})
	pull.Say("owner", override)
	pull.Expect(green)
	pull.Did(pull.Retarget("agent", "main"))
	pull.Expect(running)
	park(w)
	pull.Expect(stopped)

	// The agent pushes just before the owner, who is still looking at the head before, comments.
	w.GitHub.Hold()
	w.Check(second(pull.Push(standin.Commit{Files: files{"b.py": "y()\n"}})))
	w.Check(second(pull.Comment("owner", override)))
	w.GitHub.Advance(5 * time.Second)
	w.GitHub.Resume()
	w.Settle()
	park(w)
	pull.Did(repo.Rerun("agent", pull.Check().ID))
	pull.Expect(stopped)
}

func TestAnOverrideOfAFailureFollowsThePolicy(t *testing.T) {
	for name, test := range map[string]struct {
		own, inherited   files
		refused, allowed string
	}{
		"built in":   {refused: "peer", allowed: "lead"},
		"inherited":  {inherited: files{scenario.Policy: "owners: ['@peer']\n"}, refused: "owner", allowed: "peer"},
		"codeowners": {own: files{scenario.Policy: "owners: codeowners\n", "CODEOWNERS": "b.py @peer\n"}, refused: "peer", allowed: "lead"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			defaults(w, test.inherited)
			breakGit(w)
			pull := givenUp(w, w.Repo(test.own), standin.PullSpec{})
			contains(t, pull.Say(test.refused, override), "only an owner")
			pull.Expect(stopped)
			pull.Say(test.allowed, override)
			pull.Expect(green)
		})
	}
}

func TestAnOverrideOfAFailureNeedsThePolicyAndItsClick(t *testing.T) {
	w := start(t)
	breakGit(w)
	pull := givenUp(w, w.Repo(files{scenario.Policy: "confirm: button\n"}), standin.PullSpec{})
	for _, status := range []int{http.StatusForbidden, http.StatusBadGateway} {
		mend := w.GitHub.Inject(standin.Fault{Match: standin.Matching(http.MethodGet, "/contents/"), Status: status, Times: -1})
		contains(t, pull.Say("owner", override), "cannot tell who is an owner")
		pull.Expect(stopped)
		mend()
	}
	contains(t, pull.Say("owner", override), "Not in force until")
	pull.Expect(stopped, "Waiting for a click")
	click := func(by string) { pull.Did(pull.Repo.Click(by, pull.Check().ID, pull.Check().Buttons[0].Identifier)) }
	click("agent")
	pull.Expect(stopped)
	click("owner")
	pull.Expect(green, "Passed by override")
}

func TestAPolicyThatTheAPIWouldMissMakesNobodyAnOwner(t *testing.T) {
	w := start(t)
	breakGit(w)
	pull := givenUp(w, w.Repo(files{".GitHub/tiergate.yml": "owners: ['@peer']\n"}), standin.PullSpec{})
	contains(t, pull.Say("lead", override), "cannot tell who is an owner")
	pull.Expect(stopped)
}
