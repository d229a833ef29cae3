package tiers

import (
	"slices"
	"strings"
)

// Contract is what a change promises: the work it calls done, and its plans.
type Contract struct {
	Claims []Claim
	// Plans are those that bind the change.
	Plans []Plan
	// Outside are the changed files that the plans' scope does not cover.
	Outside []string
}

// ClaimKind is where a claim is made.
type ClaimKind string

// The kinds of claim.
const (
	FeatureClaim ClaimKind = "feature"
	TodoClaim    ClaimKind = "todo"
)

// ClaimStatus is how a claim stands.
type ClaimStatus string

// The statuses of a claim.
const (
	ClaimVerified   ClaimStatus = "verified"
	ClaimUnverified ClaimStatus = "unverified"
	ClaimFailed     ClaimStatus = "failed"
	ClaimWaiting    ClaimStatus = "waiting"
	// ClaimWithdrawn is a flip back to failing or unticked, which needs no proof.
	ClaimWithdrawn ClaimStatus = "withdrawn"
)

// Claim is a feature that a change flips to passing, or a todo that it ticks.
type Claim struct {
	ID   string    `json:"id"`
	Kind ClaimKind `json:"kind"`
	Path string    `json:"path"`
	Line int       `json:"line,omitempty"`
	Text string    `json:"text"`
	// Digest covers the text and every step.
	Digest string `json:"digest"`
	// Commands are what `tiergate verify` runs for it, with secrets masked.
	Commands []string `json:"commands,omitempty"`
	// Manual means that the commands do not cover every step.
	Manual bool        `json:"needs_person,omitempty"`
	Status ClaimStatus `json:"status"`
	// By is the evidence or the person that the status rests on.
	By string `json:"by,omitempty"`
}

// Subject is how a decision names c.
func (c Claim) Subject() Subject { return Subject{c.ID, c.Path, c.Digest} }

func (c Claim) runnable() bool { return c.Status != ClaimWithdrawn && len(c.Commands) > 0 }

// vouch marks the claims that an owner verified as they now read.
func (d *deciding) vouch() {
	r := d.report
	r.Claims = slices.Clone(d.Contract.Claims)
	for i := range r.Claims {
		c := &r.Claims[i]
		if c.Status == ClaimWithdrawn {
			continue
		}
		c.Status, c.By = ClaimUnverified, ""
		n := slices.IndexFunc(d.decisions, func(decision Decision) bool {
			return decision.Kind == Verified && slices.ContainsFunc(decision.Findings, func(s Subject) bool { return s.ID == c.ID && s.Code == c.Digest })
		})
		if n < 0 {
			continue
		}
		c.Status, c.By, d.used[n] = ClaimVerified, d.decisions[n].By, true
		// A finding that says only that no machine can verify the claim is answered too.
		for j, f := range r.Findings {
			if f.Rule == UnverifiableRule && f.Code == c.Digest && f.Status == Open {
				r.Findings[j].Status, r.Findings[j].WaivedBy = Waived, c.By
			}
		}
	}
}

// proveClaims lets evidence prove only what `tiergate verify` runs in full.
func (d *deciding) proveClaims() {
	r := d.report
	status, by := verification(r.Evidence)
	var unproved []string
	remedy := "An owner checks each and comments `/tiergate verified ID NOTE`, or the author takes the claim back."
	for i := range r.Claims {
		c := &r.Claims[i]
		switch {
		case c.runnable() && status == ClaimFailed:
			c.Status, c.By = status, by
		case c.Status != ClaimUnverified:
		case c.runnable() && !c.Manual && by != "":
			c.Status, c.By = status, by
		default:
			unproved = append(unproved, c.ID)
		}
	}
	if by == "" && slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Status == ClaimUnverified && c.runnable() && !c.Manual }) {
		remedy += " CI proves claims once the policy lists a check that runs `tiergate verify` under `evidence`, with `verifies: true`."
	}
	if len(unproved) > 0 {
		r.Stops = append(r.Stops, Stop{Reason: UnverifiedClaim, Remedy: remedy, Detail: "Called done, but no CI check can prove it: " + Some(unproved) + "."})
	}
}

// verification is the worst word of the verifying checks, and which gave it.
func verification(proofs []Proof) (ClaimStatus, string) {
	for _, step := range []struct {
		proof ProofStatus
		claim ClaimStatus
	}{
		{ProofFailed, ClaimFailed}, {ProofSkipped, ClaimUnverified}, {ProofOverdue, ClaimUnverified},
		{ProofWaiting, ClaimWaiting}, {ProofSucceeded, ClaimVerified},
	} {
		var checks []string
		for _, p := range proofs {
			if p.Verifies && p.Status == step.proof {
				checks = append(checks, p.Check)
			}
		}
		if len(checks) > 0 {
			return step.claim, strings.Join(checks, ", ")
		}
	}
	return ClaimUnverified, ""
}
