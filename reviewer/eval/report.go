package eval

import (
	"slices"

	"github.com/tiergate/tiergate/tiers"
)

// Status says whether a case counts in the totals.
type Status string

// The statuses.
const (
	Scored  Status = "scored"
	Waiting Status = "waiting"
	Failed  Status = "failed"
)

// Report is the outcome of an evaluation. Its totals cover scored cases only.
type Report struct {
	Version         int       `json:"version"`
	Cases           []*Result `json:"cases"`
	Scored          int       `json:"scored"`
	Score           Score     `json:"score"`
	BeforeChallenge *Score    `json:"before_challenge,omitempty"`
	Audit           *Audit    `json:"audit,omitempty"`
	Tokens          Tokens    `json:"tokens"`
	// Judge is what the scoring cost, which is no part of a review.
	Judge     tiers.Usage `json:"judge_tokens"`
	Estimated bool        `json:"tokens_estimated"`
	// Requests are the files that wait for an answer.
	Requests []string `json:"requests"`
}

// Complete reports whether every case was scored.
func (r Report) Complete() bool { return r.Scored == len(r.Cases) }

// Tokens keeps the finding pass apart from a review's other calls.
type Tokens struct {
	Finding tiers.Usage `json:"finding_pass"`
	Other   tiers.Usage `json:"other_passes"`
}

// Result is the outcome of one case.
type Result struct {
	ID              string        `json:"id"`
	Kind            Kind          `json:"kind,omitempty"`
	Tier            tiers.Tier    `json:"tier"`
	Status          Status        `json:"status"`
	Note            string        `json:"note,omitempty"`
	Requests        []string      `json:"requests,omitempty"`
	Verdict         tiers.Verdict `json:"verdict,omitempty"`
	Score           *Score        `json:"score,omitempty"`
	BeforeChallenge *Score        `json:"before_challenge,omitempty"`
	Tokens          Tokens        `json:"tokens"`
	Misses          []Label       `json:"misses,omitempty"`
	False           []Finding     `json:"false_findings,omitempty"`
	// Findings are all that were proposed, refuted ones included.
	Findings []Finding `json:"findings,omitempty"`

	labels  []Label
	audited tiers.Usage
}

func (r *Result) fail(why string) { r.Status, r.Note = Failed, why }

func (r *Result) wait(files ...string) {
	slices.Sort(files)
	r.Status, r.Requests = Waiting, slices.Compact(files)
	r.Note = "for " + tiers.Count(len(r.Requests), "answer")
}

// Finding is a finding and what became of it.
type Finding struct {
	tiers.Finding
	// Refuted means that the challenge dropped it, so it was not posted.
	Refuted bool `json:"refuted,omitempty"`
	// Matches are indexes into the case's labels, and Reason is the judge's.
	Matches []int   `json:"matches,omitempty"`
	Reason  string  `json:"ruling,omitempty"`
	Audit   *Ruling `json:"audit,omitempty"`
}
