package action_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/action"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/templates"
)

const (
	target = "pull_request_target"
	green  = standin.Success
	red    = standin.Failure
	amber  = standin.ActionRequired
)

func TestTheLedgerOutlivesEachRun(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge() # BUG\n", "ship.py": "send() # BUG\n"})
	summary := filepath.Join(t.TempDir(), "summary")
	out := w.on(target, "--summary", summary)
	w.contains(out, "Pull request 1: Blocked by 2 findings", "can forge this check", "Teams", "Buttons", "no daily token budget")
	w.contains(string(must(os.ReadFile(summary))), out)
	w.expect(pull, red)
	w.count("inline comments", len(pull.Threads()), 2)

	// The author's wiping the matrix loses nothing, and untouched files are not read again.
	w.model.Reset()
	if err := pull.EditBody("agent", "Nothing to see."); err != nil {
		t.Fatal(err)
	}
	must(pull.Push(standin.Commit{Files: files{"cart.py": "total()\n"}}))
	w.on(target)
	w.expect(pull, red, "Blocked by 2 findings")
	for _, call := range w.model.Calls() {
		if call.Name == "findings" && strings.Contains(call.User, "ship.py") {
			t.Fatalf("ship.py was reviewed again:\n%s", call.User)
		}
	}

	w.model.Reset()
	shipping, _ := templates.ReadMarker(pull.Threads()[1].Comments[0].Body, templates.FindingMarker)
	must(pull.Comment("agent", "/tiergate waive trust me"))
	must(pull.Comment("owner", "/tiergate waive "+shipping[0]+" shipping is retried"))
	w.on("issue_comment")
	w.expect(pull, red, "Blocked by 1 finding", "shipping is retried")
	w.contains(pull.Comments()[2].Body, "only an owner")

	w.github.ResetRequests()
	w.on("issue_comment")
	w.count("writes of a repeated run", len(w.github.Writes()), 0)
	w.count("model calls for commands", len(w.model.Calls()), 0)

	must(pull.Push(standin.Commit{Files: files{"pay.py": "charge_once() # FIX\n"}}))
	w.on(target)
	w.expect(pull, green)
	w.contains(pull.Threads()[0].Comments[0].Body, "**Fixed** in")
	w.count("reviews", len(pull.Reviews()), 1)
}

func TestAForkSpendsNothingUntilAskedAndIsApprovedThroughTheRelay(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{By: "stranger", Fork: w.repo.Fork("stranger")}, files{".github/workflows/tiergate.yml": "name: Mine\n"})
	w.on(target)
	w.expect(pull, amber, "from outside")
	w.count("model calls", len(w.model.Calls()), 0)

	must(pull.Comment("owner", "/tiergate review"))
	w.on("issue_comment")
	w.expect(pull, amber, "approv")

	must(pull.Approve("owner"))
	relayed := w.workflowRun(pull.Head())
	w.ended(w.step("workflow_run", relayed, "--route"), 0, "pulls=[1]\n")
	w.ended(w.step("workflow_run", w.workflowRun(w.repo.Tip("main")), "--route"), 0, "pulls=[]\n")
	w.ended(w.step("workflow_run", relayed, "--pull=1"), 0)
	w.expect(pull, green)
}

func TestEvidenceIsAwaitedButNotTheActionsOwnJob(t *testing.T) {
	w := start(t, files{scenario.Policy: "evidence: [{check: '*', app: '*'}]\n"})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	// On GitHub the job and the gate are of one App.
	job := standin.CheckRun{App: w.github.App().Slug, Name: "tiergate (action) (1)", SHA: pull.Head(), ExternalID: "0b1f6c1e-55f0-5d3a-9c41-7e2d8a90b6c3"}
	must(w.repo.ReportCheck(job))
	job.Name, job.Conclusion = "tiergate (route)", green
	must(w.repo.ReportCheck(job))
	w.contains(w.on(target, "--wait=0s"), "stopped waiting")
	w.expect(pull, "")

	// CI ends just before the first look that the waiting run takes.
	looks := 0
	w.github.Inject(standin.Fault{Times: -1, Match: standin.Matching(http.MethodGet, "/statuses"), After: true, Do: func() {
		if looks++; looks == 3 {
			must(w.repo.ReportCheck(standin.CheckRun{Name: "verify", SHA: pull.Head(), Conclusion: green}))
		}
	}})
	w.ended(w.step(target, w.last(target)), 0, "waiting for other checks")
	w.expect(pull, green)
	if own := w.repo.CheckRuns(pull.Head())[0]; own.Status != standin.Queued {
		t.Fatalf("the job's own check run was written to: %+v", own)
	}
}

func TestAMergeGroupWakesAPullRequestWithNoVerdict(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	group := must(w.repo.Enqueue("owner", pull))[0]
	w.contains(w.on("merge_group", "--pull=0"), "Pull request 1: Passed", "Merge group "+group.HeadSHA[:7]+": Passed")
	if run := w.repo.Gate(app.GateName, group.HeadSHA); run.Conclusion != green {
		t.Fatalf("the group's check: %+v", run)
	}
}

func TestARaceOnOneCommitEndsAtTheStricterVerdict(t *testing.T) {
	w := start(t, files{})
	clean := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	opened := w.last(target)
	if err := w.repo.SetBranch("agent", "twin", clean.Head()); err != nil {
		t.Fatal(err)
	}
	must(w.repo.Open(standin.PullSpec{By: "agent", Branch: "twin", Draft: true}))

	// The draft's whole run falls between the other's listing of the checks and its write.
	twin := scenario.Command(t, w.env(target, w.last(target)), "action")
	w.github.Inject(standin.Fault{Match: standin.Matching(http.MethodPost, "/check-runs"), Do: func() {
		if out, err := twin.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}})
	w.ended(w.step(target, opened), 0)
	w.expect(clean, amber)
}

