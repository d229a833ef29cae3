//go:build unix

package app_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

const (
	failingList = `[{"id": "F1", "description": "Users are notified", "status": "failing", "verification_steps": ["Verify: ` + "`sh notify/send.sh`" + ` Expect: 1 sent"]},
{"id": "F2", "description": "The mail reads well", "status": "failing", "verification_steps": ["Read it aloud"]}]`
	notifyPlan = "docs/plan/active/notify.md"
)

// verifyInCI reports what the real `tiergate verify` gives on a checkout of the head.
func verifyInCI(t *testing.T, pull scenario.Pull) {
	t.Helper()
	clone := gittest.New(t)
	remote := strings.Replace(pull.Repo.CloneURL(), "://", "://x-access-token:"+pull.Repo.Token()+"@", 1)
	clone.Git("fetch", "--quiet", remote, "+refs/heads/*:refs/remotes/origin/*")
	clone.Git("checkout", "--quiet", "--detach", pull.Head())
	result := scenario.Run(t, clone.Dir, []string{"CI=true"}, "verify")
	conclusion, known := map[int]standin.Conclusion{0: green, 1: red}[result.Code]
	if !known {
		t.Fatalf("verify did not run: %+v", result)
	}
	pull.Did(second(pull.Repo.ReportCheck(standin.CheckRun{Name: "verify", SHA: pull.Head(), Conclusion: conclusion})))
}

func TestDoneMeansVerifiedWithinThePlan(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{
		scenario.Policy: "evidence: [{check: unit}, {check: verify, verifies: true}]", "feature_list.json": failingList,
		notifyPlan: "---\nscope: [notify/**]\n---\n",
	})
	passing := strings.Replace(failingList, "failing", "passing", 1)
	pull := repo.ProposeWith(standin.PullSpec{Body: "Plan: notify.md"}, standin.Commit{Files: files{
		"feature_list.json": passing, "notify/send.sh": "echo 0 sent\n", "notify/send_test.sh": "send() { echo 1 sent; }; send\n",
	}})
	ci := func() {
		pull.Did(second(repo.ReportCheck(standin.CheckRun{Name: "unit", SHA: pull.Head(), Conclusion: green})))
		verifyInCI(t, pull)
	}
	pull.Expect(running, "waiting for CI")
	ci()
	pull.Expect(red, "CI failed", "F1")

	// The weakened step really passes, and that does not help.
	pull.Change(files{"feature_list.json": strings.Replace(passing, "1 sent", "0 sent", 1)})
	ci()
	pull.Expect(red, "Blocked by 1 finding", "feature_list.json")

	pull.Change(files{"feature_list.json": passing, "notify/send.sh": "echo 1 sent\n"})
	ci()
	pull.Expect(green)
	contains(t, pull.Body(), "F1", "Users are notified", "verified")

	pull.Change(files{"billing/pay.sh": "true\n"})
	ci()
	pull.Expect(stopped, "Needs an owner", "billing/pay.sh")
	pull.Say("agent", "/tiergate approve")
	pull.Expect(stopped)
	pull.Say("owner", "/tiergate approve")
	pull.Expect(green)

	// A green verify proves no step that is only prose.
	pull.Change(files{"feature_list.json": strings.ReplaceAll(failingList, "failing", "passing")})
	ci()
	pull.Expect(stopped, "F2", "/tiergate verified")
	pull.Say("peer", "/tiergate verified F2 fine by me")
	pull.Expect(stopped)
	pull.Say("owner", "/tiergate verified F2 read it")
	pull.Expect(green, "read it")

	ordinary := w.Repo(files{"features.json": `{"dark_mode": false}`, "pay.py": "def pay(): pass\n", "test_pay.py": "def test_pay():\n    assert pay()\n"})
	ordinary.ProposeWith(standin.PullSpec{By: "peer", Body: "Plan: ship on Monday"}, standin.Commit{Files: files{
		"features.json": `{"dark_mode": true}`, "TODO.md": "- [x] Ship\n", "test_pay.py": "@pytest.mark.skip\ndef test_pay():\n    assert pay()\n",
	}}).Expect(green, "advisory")
}

