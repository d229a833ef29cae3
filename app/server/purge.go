package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
)

// purgeJob deletes what is kept of a repository or, with none, of a whole installation.
const purgeJob app.JobKind = "purge"

func purgeOf(j app.Job) queue.Event {
	return queue.Event{Job: app.Job{Kind: purgeJob, Installation: j.Installation, RepoID: j.RepoID, Owner: j.Owner, Repo: j.Repo}}
}

func readInstallation(_ context.Context, _ *Server, p payload) ([]queue.Event, error) {
	return when(p.Action == "deleted", purgeOf(app.Job{Installation: p.Installation.ID}))
}

func readRemoval(_ context.Context, _ *Server, p payload) (events []queue.Event, _ error) {
	for _, r := range p.Removed {
		if owner, name, ok := strings.Cut(r.FullName, "/"); ok && r.ID != 0 {
			events = append(events, purgeOf(app.Job{Installation: p.Installation.ID, RepoID: r.ID, Owner: owner, Repo: name}))
		}
	}
	return events, nil
}

// standing is whether the App may still work where a job is.
type standing string

const (
	installed standing = "installed"
	suspended standing = "suspended"
	removed   standing = "removed"
)

// standing is installed unless GitHub says otherwise.
func (s *Server) standing(ctx context.Context, job app.Job) (standing, error) {
	var found *github.Installation
	var err error
	if job.RepoID == 0 {
		found, _, err = s.GitHub.AsApp().Apps.GetInstallation(ctx, job.Installation)
	} else {
		found, _, err = s.GitHub.AsApp().Apps.FindRepositoryInstallation(ctx, job.Owner, job.Repo)
	}
	switch {
	case status(err) == http.StatusNotFound, err == nil && found.GetID() != job.Installation:
		return removed, nil
	case err != nil:
		return installed, fmt.Errorf("ask whether the App is installed: %w", err)
	case found.SuspendedAt != nil:
		return suspended, nil
	}
	return installed, nil
}

// purge asks GitHub first, since the delivery may be older than a reinstall.
func (a attempt) purge(ctx context.Context) error {
	scope := a.lease.Job
	if standing, err := a.standing(ctx, scope); standing != removed {
		return err
	}
	err := a.Queue.Remove(ctx, func(j app.Job) bool {
		return j.Kind != purgeJob && j.Installation == scope.Installation && (scope.RepoID == 0 || j.RepoID == scope.RepoID)
	})
	if err != nil {
		return err
	}
	a.GitHub.Forget(scope.Installation)
	keys, err := store.Purge(ctx, a.Queue.Redis, scope)
	if err == nil {
		a.log.Info("deleted the data of what the App was removed from", "installation", scope.Installation, "keys", keys)
	}
	return err
}
