package standin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"
)

// StatusState is the state of a commit status.
type StatusState string

// The states of a commit status.
const (
	StatusPending StatusState = "pending"
	StatusSuccess StatusState = "success"
	StatusFailure StatusState = "failure"
	StatusError   StatusState = "error"
)

// Status is a commit status, the older way for CI to report.
type Status struct {
	By, SHA, Context       string
	State                  StatusState
	Description, TargetURL string
}

type status struct {
	Status
	id      int64
	created time.Time
}

// ReportStatus adds a status to a commit. The newest of each context counts.
func (r *Repo) ReportStatus(spec Status) (err error) {
	defer r.s.lock()()
	if spec.By == "" || !slices.Contains([]StatusState{StatusPending, StatusSuccess, StatusFailure, StatusError}, spec.State) {
		return fmt.Errorf("the status %s needs By and a valid State", spec.Context)
	}
	if spec.SHA, err = r.resolve(spec.SHA); err != nil {
		return fmt.Errorf("report the status %s: %w", spec.Context, err)
	}
	spec.Context = cmp.Or(spec.Context, "default")
	added := status{spec, r.s.nextID(), r.s.Now()}
	r.statuses = append(r.statuses, added)
	emit(r, "status", "", spec.By, github.StatusEvent{
		ID: &added.id, SHA: &spec.SHA, Name: new(r.FullName()), Context: &spec.Context, State: new(string(spec.State)),
		Description: nullable(spec.Description), TargetURL: nullable(spec.TargetURL), CreatedAt: stamp(added.created), UpdatedAt: stamp(added.created),
	})
	return nil
}

// json has no creator, which the combined status lacks on GitHub too.
func (s status) json() *github.RepoStatus {
	return &github.RepoStatus{
		ID: &s.id, NodeID: nodeID("SC", s.id), Context: &s.Context, State: new(string(s.State)),
		Description: nullable(s.Description), TargetURL: nullable(s.TargetURL), CreatedAt: stamp(s.created), UpdatedAt: stamp(s.created),
	}
}

func (r *Repo) statusesOn(sha string) []status {
	return reversed(where(r.statuses, func(s status) bool { return s.SHA == sha }))
}

func listStatuses(c *call, sha string) reply {
	return ok(page(c, c.repo.statusesOn(sha), func(s status) *github.RepoStatus {
		rendered := s.json()
		rendered.Creator = c.s.userJSON(c.s.account(s.By))
		return rendered
	}))
}

func getCombinedStatus(c *call, sha string) reply {
	var latest []status
	seen := map[StatusState]bool{}
	for _, s := range c.repo.statusesOn(sha) {
		if !slices.ContainsFunc(latest, func(newer status) bool { return newer.Context == s.Context }) {
			latest, seen[s.State] = append(latest, s), true
		}
	}
	state := StatusSuccess
	switch {
	case seen[StatusFailure] || seen[StatusError]:
		state = StatusFailure
	case seen[StatusPending] || len(latest) == 0:
		state = StatusPending
	}
	return ok(github.CombinedStatus{State: new(string(state)), SHA: &sha, TotalCount: new(len(latest)), Statuses: page(c, latest, status.json)})
}
