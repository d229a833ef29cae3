package tiers_test

import (
	"testing"
	"time"

	"github.com/tiergate/tiergate/tiers"
)

func actions(name string, state tiers.RunState) tiers.CIRun {
	return tiers.CIRun{Name: name, App: "github-actions", State: state}
}

func after(waited time.Duration, runs ...tiers.CIRun) tiers.CI {
	since := time.Unix(1e9, 0)
	return tiers.CI{Runs: runs, Since: since, Now: since.Add(waited)}
}

func TestEvidenceIsAwaitedUntilItsDeadline(t *testing.T) {
	a := assessed(t, "evidence: [{check: 'e2e*', paths: web, dimension: ux, deadline: 30m}]", reviewed("web/a.ts", tiers.T0))
	done, running := actions("e2e / chrome [1]", tiers.RunSucceeded), actions("e2e-safari", tiers.RunRunning)
	r := decides(t, "pending evidence_pending", a, after(10*time.Minute, done, running))
	if r.Stops[0].Retry != 20*time.Minute || cells(r) != "passed passed passed passed not_assessed passed" {
		t.Errorf("%+v", r)
	}
	decides(t, "pending evidence_pending", a, tiers.CI{Absent: true})
	decides(t, "incomplete evidence_missing", a, after(30*time.Minute, done, running))
	decides(t, "incomplete evidence_missing", a, after(0, done, actions("e2e-safari", tiers.RunSkipped)))
	decides(t, "incomplete evidence_missing", a, after(time.Hour, tiers.CIRun{Name: "e2e", App: "the-author", State: tiers.RunSucceeded}))
	decides(t, "passed", a, after(time.Hour, done))
	if r := decides(t, "blocked evidence_failed", a, after(0, running, actions("e2e", tiers.RunFailed))); r.Matrix[4].Status != tiers.CellFailed {
		t.Error(cells(r))
	}

	a.Files[0].Guarded = true
	decides(t, "needs_owner guarded_path evidence_pending", a, after(0))
	a.Files[0] = reviewed("api/a.ts", tiers.T0)
	decides(t, "passed", a, after(0))
	a.Files[0].OldPath = "web/a.ts"
	decides(t, "pending evidence_pending", a, after(0))
}

func TestOurOwnCheckIsNeverEvidence(t *testing.T) {
	e := policyOf(t, "evidence: [{check: '*', app: '*'}]").Evidence[0]
	for name, want := range map[string]bool{"tiergate": false, "tiergate (observe)": false, "tiergate verify": true, "tiergate-verify": true} {
		if e.Covers(actions(name, tiers.RunSucceeded)) != want {
			t.Errorf("Covers(%q) should be %t", name, want)
		}
	}
}

func TestOnlyVerifyingEvidenceOrAnOwnerProvesAClaim(t *testing.T) {
	claim := tiers.Claim{ID: "F1", Digest: "steps", Commands: []string{"./check.sh"}, Status: tiers.ClaimUnverified}
	vouched := tiers.Decision{Kind: tiers.Verified, By: "ann", Findings: []tiers.Subject{claim.Subject()}}
	a := assessed(t, "evidence: [{check: unit}]", reviewed("a.go", tiers.T0))
	a.Contract.Claims, a.Solo = []tiers.Claim{claim}, true
	unit := after(0, actions("unit", tiers.RunSucceeded))
	decides(t, "needs_owner unverified_claim", a, unit)
	decides(t, "passed", a, unit, vouched)

	// The check's paths do not cover the change, so only the claim calls for it.
	a.Policy = policyOf(t, "evidence: [{check: e2e, paths: web, verifies: true}]")
	for state, want := range map[tiers.RunState][2]string{
		tiers.RunRunning: {"pending evidence_pending", "waiting"}, tiers.RunFailed: {"blocked evidence_failed", "failed"},
		tiers.RunSkipped: {"incomplete evidence_missing", "unverified"}, tiers.RunSucceeded: {"passed", "verified"},
	} {
		if c := decides(t, want[0], a, after(0, actions("e2e", state))).Claims[0]; string(c.Status) != want[1] || c.By != "e2e" {
			t.Errorf("%s: %+v", state, c)
		}
	}
	decides(t, "passed", a, after(time.Hour), vouched)
	decides(t, "blocked evidence_failed", a, after(0, actions("e2e", tiers.RunFailed)), vouched)

	green := after(0, actions("e2e", tiers.RunSucceeded))
	a.Contract.Claims[0].Manual = true
	decides(t, "needs_owner unverified_claim", a, green)
	decides(t, "passed", a, green, vouched)
	a.Contract.Claims[0].Digest = "easier steps"
	decides(t, "needs_owner unverified_claim", a, green, vouched)
	a.Contract.Claims[0].Status = tiers.ClaimWithdrawn
	if decides(t, "passed", a, after(0)); len(a.Evidence()) > 0 {
		t.Error("a withdrawn claim needs no CI")
	}
}

func TestPlansAndScopeAreClearedLikeGuardedPaths(t *testing.T) {
	a := assessed(t, "", reviewed("plan.md", tiers.T3), reviewed("billing.go", tiers.T0))
	a.Contract = tiers.Contract{Plans: []tiers.Plan{{Path: "plan.md", Scope: tiers.Globs{"notify"}, Unapproved: "changes its scope"}}, Outside: []string{"billing.go"}}
	approval := tiers.Decision{Kind: tiers.Approve, By: "ann", Patches: []string{a.Files[0].Patch, a.Files[1].Patch}}
	decides(t, "needs_owner plan_approval out_of_scope", a, tiers.CI{})
	decides(t, "passed", a, tiers.CI{}, approval)
	a.Files[1].Patch = "drifts further"
	decides(t, "needs_owner out_of_scope", a, tiers.CI{}, approval)

	a.Files = a.Files[1:]
	decides(t, "needs_owner plan_approval out_of_scope", a, tiers.CI{}, approval)
	decides(t, "passed", a, tiers.CI{}, tiers.Decision{Kind: tiers.Approve, By: "ann", Change: tiers.ChangeDigest(a.Files)})
	a.Solo = true
	if r := decides(t, "passed", a, tiers.CI{}); len(r.Notes) != 2 {
		t.Errorf("notes = %v", r.Notes)
	}
}

func TestWeakenedTestsAdviseUntilThePolicyHasAContract(t *testing.T) {
	f := tiers.Finding{Source: tiers.FromContract, Rule: "weakened-tests/skip", Dimension: tiers.Reliability, Severity: tiers.Major}
	for text, want := range map[string][2]bool{
		"solo: false": {}, "contract:": {true, false}, "contract: {weakened_tests: [t1]}": {false, true}, "contract: {weakened_tests: []}": {},
	} {
		if p := policyOf(t, text); [2]bool{p.Blocks(tiers.T0, f), p.Blocks(tiers.T1, f)} != want {
			t.Errorf("%q should block at T0 and T1: %v", text, want)
		}
	}
}

func TestABotsVersionBumpNeedsNoProgressNote(t *testing.T) {
	a := assessed(t, "", reviewed("go.mod", tiers.T0))
	a.Findings = []tiers.Finding{{Source: tiers.FromContract, Rule: tiers.RequiredRules + "progress", AlwaysBlocks: true, Status: tiers.Open}}
	decides(t, "blocked", a, tiers.CI{})
	a.Routine = true
	decides(t, "passed", a, tiers.CI{})
}