func TestANewPolicyReachesOpenPullRequests(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	// A run whose own event is idle still does the work of the one that it displaced.
	if err := pull.EditTitle("agent", "Charge"); err != nil {
		t.Fatal(err)
	}
	w.contains(w.on(target), "concerns no pull request")
	w.on(target, "--pull=1")
	w.expect(pull, green)

	must(w.repo.Commit(standin.Commit{By: "owner", Files: files{scenario.Policy: "checks: [{id: no-charge, forbid: 'charge', message: Use the till.}]\n"}}))
	w.on("push")
	w.expect(pull, red, "Use the till")
}

func TestAPushIsRoutedToThePullRequestsThatItChanges(t *testing.T) {
	const workflow = ".github/workflows/scan.yml"
	w := start(t, files{".github/workflows/tiergate.yml": "on: push\n"})
	first := w.repo.Tip("main")
	must(w.repo.Commit(standin.Commit{By: "agent", Branch: "adds", Files: files{workflow: "on: push\n"}}))
	must(w.repo.Commit(standin.Commit{By: "agent", Branch: "removes", From: "adds", Changes: []standin.Change{{Path: workflow, Delete: true}}}))
	removes := w.open(standin.PullSpec{Branch: "removes"}, files{"pay.py": "charge()\n"})
	w.on(target)
	w.expect(removes, green)
	w.open(standin.PullSpec{}, files{"ship.py": "send()\n"})
	routed := func(want string) { t.Helper(); w.contains(w.on("push", "--route"), "pulls="+want+"\n") }

	must(w.repo.Commit(standin.Commit{By: "owner", Files: files{"cart.py": "total()\n"}}))
	routed("[]")
	w.github.Inject(standin.Fault{Match: standin.Matching(http.MethodGet, "/contents/"), Status: http.StatusForbidden})
	routed("[2,1]")

	must(w.repo.Merge("owner", "main", "adds"))
	routed("[1]")
	w.on("push", "--pull=1")
	w.expect(removes, amber, "changes the gate itself")

	if err := w.repo.SetBranch("owner", "main", first); err != nil {
		t.Fatal(err)
	}
	routed("[2,1]")
	must(w.repo.Commit(standin.Commit{By: "owner", Files: files{scenario.Policy: "solo: false\n"}}))
	routed("[2,1]")
}

func TestAnOwnerCanOverrideARunThatFails(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	w.github.Inject(standin.Fault{Match: standin.Matching(http.MethodGet, "/compare/"), Status: http.StatusNotFound, Times: -1})
	w.ended(w.step(target, w.last(target)), 2)
	w.expect(pull, amber, "its workflow failed")
	must(pull.Comment("owner", "/tiergate override it is urgent"))
	w.on("issue_comment")
	w.expect(pull, green, "Passed by override")
}

func TestFailuresAreRetriedThenShown(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge() # BUG\n"})
	w.github.Inject(standin.Fault{Match: standin.Matching(http.MethodPost, "/reviews"), Status: http.StatusBadGateway, After: true})
	w.on(target)
	w.expect(pull, red)
	w.count("reviews", len(pull.Reviews()), 1)

	must(pull.Push(standin.Commit{Files: files{"ship.py": "send()\n"}}))
	remove := w.github.Inject(standin.Fault{Match: standin.Matching(http.MethodGet, "/statuses"), Status: http.StatusForbidden, Times: -1})
	w.ended(w.step(target, w.last(target)), 2, "statuses: read")
	w.expect(pull, amber, "its workflow failed", "77")

	remove()
	w.on(target)
	w.expect(pull, red, "Blocked by 1 finding")
}

func TestATokenOfAnotherAppIsNotLeftGreen(t *testing.T) {
	w := start(t, files{})
	pull := w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	w.ended(w.step(target, w.last(target), "--app-slug=github-actions", "--app-id=15368"), 2, "set app-slug")
	w.expect(pull, amber)
}

func TestUnsafeAndBadEventsAreRefused(t *testing.T) {
	w := start(t, files{})
	w.open(standin.PullSpec{}, files{"pay.py": "charge()\n"})
	for _, event := range []string{"pull_request", "pull_request_review", "pull_request_review_comment"} {
		w.ended(w.step(event, w.last(target)), 2, "own copy of the workflow")
	}
	w.ended(w.step("release", w.last(target)), 2, `"release" is not one`)
	w.ended(w.step(target, []byte("[")), 2, "GITHUB_EVENT_PATH does not hold")
	w.ended(w.step(target, []byte("\ufeff{}")), 2, "names no repository")
	w.ended(scenario.Run(t, t.TempDir(), nil, "action"), 2, "--github-token", "--event-name", "--event-path")
	w.count("requests", len(w.github.Requests()), 0)
}

func TestTheAppsIdIsLookedUp(t *testing.T) {
	t.Parallel()
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v3/apps/github-actions" || r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, `{"id": 4}`)
	}))
	defer github.Close()
	session := must(action.Connect(github.URL+"/api/v3", "token", nil))
	self, err := action.Identify(t.Context(), session.REST, "github-actions", 0)
	if want := (app.Identity{ID: 4, Login: "github-actions[bot]"}); self != want || err != nil {
		t.Fatalf("got %+v and %v, want %+v", self, err, want)
	}
}
