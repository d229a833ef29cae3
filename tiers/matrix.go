package tiers

import (
	"fmt"
	"slices"
	"strings"
)

// CellStatus is how a change did in one dimension.
type CellStatus string

// The statuses of a cell.
const (
	CellPassed      CellStatus = "passed"
	CellAdvisory    CellStatus = "advisory"
	CellFailed      CellStatus = "failed"
	CellWaived      CellStatus = "waived"
	CellNotRequired CellStatus = "not_required"
	CellNotAssessed CellStatus = "not_assessed"
)

// Cell is one row of the matrix.
type Cell struct {
	Dimension Dimension  `json:"dimension"`
	Status    CellStatus `json:"status"`
	// Evidence says what the status rests on.
	Evidence string `json:"evidence"`
}

func matrix(a Assessment, r Report) []Cell {
	cells := make([]Cell, len(Dimensions))
	for i, d := range Dimensions {
		cells[i] = cell(a, r, d)
	}
	return cells
}

func cell(a Assessment, r Report, d Dimension) Cell {
	findings := where(r.Findings, func(f Finding) bool { return f.Dimension == d })
	proofs := where(r.Evidence, func(p Proof) bool { return p.Dimension == d })
	unproved := len(where(r.Claims, func(c Claim) bool {
		return d == Reliability && c.Status != ClaimVerified && c.Status != ClaimWithdrawn
	}))
	var required, read int
	for _, f := range a.Files {
		if f.Due && slices.Contains(a.Policy.Asked(f.ReviewedAt()...), d) {
			required++
			if f.Coverage == Reviewed {
				read++
			}
		}
	}
	blocking := len(where(findings, Finding.Stands))
	advisory := len(where(findings, func(f Finding) bool { return f.Status == Open })) - blocking
	waived := len(where(findings, func(f Finding) bool { return f.Status == Waived }))
	checks := len(where(a.Checks, func(c CheckRun) bool { return c.Dimension == d }))
	// A change that could not be fetched has no files to count as unread.
	unknown := len(a.Files) == 0 && len(a.Stops) > 0

	var evidence []string
	say := func(when bool, text string) {
		if when {
			evidence = append(evidence, text)
		}
	}
	say(blocking > 0, fmt.Sprintf("%d blocking", blocking))
	say(advisory > 0, fmt.Sprintf("%d advisory", advisory))
	say(waived > 0, fmt.Sprintf("%d waived", waived))
	say(read < required, fmt.Sprintf("%d of %s not reviewed", required-read, Count(required, "file")))
	say(read == required && read > 0, Count(read, "file")+" reviewed")
	say(checks > 0, Count(checks, "machine check")+" run")
	say(unproved > 0, Count(unproved, "claim")+" not verified")
	var failed, missing bool
	for _, p := range proofs {
		evidence = append(evidence, fmt.Sprintf("CI %s %s", p.Check, p.Status))
		failed, missing = failed || p.Status == ProofFailed, missing || p.Status != ProofSucceeded
	}

	status := CellNotRequired
	switch {
	case blocking > 0 || failed:
		status = CellFailed
	case read < required || unknown || missing || unproved > 0:
		status = CellNotAssessed
	case advisory > 0:
		status = CellAdvisory
	case waived > 0:
		status = CellWaived
	case read > 0 || len(proofs) > 0:
		status = CellPassed
	}
	return Cell{d, status, strings.Join(evidence, ", ")}
}
