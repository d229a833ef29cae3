package tiers

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Evidence is a CI check that must have succeeded on the head under review.
type Evidence struct {
	// Check is the check's name, in which "*" stands for any text.
	Check string `yaml:"check"`
	// Paths and Tiers say which changed files call for it. Left out, all do.
	Paths     Globs     `yaml:"paths"`
	Tiers     []Tier    `yaml:"tiers"`
	Dimension Dimension `yaml:"dimension"`
	// App is who must have reported it. Anyone who can push can post a commit
	// status of any name, so it is never "anyone" unless the policy says "*".
	App      string   `yaml:"app"`
	Deadline Duration `yaml:"deadline"`
	// Verifies says that the check runs `tiergate verify`, and so proves claims.
	Verifies bool `yaml:"verifies"`
	// Annotations makes findings of the run's annotations.
	Annotations bool `yaml:"annotations"`
}

// RunState is how a CI check stands.
type RunState string

// The states of a run. Any other counts as RunSkipped.
const (
	RunRunning   RunState = "running"
	RunSucceeded RunState = "succeeded"
	RunFailed    RunState = "failed"
	RunSkipped   RunState = "skipped"
)

// CIRun is a check run or a commit status.
type CIRun struct {
	Name  string   `json:"name"`
	App   string   `json:"app"`
	State RunState `json:"state"`
	URL   string   `json:"url,omitempty"`
	// Person marks a status from a user's account, whose login may be any App's name.
	Person bool `json:"person,omitempty"`
}

// CI is the latest run of each check on the exact head under review.
type CI struct {
	Runs []CIRun
	// Deadlines count from Since.
	Since, Now time.Time
	// Absent means that there is no CI to read, as on the command line.
	Absent bool
}

// ownCheck spares a job called "tiergate verify" or "tiergate-verify".
func ownCheck(name string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(name), "tiergate")
	return ok && (rest == "" || strings.HasPrefix(rest, " (") || strings.HasPrefix(rest, "/"))
}

// wildcard is not a path match: check names hold slashes and brackets as plain text.
func wildcard(pattern, name string) bool {
	if !strings.Contains(pattern, "*") {
		return strings.EqualFold(pattern, name)
	}
	matched, _ := regexp.MatchString("(?is)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", name)
	return matched
}

// Covers reports whether run is one of those that e asks for.
func (e Evidence) Covers(run CIRun) bool {
	if run.Person && strings.HasSuffix(strings.ToLower(e.App), "[bot]") {
		return false
	}
	return !ownCheck(run.Name) && wildcard(bareLogin(e.App), bareLogin(run.App)) && wildcard(e.Check, run.Name)
}

func (p *Policy) callsFor(e Evidence, files []File) bool {
	listed := func(t Tier) bool { return slices.Contains(e.Tiers, t) }
	return slices.ContainsFunc(files, func(f File) bool {
		return (e.Paths.admit(f.Path) || f.OldPath != "" && e.Paths.admit(f.OldPath)) &&
			(len(e.Tiers) == 0 || slices.ContainsFunc(p.HeldTo(f.Tier, f.Path, f.OldPath), listed))
	})
}

// Required lists the evidence that the changed files call for.
func (p *Policy) Required(files []File) []Evidence {
	return where(p.Evidence, func(e Evidence) bool { return p.callsFor(e, files) })
}

// Evidence lists all the evidence that Decide may look at: what the files call
// for, and what a claim needs. With none, CI need not be read.
func (a Assessment) Evidence() []Evidence {
	// A claim can come in a change that touches none of a verifying check's paths.
	onlyClaimed := slices.ContainsFunc(a.Contract.Claims, Claim.runnable) &&
		!slices.ContainsFunc(a.Policy.Required(a.Files), func(e Evidence) bool { return e.Verifies })
	return where(a.Policy.Evidence, func(e Evidence) bool { return e.Verifies && onlyClaimed || a.Policy.callsFor(e, a.Files) })
}

func (p *Policy) settleEvidence() error {
	for i := range p.Evidence {
		e, key := &p.Evidence[i], fmt.Sprintf("evidence[%d]", i)
		switch e.Check = strings.TrimSpace(e.Check); {
		case e.Check == "":
			return p.errorAt(key, "evidence needs the name of a check")
		case ownCheck(e.Check):
			return p.errorAt(key+".check", "%q is Tiergate's own check, which cannot be its own evidence", e.Check)
		}
		e.App = cmp.Or(strings.TrimSpace(e.App), "github-actions")
		e.Dimension = cmp.Or(e.Dimension, Reliability)
		e.Deadline = cmp.Or(e.Deadline, Duration(time.Hour))
	}
	return nil
}
