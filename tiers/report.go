package tiers

import "slices"

// ReportVersion is the version of the report's JSON form.
const ReportVersion = 1

// Verdict is the answer to "may this merge?".
type Verdict string

// The verdicts.
const (
	Passed     Verdict = "passed"
	Blocked    Verdict = "blocked"
	Incomplete Verdict = "incomplete"
	NeedsOwner Verdict = "needs_owner"
	Pending    Verdict = "pending"
)

// Coverage is how far a file was examined.
type Coverage string

// The degrees of coverage.
const (
	Reviewed Coverage = "reviewed"
	Checked  Coverage = "checked"
	Excluded Coverage = "excluded"
	Unread   Coverage = "unread"
)

// File is one changed file.
type File struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	Tier    Tier   `json:"tier"`
	// AlsoTier is the laxer tier of a renamed file's other name, if that asks the model something that Tier does not.
	AlsoTier Tier     `json:"also_tier,omitempty"`
	Coverage Coverage `json:"coverage"`
	// Reason says why the file has its tier or, if it is excluded, why that is.
	Reason string `json:"reason"`
	// Note says why a file is unread or only checked.
	Note    string `json:"note,omitempty"`
	Guarded bool   `json:"guarded,omitempty"`

	// Due means that the policy wants the model to read the file.
	Due bool `json:"-"`
	// Patch is a digest of the file's change that survives a rebase.
	Patch string `json:"-"`
}

// ReviewedAt lists the tiers whose questions and rules the model gets for the file, its own first.
func (f File) ReviewedAt() []Tier {
	if f.AlsoTier == "" {
		return []Tier{f.Tier}
	}
	return []Tier{f.Tier, f.AlsoTier}
}

// RuleFile is a rule file that applied to the change.
type RuleFile struct {
	Path string `json:"path"`
	// LeftOut lists the headings of the sections that did not fit a call.
	LeftOut []string `json:"left_out,omitempty"`
}

// CheckRun is a machine check that applied to the change.
type CheckRun struct {
	ID        string    `json:"id"`
	Dimension Dimension `json:"dimension"`
}

// Usage is what was spent on the model.
type Usage struct {
	ModelCalls       int `json:"model_calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	// Cost is in the currency of the operator's prices, where there are any.
	Cost float64 `json:"cost,omitempty"`
}

// Tokens is the prompt and completion tokens together.
func (u Usage) Tokens() int { return u.PromptTokens + u.CompletionTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.ModelCalls + v.ModelCalls, u.PromptTokens + v.PromptTokens, u.CompletionTokens + v.CompletionTokens, u.Cost + v.Cost}
}

// Round is one review that the model blocked.
type Round struct {
	Head   string `json:"head"`
	Change string `json:"change"`
	Open   int    `json:"open"`
	Fixed  int    `json:"fixed"`
}

// Assessment is all that was learnt about a change, before anyone's decisions.
type Assessment struct {
	Policy     *Policy
	Base, Head string
	Files      []File
	Rules      []RuleFile
	Checks     []CheckRun
	Findings   []Finding
	Contract   Contract
	// Stops are the reasons for which something was not assessed.
	Stops []Stop
	Notes []string
	Usage Usage
	// Rounds are the earlier reviews that the model blocked, and Reviewed says
	// whether this one had the model judge anything new.
	Rounds   []Round
	Reviewed bool
	// Solo lets guarded paths through, flagged.
	Solo bool
	// Routine marks a trusted bot's version bump, which needs no owner.
	Routine bool
}

// Report is the outcome of a review, and the JSON that users get.
type Report struct {
	Version    int        `json:"version"`
	Verdict    Verdict    `json:"verdict"`
	Tier       Tier       `json:"tier"`
	TierReason string     `json:"tier_reason"`
	Base       string     `json:"base"`
	Head       string     `json:"head"`
	Files      []File     `json:"files"`
	Rules      []RuleFile `json:"rules"`
	Findings   []Finding  `json:"findings"`
	Matrix     []Cell     `json:"matrix"`
	Stops      []Stop     `json:"stops"`
	Override   *Decision  `json:"override"`
	Claims     []Claim    `json:"claims,omitempty"`
	Evidence   []Proof    `json:"evidence,omitempty"`
	Plans      []Plan     `json:"plans,omitempty"`
	// Decisions are those that bear on this change.
	Decisions []Decision `json:"decisions,omitempty"`
	Rounds    []Round    `json:"rounds,omitempty"`
	Notes     []string   `json:"notes,omitempty"`
	Usage     Usage      `json:"usage"`
}

// Blockers are the findings that stop the merge.
func (r Report) Blockers() []Finding { return where(r.Findings, Finding.Stands) }

// Advisories are the open findings that do not.
func (r Report) Advisories() []Finding {
	return where(r.Findings, func(f Finding) bool { return f.Status == Open && !f.Blocking })
}

// Stopped reports whether the change has a stop for that reason.
func (r Report) Stopped(reason Reason) bool {
	return slices.ContainsFunc(r.Stops, func(s Stop) bool { return s.Reason == reason })
}

// Covered lists the files that have coverage c.
func (r Report) Covered(c Coverage) []File {
	return where(r.Files, func(f File) bool { return f.Coverage == c })
}

// ChangeDigest names a whole change by its content.
func ChangeDigest(files []File) string {
	patches := make([]string, len(files))
	for i, f := range files {
		patches[i] = f.Patch
	}
	return Digest(patches...)
}

func where[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range all {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
