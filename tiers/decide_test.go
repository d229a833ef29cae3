package tiers_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/tiers"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func reviewed(path string, tier tiers.Tier) tiers.File {
	return tiers.File{Path: path, Tier: tier, Coverage: tiers.Reviewed, Due: true, Patch: "patch of " + path}
}

func assessed(t *testing.T, policy string, files ...tiers.File) tiers.Assessment {
	return tiers.Assessment{Policy: policyOf(t, policy), Head: "head", Files: files}
}

func fault(path string, d tiers.Dimension, s tiers.Severity) tiers.Finding {
	return tiers.Finding{ID: path + string(d), Source: tiers.FromModel, Path: path, Code: "code", Dimension: d, Severity: s, Status: tiers.Open}
}

// decides checks the verdict, followed by the reasons of the stops.
func decides(t *testing.T, want string, a tiers.Assessment, ci tiers.CI, decisions ...tiers.Decision) tiers.Report {
	t.Helper()
	r := tiers.Decide(a, decisions, ci)
	got := []string{string(r.Verdict)}
	for _, s := range r.Stops {
		if got = append(got, string(s.Reason)); s.Detail == "" || s.Remedy == "" {
			t.Errorf("a stop with no way out: %+v", s)
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	return r
}

func cells(r tiers.Report) string {
	var statuses []string
	for _, c := range r.Matrix {
		statuses = append(statuses, string(c.Status))
	}
	return strings.Join(statuses, " ")
}

func TestEachFileIsJudgedAtItsOwnTier(t *testing.T) {
	a := assessed(t, "", reviewed("core.go", tiers.T0), reviewed("tool.go", tiers.T3))
	a.Findings = []tiers.Finding{fault("tool.go", tiers.Reliability, tiers.Critical)}
	decides(t, "passed", a, tiers.CI{})
	a.Findings = append(a.Findings, fault("core.go", tiers.UX, tiers.Major))
	if r := decides(t, "blocked", a, tiers.CI{}); r.Tier != tiers.T0 || cells(r) != "passed advisory passed passed failed passed" || r.Findings[0].Path != "core.go" {
		t.Errorf("%+v", r)
	}
	a.Policy = tiers.DefaultPolicy()
	decides(t, "passed", a, tiers.CI{})
}

func TestAWaiverEndsWhenTheCodeChanges(t *testing.T) {
	a := assessed(t, "", reviewed("a.go", tiers.T0))
	a.Findings = []tiers.Finding{fault("a.go", tiers.Security, tiers.Major)}
	subjects := []tiers.Subject{a.Findings[0].Subject()}
	waiver := tiers.Decision{Kind: tiers.Waive, By: "ann", Findings: subjects}
	if r := decides(t, "passed", a, tiers.CI{}, waiver); r.Matrix[0].Status != tiers.CellWaived || len(r.Decisions) != 1 {
		t.Errorf("%+v", r)
	}
	decides(t, "blocked", a, tiers.CI{}, tiers.Decision{Kind: tiers.Dismiss, Findings: subjects}, tiers.Decision{Kind: tiers.Verified, Findings: subjects})
	a.Findings[0].Code = "other code"
	decides(t, "blocked", a, tiers.CI{}, waiver)
}

func TestApprovalsCountPeopleAndPatches(t *testing.T) {
	gate := reviewed("CLAUDE.md", tiers.T0)
	gate.Guarded = true
	a := assessed(t, "tiers: {T1: {approvals: 2}}", gate, reviewed("b.go", tiers.T1))
	by := func(who string) tiers.Decision {
		return tiers.Decision{Kind: tiers.Approve, By: who, Patches: []string{gate.Patch, a.Files[1].Patch}}
	}
	ann, bob := by("ann"), by("bob")
	decides(t, "needs_owner guarded_path approvals", a, tiers.CI{})
	decides(t, "needs_owner approvals", a, tiers.CI{}, ann, by("Ann"))
	decides(t, "passed", a, tiers.CI{}, ann, bob)
	a.Files[0].Patch = "pushed since"
	decides(t, "needs_owner guarded_path", a, tiers.CI{}, ann, bob)
	a.Solo = true
	if r := decides(t, "passed", a, tiers.CI{}, ann, bob); len(r.Notes) != 1 {
		t.Errorf("notes = %v", r.Notes)
	}
}

func TestAStricterTierShedsNothingThatThePathsOwnAsks(t *testing.T) {
	const policy = "tiers: {T1: {paths: [beta], approvals: 1, dimensions: {ux: minor}}}\nevidence: [{check: e2e, tiers: [T1]}]"
	declared, renamed := reviewed("beta/a.go", tiers.T0), reviewed("core/a.go", tiers.T0)
	decides(t, "passed", assessed(t, policy, renamed), tiers.CI{Absent: true})
	renamed.OldPath = declared.Path
	decides(t, "needs_owner approvals evidence_pending", assessed(t, policy, renamed), tiers.CI{Absent: true})

	a := assessed(t, policy, declared)
	a.Findings = []tiers.Finding{fault(declared.Path, tiers.UX, tiers.Minor)}
	decides(t, "blocked approvals evidence_pending", a, tiers.CI{Absent: true})
	a.Files[0].Tier = tiers.T3 // as an owner may confirm
	decides(t, "passed", a, tiers.CI{Absent: true})
}

func TestOnlyAnOverrideOfThisChangePassesAnUnreadFile(t *testing.T) {
	a := assessed(t, "", reviewed("a.go", tiers.T3))
	a.Files[0].Coverage = tiers.Unread
	override := tiers.Decision{Kind: tiers.Override, Commit: "head", Change: tiers.ChangeDigest(a.Files)}
	if r := decides(t, "passed", a, tiers.CI{}, override); r.Override == nil || cells(r) != "not_assessed not_assessed not_required not_required not_required not_required" {
		t.Errorf("%+v", r)
	}
	a.Head = "next"
	decides(t, "incomplete", a, tiers.CI{}, override)
	a.Head, a.Files[0].Patch = "head", "retargeted"
	decides(t, "incomplete", a, tiers.CI{}, override)
}

func TestTheRoundLimitFetchesAPerson(t *testing.T) {
	a := assessed(t, "limits: {rounds: 2}", reviewed("a.go", tiers.T0))
	a.Findings, a.Reviewed = []tiers.Finding{fault("a.go", tiers.Security, tiers.Major)}, true
	a.Rounds = decides(t, "blocked", a, tiers.CI{}).Rounds
	decides(t, "blocked", a, tiers.CI{})
	a.Files[0].Patch = "second try"
	decides(t, "needs_owner round_limit", a, tiers.CI{})
	decides(t, "blocked", a, tiers.CI{}, tiers.Decision{Kind: tiers.Continue, Round: 2})
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "choice") }

func TestPassedMeansReadUnblockedAndProved(t *testing.T) {
	policy := policyOf(t, "evidence: [{check: e2e, tiers: T0, verifies: true}]")
	passes := 0
	rapid.Check(t, func(t *rapid.T) {
		a, ci := tiers.Assessment{Policy: policy, Head: "head", Solo: pick(t, false, true)}, tiers.CI{Absent: pick(t, false, false, true)}
		var decisions []tiers.Decision
		for i := range pick(t, 1, 2, 3) {
			f := reviewed(fmt.Sprint(i), pick(t, tiers.All...))
			f.Coverage = pick(t, tiers.Reviewed, tiers.Reviewed, tiers.Reviewed, tiers.Unread)
			finding := fault(f.Path, pick(t, tiers.Dimensions...), pick(t, tiers.Severities...))
			claim := tiers.Claim{ID: f.Path, Digest: "d", Commands: []string{"true"}, Manual: pick(t, false, true), Status: pick(t, tiers.ClaimWithdrawn, tiers.ClaimUnverified)}
			a.Files, a.Findings, a.Contract.Claims = append(a.Files, f), append(a.Findings, finding), append(a.Contract.Claims, claim)
			decisions = append(decisions, tiers.Decision{
				Kind: pick(t, tiers.Waive, tiers.Verified, tiers.Dismiss, tiers.Approve, tiers.Override), By: "ann", Commit: pick(t, "older", "head"),
				Change: tiers.ChangeDigest(a.Files), Findings: []tiers.Subject{finding.Subject(), claim.Subject()},
			})
		}
		state := pick(t, tiers.RunSucceeded, tiers.RunSucceeded, tiers.RunRunning, tiers.RunFailed, tiers.RunSkipped, "neutral")
		ci.Runs = []tiers.CIRun{actions("e2e", state)}
		r := tiers.Decide(a, decisions, ci)
		if !reflect.DeepEqual(r, tiers.Decide(a, decisions, ci)) {
			t.Fatal("deciding twice differs")
		}
		if r.Verdict != tiers.Passed || r.Override != nil && r.Override.Kind == tiers.Override && r.Override.Commit == "head" {
			return
		}
		passes++
		green := state == tiers.RunSucceeded && !ci.Absent
		for i, f := range a.Files {
			finding, claim, kind := a.Findings[i], a.Contract.Claims[i], decisions[i].Kind
			switch {
			case f.Coverage == tiers.Unread, f.Tier == tiers.T0 && !green:
				t.Fatalf("passed without coverage or evidence: %+v", r)
			case policy.Blocks(f.Tier, finding) && kind != tiers.Waive:
				t.Fatalf("passed with a blocker: %+v", r)
			case claim.Status != tiers.ClaimWithdrawn && kind != tiers.Verified && (claim.Manual || !green):
				t.Fatalf("passed with an unproved claim: %+v", r)
			}
		}
		if slices.ContainsFunc(r.Matrix, func(c tiers.Cell) bool { return c.Status == tiers.CellFailed || c.Status == tiers.CellNotAssessed }) {
			t.Fatalf("passed with the matrix %s", cells(r))
		}
	})
	if passes == 0 {
		t.Error("nothing passed, so nothing was shown")
	}
}
