package tiers

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// ProofStatus is how one piece of evidence stands on a head.
type ProofStatus string

// The statuses of evidence.
const (
	ProofSucceeded ProofStatus = "succeeded"
	ProofFailed    ProofStatus = "failed"
	ProofWaiting   ProofStatus = "waiting"
	ProofSkipped   ProofStatus = "skipped"
	ProofOverdue   ProofStatus = "overdue"
)

// Proof is what CI showed for one piece of evidence.
type Proof struct {
	Check     string      `json:"check"`
	App       string      `json:"app"`
	Dimension Dimension   `json:"dimension"`
	Verifies  bool        `json:"verifies,omitempty"`
	Status    ProofStatus `json:"status"`
	Runs      []CIRun     `json:"runs,omitempty"`
}

func (p Proof) runsThat(states ...RunState) []CIRun {
	return where(p.Runs, func(run CIRun) bool { return slices.Contains(states, run.State) })
}

// prove wants at least one run, and every run that matches to have succeeded.
func (e Evidence) prove(ci CI) Proof {
	p := Proof{Check: e.Check, App: e.App, Dimension: e.Dimension, Verifies: e.Verifies}
	if !ci.Absent {
		p.Runs = where(ci.Runs, e.Covers)
		slices.SortStableFunc(p.Runs, func(a, b CIRun) int { return cmp.Compare(a.Name, b.Name) })
	}
	unfinished := len(p.Runs) == 0 || len(p.runsThat(RunRunning)) > 0
	switch {
	case len(p.runsThat(RunFailed)) > 0:
		p.Status = ProofFailed
	case unfinished && (ci.Absent || e.timeLeft(ci) > 0):
		p.Status = ProofWaiting
	case unfinished:
		p.Status = ProofOverdue
	case len(p.runsThat(RunSucceeded)) < len(p.Runs):
		p.Status = ProofSkipped
	default:
		p.Status = ProofSucceeded
	}
	return p
}

func (e Evidence) timeLeft(ci CI) time.Duration {
	return time.Duration(e.Deadline) - max(ci.Now.Sub(ci.Since), 0)
}

func (d *deciding) requireEvidence(ci CI) {
	r := d.report
	awaited := slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.runnable() && c.Status != ClaimVerified })
	for _, e := range d.Evidence() {
		proof := e.prove(ci)
		// An owner's word stands in for a check that never ran, but not for one that says otherwise.
		speaks := proof.Status == ProofFailed || proof.Status == ProofWaiting && len(proof.Runs) > 0
		if !awaited && !speaks && !d.Policy.callsFor(e, d.Files) {
			continue
		}
		r.Evidence = append(r.Evidence, proof)
		if proof.Status != ProofSucceeded {
			r.Stops = append(r.Stops, e.stop(proof, ci))
		}
	}
}

// stop words nothing by the clock, so that deciding again writes nothing new.
func (e Evidence) stop(p Proof, ci CI) Stop {
	const orOverride = " If it cannot run here, an owner comments `/tiergate override REASON`."
	var names []string
	for _, run := range p.Runs {
		if run.State == RunFailed || p.Status != ProofFailed && run.State != RunSucceeded {
			names = append(names, run.Name)
		}
	}
	if len(names) == 0 {
		names = []string{e.Check}
	}
	check := "The CI check " + Some(names)
	switch {
	case p.Status == ProofFailed:
		return Stop{Reason: EvidenceFailed, Detail: check + " failed on this commit.", Remedy: "Fix what it reports and push, or run it again if the fault was not in the code."}
	case p.Status == ProofSkipped:
		return Stop{Reason: EvidenceMissing, Detail: check + " was skipped on this commit, which proves nothing.", Remedy: "Make it run on this commit." + orOverride}
	case p.Status == ProofOverdue && len(p.Runs) == 0:
		return Stop{Reason: EvidenceMissing, Detail: fmt.Sprintf("%s was not reported by `%s` on this commit within %s.", check, e.App, e.Deadline),
			Remedy: "Start it on this commit, or correct `check` and `app` under `evidence` in the policy." + orOverride}
	case p.Status == ProofOverdue:
		return Stop{Reason: EvidenceMissing, Detail: fmt.Sprintf("%s did not finish within %s.", check, e.Deadline), Remedy: "Let it finish or run it again; a late result still counts." + orOverride}
	case ci.Absent:
		return Stop{Reason: EvidencePending, Detail: check + " must succeed on this change, and cannot be read from here.", Remedy: "Push, and the pull request waits for it."}
	}
	return Stop{Reason: EvidencePending, Detail: check + " has not finished on this commit.", Remedy: "Wait; the verdict follows when it finishes.", Retry: e.timeLeft(ci)}
}
