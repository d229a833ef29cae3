package tiers

import "strconv"

// Source is who raised a finding.
type Source string

// The sources.
const (
	FromCheck    Source = "check"
	FromModel    Source = "model"
	FromContract Source = "contract"
)

// Status is where a finding stands.
type Status string

// The statuses.
const (
	Open   Status = "open"
	Fixed  Status = "fixed"
	Waived Status = "waived"
)

// Finding is one fault in a change.
type Finding struct {
	ID     string `json:"id"`
	Source Source `json:"source"`
	// Rule is a check's id, or the rule file that the model cited, with RuleLine in it.
	Rule     string `json:"rule,omitempty"`
	RuleLine int    `json:"rule_line,omitempty"`

	Path string `json:"path"`
	// Line and EndLine count from 1, and are 0 for a finding with no place in its file.
	Line    int `json:"line"`
	EndLine int `json:"end_line,omitempty"`
	// Removed means that the lines are deleted ones, counted in the old file.
	Removed bool `json:"removed,omitempty"`
	// InDiff means that the lines lie in one hunk, so that a comment can sit on them.
	InDiff bool `json:"-"`
	// Quote is the text of those lines, with secrets masked.
	Quote string `json:"quote,omitempty"`
	// Code is a digest of what the finding is about. A waiver ends when it changes.
	Code string `json:"code_digest,omitempty"`

	Dimension Dimension `json:"dimension"`
	Severity  Severity  `json:"severity"`
	// AlwaysBlocks marks a fault in the gate's own files, which no tier tolerates.
	AlwaysBlocks bool   `json:"always_blocks,omitempty"`
	Blocking     bool   `json:"blocking"`
	Status       Status `json:"status"`

	Title  string `json:"title"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
	// Suggestion replaces Line to EndLine exactly. An empty one deletes them.
	Suggestion *string `json:"suggestion,omitempty"`

	WaivedBy string `json:"waived_by,omitempty"`
}

// Stands reports whether the finding stops the merge now.
func (f Finding) Stands() bool { return f.Blocking && f.Status == Open }

// Topic is what the finding counts under: its rule, or else its dimension.
func (f Finding) Topic() string {
	if f.RuleLine > 0 {
		return f.Rule + ":" + strconv.Itoa(f.RuleLine)
	}
	if f.Rule != "" {
		return f.Rule
	}
	return string(f.Dimension)
}
