package server

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
)

// Routine is periodic work: every so often, a job of one kind for each repository.
// Being a job, it runs on one replica and is retried like any other. To add one,
// give App.Reconcile the kind and list it in Server.Routines.
type Routine struct {
	Kind app.JobKind
	// Every is the interval. Zero turns the routine off.
	Every time.Duration
	// Batch, if set, bounds the cost: an installation with n times as many
	// repositories is visited n times less often.
	Batch int
}

// SweepJob keeps a repository's debt issue and fix pull requests current, if its policy asks for that.
const SweepJob app.JobKind = "sweep"

// rosterJob fans a routine out: with no installation to each installation, and
// with one to its repositories.
const rosterJob app.JobKind = "roster"

// schedule starts a routine whenever it is due. Every replica tries, and Redis lets one through.
func (s *Server) schedule(ctx context.Context, r Routine) {
	if r.Every == 0 {
		return
	}
	every(ctx, min(r.Every/4, 15*time.Second), func() {
		// The workers already say when Redis is away.
		_ = s.Queue.Add(ctx, queue.Event{Job: app.Job{Kind: rosterJob, Routine: r.Kind}, Every: r.Every})
	})
}

func (s *Server) routine(kind app.JobKind) Routine {
	if i := slices.IndexFunc(s.Routines, func(r Routine) bool { return r.Kind == kind }); i >= 0 {
		return s.Routines[i]
	}
	return Routine{}
}

// restAfter is how long a parked job is safe from being woken by a job of that
// kind. A routine does try again in the end, in case an outage parked it.
func (s *Server) restAfter(kind app.JobKind) time.Duration { return 6 * s.routine(kind).Every }

func (a attempt) callRoster(ctx context.Context) ([]queue.Event, error) {
	job, list := a.lease.Job, a.repositories
	if job.Installation == 0 {
		list = a.installations
	}
	present, idle, err := list(ctx)
	if err != nil {
		return nil, err
	}
	missing, err := store.Roll(ctx, a.Queue.Redis, job.Installation, slices.Concat(present, idle))
	var events []queue.Event
	for _, gone := range missing {
		events = append(events, purgeOf(gone))
	}
	r := a.routine(job.Routine)
	for _, next := range present {
		e := queue.Event{Job: next}
		if next.RepoID != 0 && r.Batch > 0 && len(present) > r.Batch {
			// Half an interval short, so that the visit that is due does not just miss.
			e.Every = r.Every*time.Duration((len(present)-1)/r.Batch) + r.Every/2
		}
		events = append(events, e)
	}
	return events, err
}

// installations returns a job for each. The idle ones are still there, and get no work.
func (a attempt) installations(ctx context.Context) (jobs, idle []app.Job, err error) {
	found, err := app.All(func(page github.ListOptions) ([]*github.Installation, *github.Response, error) {
		return a.GitHub.AsApp().Apps.ListInstallations(ctx, &page)
	})
	if err != nil {
		return nil, nil, fmt.Errorf("list the installations: %w", err)
	}
	for _, i := range found {
		job := app.Job{Kind: rosterJob, Routine: a.lease.Job.Routine, Installation: i.GetID()}
		if i.SuspendedAt == nil && a.serves(i.GetAccount().GetLogin()) {
			jobs = append(jobs, job)
		} else {
			idle = append(idle, job)
		}
	}
	return jobs, idle, nil
}

func (a attempt) repositories(ctx context.Context) (jobs, idle []app.Job, err error) {
	session, err := a.session(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := app.All(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
		list, resp, err := session.REST.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, fmt.Errorf("list the installation's repositories: %w", err)
		}
		return list.Repositories, resp, nil
	})
	for _, r := range found {
		job := app.Job{Kind: a.lease.Job.Routine, Installation: a.lease.Job.Installation, RepoID: r.GetID(), Owner: r.GetOwner().GetLogin(), Repo: r.GetName()}
		if r.GetArchived() || r.GetDisabled() {
			idle = append(idle, job)
		} else {
			jobs = append(jobs, job)
		}
	}
	return jobs, idle, err
}
