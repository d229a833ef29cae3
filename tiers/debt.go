package tiers

import (
	"cmp"
	"time"
)

// SweepPolicy is the policy's sweep key: what the server does about old debt.
type SweepPolicy struct {
	// Every is zero unless the key was written.
	Every Duration `yaml:"every"`
	Issue *bool    `yaml:"issue"`
	// FixPRs is how many fix pull requests may be open at once.
	FixPRs int `yaml:"fix_prs"`
}

func (p *Policy) settleSweep() error {
	const mostFixPRs = 20
	if !p.written("sweep") {
		return nil
	}
	s := &p.Sweep
	s.Every, s.Issue = cmp.Or(s.Every, Duration(7*24*time.Hour)), cmp.Or(s.Issue, new(true))
	switch {
	case s.Every < Duration(time.Hour):
		return p.errorAt("sweep.every", "sweep.every must be at least 1h")
	case s.FixPRs < 0 || s.FixPRs > mostFixPRs:
		return p.errorAt("sweep.fix_prs", "sweep.fix_prs must be from 0 to %d", mostFixPRs)
	}
	return nil
}

// Debt is every violation of the machine checks in one tree.
type Debt struct {
	Version int `json:"version"`
	// Commit is empty for a work tree.
	Commit string `json:"commit,omitempty"`
	Files  int    `json:"files"`
	Bytes  int    `json:"bytes"`
	Total  int    `json:"total"`

	ByCheck   []DebtGroup `json:"by_check"`
	ByTier    []DebtGroup `json:"by_tier"`
	ByPackage []DebtGroup `json:"by_package"`
	// Trend is the debt of earlier commits under the same policy, oldest first.
	Trend []DebtPoint `json:"trend,omitempty"`

	Violations []Violation `json:"violations"`
	// Stops say what could not be checked, so that the true debt may be more.
	Stops []Stop   `json:"stops"`
	Notes []string `json:"notes,omitempty"`
	Fixes *Fixes   `json:"fixes,omitempty"`
}

// Paid reports whether everything was checked and nothing found.
func (d Debt) Paid() bool { return d.Total == 0 && len(d.Stops) == 0 }

// Violation is a finding in old code. Blocking says that it would block if it were new.
type Violation struct {
	Finding
	Tier    Tier   `json:"tier"`
	Package string `json:"package"`
}

// DebtGroup is the debt of one check, tier or package.
type DebtGroup struct {
	Name  string       `json:"name"`
	Count int          `json:"count"`
	Tiers map[Tier]int `json:"tiers,omitempty"`
	// Before is the count at the start of the trend, if there is one.
	Before *int `json:"before,omitempty"`
}

// DebtPoint is the debt at an earlier commit.
type DebtPoint struct {
	Commit string         `json:"commit"`
	Date   string         `json:"date,omitempty"`
	Total  int            `json:"total"`
	Checks map[string]int `json:"by_check"`
}

// Fixes is what an attempt to pay debt down did and did not do.
type Fixes struct {
	Kept    []Fix `json:"kept"`
	Dropped []Fix `json:"dropped"`
	Usage   Usage `json:"usage"`
}

// Fix is about some violations of one check in one file.
type Fix struct {
	Path    string `json:"path"`
	Check   string `json:"check"`
	Count   int    `json:"count"`
	ByModel bool   `json:"by_model,omitempty"`
	// Reason says why it was dropped.
	Reason string `json:"reason,omitempty"`
}
