package tiers

import "time"

// Reason is why a change cannot pass although no finding may stand against it.
type Reason string

// The reasons for a stop.
const (
	InvalidPolicy Reason = "invalid_policy"
	NoModel       Reason = "no_model"
	ModelFailed   Reason = "model_failed"
	Unreadable    Reason = "unreadable"
	CheckFailed   Reason = "check_unavailable"
	Draft         Reason = "draft"
	Outsider      Reason = "outside_contributor"
	OverBudget    Reason = "token_budget"
	Failed        Reason = "review_failed"
	RoundLimit    Reason = "round_limit"
	GuardedPath   Reason = "guarded_path"
	Approvals     Reason = "approvals"

	EvidenceFailed  Reason = "evidence_failed"
	EvidenceMissing Reason = "evidence_missing"
	EvidencePending Reason = "evidence_pending"
	UnverifiedClaim Reason = "unverified_claim"
	PlanApproval    Reason = "plan_approval"
	OutOfScope      Reason = "out_of_scope"

	// OtherPull is another pull request's verdict on the same commit or merge group.
	OtherPull Reason = "other_pull_request"
)

// Stop is one such reason, with the way out.
type Stop struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy"`
	// Retry is how soon trying again may clear the stop, or 0 if it will not.
	Retry time.Duration `json:"-"`
}

// Verdict is what the stop makes of a change that is otherwise clean.
func (s Stop) Verdict() Verdict {
	switch s.Reason {
	case InvalidPolicy, OtherPull, EvidenceFailed:
		return Blocked
	case RoundLimit, GuardedPath, Approvals, UnverifiedClaim, PlanApproval, OutOfScope:
		return NeedsOwner
	case EvidencePending:
		return Pending
	}
	return Incomplete
}
