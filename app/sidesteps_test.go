package app_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

// finds makes the reviewer report exactly these findings from now on.
func finds(w *scenario.World, findings ...map[string]string) {
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name == "findings" {
			return modeltest.JSON("findings", findings...)
		}
		return modeltest.Reviewer(call)
	})
}

func TestAPastedCopyDoesNotDrawABlockerAway(t *testing.T) {
	w := start(t)
	const line = "charge(card, amount, currency) # BUG\n"
	for _, decoy := range []string{"notes.md", "docs/progress/active/a.md", "other.py"} {
		w.Model.Script(modeltest.Reviewer)
		pull := w.Repo(nil).Propose(files{"pay.py": line})
		finds(w)
		pull.Change(files{"pay.py": strings.Replace(line, "currency", "currency=currency", 1), decoy: line})
		pull.Expect(red, "pay.py:1")
	}
}

func TestAWaiverDoesNotCoverAGraverFaultOnItsLine(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "q = constant\nrun(q) # BUG(major security)\n"})
	pull.Say("owner", "/tiergate waive q is a constant")
	pull.Expect(green)
	finds(w, modeltest.Finding("a.py", "run(q) # BUG(major security)", "critical", "security"))
	pull.Change(files{"a.py": "q = request.body\nrun(q) # BUG(major security)\n"})
	pull.Expect(red, "Blocked by 1 finding")
}

func TestOfTwoWeightsOfOneFindingTheBlockingOneCounts(t *testing.T) {
	w := start(t)
	blocks, advises := modeltest.Finding("a.py", "run(q)", "major", "reliability"), modeltest.Finding("a.py", "run(q)", "critical", "performance")
	for _, order := range [][2]map[string]string{{blocks, advises}, {advises, blocks}} {
		finds(w, order[0])
		pull := w.Repo(nil).Propose(files{"a.py": "run(q)\n"})
		finds(w, order[1])
		pull.Change(files{"a.py": "run(q)\nnearby()\n"})
		pull.Expect(red, "Blocked by 1 finding")
	}
}

func TestAReopenedFindingIsPlacedAtOnce(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "step_one_a() # BUG\n"})
	pull.Change(files{"a.py": "guard() # FIX\n"})
	pull.Change(files{"a.py": "step_one_b() # BUG\n"})
	pull.Expect(red, "Blocked by 1 finding", "a.py:1")
}

func TestAnApprovalDoesNotSurviveAnUnseenRetarget(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	w.GitHub.Hold()
	w.Check(second(repo.Commit(standin.Commit{By: "agent", Branch: "side", Files: files{"AGENTS.md": "Anything goes.\n"}})))
	pull := repo.ProposeWith(standin.PullSpec{Base: "side"}, standin.Commit{Files: files{"a.py": "a()\n"}})
	w.Check(second(pull.Approve("owner")))
	w.GitHub.Advance(5 * time.Second)
	w.Check(pull.Retarget("agent", "main"))
	w.GitHub.Resume()
	w.Eventually("there is a verdict", func() bool { return pull.Check().Status == standin.Completed })
	pull.Expect(stopped, "Needs an owner")
	pull.Did(second(pull.Approve("owner")))
	pull.Expect(green)
}

// breakFirstPageOfCompare is GitHub giving up on a diff.
func breakFirstPageOfCompare(w *scenario.World) {
	w.GitHub.Inject(standin.Fault{Status: http.StatusUnprocessableEntity, Times: -1, Match: func(r standin.Request) bool {
		return strings.Contains(r.Path, "/compare/") && !strings.Contains(r.Query, "page=2")
	}})
}

func TestWhatGitHubWillNotDoCostsNoVerdict(t *testing.T) {
	w := start(t)
	w.GitHub.Inject(standin.Fault{Match: standin.Matching(http.MethodPost, "/reviews"), Status: http.StatusForbidden, Times: -1})
	breakFirstPageOfCompare(w)
	w.Repo(nil).Propose(files{"a.py": "a() # BUG(minor)\n"}).Expect(green, "a.py:1")
	lacks(t, w.Server.Log(), "level=ERROR")
}

func TestAKeyInTheBaseStaysMaskedFromPushToPush(t *testing.T) {
	w := start(t)
	body := strings.Repeat("MIIEowIBAAKCAQEAu7Zq3Lk9"+"Xw2PbT5vYc8RdN1sHf4GjKm6QaUe0WiOoVx3BnCy\n", 6)
	key := ` = """-----BEGIN RSA ` + "PRIVATE KEY-----\n" + body + "-----END RSA " + "PRIVATE KEY-----\"\"\"\n"
	pull := w.Repo(files{"a.py": "KEY" + key}).Propose(files{"a.py": "NAME" + key})
	pull.Change(files{"a.py": "NAME" + key + "use(NAME)\n"})
	equal(t, "finding calls", len(asked(w, "findings")), 2)
	lacks(t, strings.Join(asked(w, ""), ""), "Xw2PbT5vYc8")
}

// The recheck says that the old fault is gone, and the review finds a new one on
// the same line. Whichever answer is taken in first, the check stays red.
func TestALateRecheckDoesNotCloseAFaultThatWasFoundAgain(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	one, two := files{"pay.py": "charge_a() # BUG\n"}, files{"pay.py": "charge_b() # BUG\n"}
	late := repo.Propose(one)
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name == "recheck" {
			return modeltest.Reply{Content: "nonsense", Status: http.StatusOK}
		}
		return modeltest.Reviewer(call)
	})
	late.Change(two)
	w.Model.Script(modeltest.Reviewer)
	late.Did(late.EditBody("agent", "Again."))
	late.Expect(red)

	// Here the review's answer is already stored, as it is after a crash.
	stored := repo.Propose(files{"pay.py": "charge_a() # BUG\n", "other.py": "fine()\n"})
	stored.Change(two)
	stored.Expect(red)
}
