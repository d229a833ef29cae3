package tiers

import "slices"

// Kind is what a person decided.
type Kind string

// The kinds of decision.
const (
	Waive    Kind = "waive"
	Retier   Kind = "tier"
	Approve  Kind = "approve"
	Continue Kind = "continue"
	Override Kind = "override"
	// Verified is an owner's word that a claim holds.
	Verified Kind = "verified"
	// Dismiss is a maintainer's thumbs-down. It has no effect on a blocker.
	Dismiss Kind = "dismiss"
)

// Decision is what a person decided, bound to what they saw. Whoever makes one
// has already checked that the person may.
type Decision struct {
	Kind   Kind   `json:"kind"`
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
	Commit string `json:"commit"`
	// Self marks a decision on the person's own pull request.
	Self bool `json:"self_approved,omitempty"`
	// From is the other pull request on which the decision was made, if any.
	From int `json:"from_pull_request,omitempty"`

	// Findings are what a waiver or a dismissal covers, or the claims that were verified.
	Findings []Subject `json:"findings,omitempty"`
	// Tier and Paths are a confirmed tier and the files it was confirmed for.
	Tier  Tier     `json:"tier,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Patches are the file changes that an approval covers.
	Patches []string `json:"patches,omitempty"`
	// Change is the whole change that an override or an approval covers.
	Change string `json:"change,omitempty"`
	// Round is how many blocked rounds had passed at a continue, and Tokens how many were spent.
	Round  int `json:"round,omitempty"`
	Tokens int `json:"tokens,omitempty"`
}

// Subject is a finding or a claim as it was when someone decided on it.
type Subject struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Code string `json:"code_digest"`
}

// Subject is how a decision names f.
func (f Finding) Subject() Subject { return Subject{f.ID, f.Path, f.Code} }

// LastContinue is the latest continue, from which both limits count afresh. With
// none it is the zero decision, from which they count from nothing.
func LastContinue(decisions []Decision) Decision {
	for _, d := range slices.Backward(decisions) {
		if d.Kind == Continue {
			return d
		}
	}
	return Decision{}
}

// OutOfRounds reports whether the model has blocked as many rounds as it may.
func (p *Policy) OutOfRounds(rounds []Round, decisions []Decision) bool {
	return len(rounds)-LastContinue(decisions).Round >= p.Limits.Rounds
}

// ConfirmedTiers gives the tier that owners last confirmed for each path.
func ConfirmedTiers(decisions []Decision) map[string]Tier {
	confirmed := map[string]Tier{}
	for _, d := range decisions {
		for _, path := range d.Paths {
			confirmed[path] = d.Tier
		}
	}
	return confirmed
}