func TestEvidenceCountsOnlyFromItsAppOnThisHead(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: `evidence:
  - {check: "e2e*", paths: ["web/**"]}
  - {check: deploy, app: "jenkins[bot]", paths: ["ops/**"]}
  - {check: slow, deadline: 1s, paths: ["slow/**"]}
  - {check: lint, annotations: true, dimension: compliance, paths: ["lib/**"]}`, "lib/old.py": "old()\n"})
	report := func(pull scenario.Pull, run standin.CheckRun) {
		t.Helper()
		if run.SHA == "" {
			run.SHA = pull.Head()
		}
		w.Model.Reset()
		pull.Did(second(repo.ReportCheck(run)))
		equal(t, "model calls", len(w.Model.Calls()), 0)
	}

	pull := repo.Propose(files{"web/a.js": "a()\n"})
	for _, step := range []struct {
		run  standin.CheckRun
		want standin.Conclusion
		text string
	}{
		{standin.CheckRun{App: "other-ci", Conclusion: green}, running, "has not finished"},
		{standin.CheckRun{Status: standin.InProgress}, running, "has not finished"},
		{standin.CheckRun{Conclusion: standin.Skipped}, stopped, "was skipped"},
		{standin.CheckRun{Conclusion: red}, red, "failed on this commit"},
		{standin.CheckRun{Conclusion: green}, green, "Passed"},
		{standin.CheckRun{Status: standin.InProgress}, running, "has not finished"},
	} {
		step.run.Name = "e2e (chrome)"
		report(pull, step.run)
		pull.Expect(step.want, step.text)
	}
	older := pull.Head()
	pull.Change(files{"web/a.js": "b()\n"})
	report(pull, standin.CheckRun{Name: "e2e", SHA: older, Conclusion: green})
	pull.Expect(running)

	fork := repo.ProposeWith(standin.PullSpec{By: "peer", Fork: repo.Fork("peer")}, standin.Commit{Files: files{"web/fork.js": "c()\n"}})
	fork.Expect(running)
	report(fork, standin.CheckRun{Name: "e2e", Conclusion: green})
	fork.Expect(green)

	ops := repo.Propose(files{"ops/up.sh": "up\n"})
	status := func(by string, state standin.StatusState) {
		ops.Did(repo.ReportStatus(standin.Status{By: by, SHA: ops.Head(), Context: "deploy", State: state}))
	}
	status("agent", "success")
	ops.Expect(running)
	status("jenkins", "success") // a person who took the App's name
	ops.Expect(running)
	status("jenkins[bot]", "failure")
	status("agent", "success")
	ops.Expect(red)
	status("jenkins[bot]", "success")
	ops.Expect(green)

	slow := repo.Propose(files{"slow/a.py": "a()\n"})
	w.Eventually("the deadline passes", func() bool { return slow.Check().Conclusion == stopped })
	slow.Expect(stopped, "was not reported")
	report(slow, standin.CheckRun{Name: "slow", Conclusion: green})
	slow.Expect(green)

	linted := repo.Propose(files{"lib/new.py": "eval(text)\n"})
	report(linted, standin.CheckRun{Name: "lint", Conclusion: green, Annotations: []standin.Annotation{
		{Path: "lib/new.py", StartLine: 1, EndLine: 1, Level: "failure", Title: "S307", Message: "Use of eval"},
		{Path: "lib/old.py", StartLine: 1, EndLine: 1, Level: "failure", Title: "F821", Message: "Not this change's"},
	}})
	linted.Expect(red, "Blocked by 1 finding", "Use of eval")
	report(linted, standin.CheckRun{Name: "lint", Conclusion: green})
	linted.Expect(green)
}

func TestTheModelHoldsAChangeToItsPlan(t *testing.T) {
	w := start(t)
	const plan = "---\ntier: T0\n---\n- [x] Add the table\n- [ ] Send the mail\n- [ ] Retry on failure\n"
	repo := w.Repo(files{scenario.Policy: "default_tier: T2\ncontract: {plan_review: [T0], spec_compliance: [T0]}", notifyPlan: plan})
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		switch call.Name {
		case "plan_review":
			return modeltest.JSON("findings", map[string]string{"quote": "Retry on failure", "kind": "gap", "title": "Retries have no limit", "detail": "They never end.", "fix": "Bound them."})
		case "spec_compliance":
			status := "missing"
			for code, word := range map[string]string{"+send_mail()": "done", "+send_mail_and_sms()": "exceeded"} {
				if strings.Contains(call.User, code) {
					status = word
				}
			}
			return modeltest.JSON("answers", map[string]string{"id": "1.", "status": status, "reason": "Seen."}, map[string]string{"id": "2", "status": "missing", "reason": "No loop."})
		}
		return modeltest.Reviewer(call)
	})

	pull := repo.Propose(files{notifyPlan: strings.Replace(plan, "[ ]", "[x]", 1), "notify/send.py": "stub()\n"})
	pull.Expect(red, "T0", "declared by the author", "Blocked by 1 finding", "Plan item not done: Send the mail", "Plan item still open: Retry", "Retries have no limit")
	contains(t, asked(w, "spec_compliance")[0], "ITEMS\n1. Send the mail\n2. Retry on failure\n")
	lacks(t, strings.Join(asked(w, "findings"), ""), "Send the mail")

	// With no answer, nothing is fixed.
	pull.Did(pull.ConvertToDraft("agent"))
	w.Model.Reset()
	pull.Change(files{"notify/send.py": "send_mail_and_sms()\n"})
	equal(t, "model calls for a draft", len(w.Model.Calls()), 0)
	pull.Expect(red, "Blocked by 1 finding", "Plan item not done")

	pull.Did(pull.Ready("agent"))
	pull.Expect(red, "Blocked by 1 finding", "goes beyond the plan")
	pull.Change(files{"notify/send.py": "send_mail()\n"})
	pull.Expect(green, "2 advisory findings")
	equal(t, "reviews of an unchanged plan", len(asked(w, "plan_review")), 0)

	// Closing the plan claims all of it.
	pull.Did(second(pull.Push(standin.Commit{Changes: []standin.Change{{From: notifyPlan, Path: "docs/plan/completed/notify.md"}}})))
	pull.Expect(red, "Plan item not done: Retry")

	w.Model.Reset()
	repo.Propose(files{"other.py": "other()\n"}).Expect(green, "T2")
	equal(t, "calls about plans", len(asked(w, "spec_compliance"))+len(asked(w, "plan_review")), 0)
}
