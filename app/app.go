// Package app makes a pull request on GitHub agree with its review. Start
// reading at pull.reconcile.
//
// A job never says what happened, only what to look at. It reads the present
// state, works out the wanted one and writes the difference, so running it
// twice, late or after a crash is safe. This package knows neither the web
// server nor Redis; a Session brings what it needs of them.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/reviewer"
)

// App is the operator's configuration.
type App struct {
	Engine *reviewer.Engine
	// ScratchDir holds the throwaway repositories. Empty is the system's.
	ScratchDir string
	// DailyTokens is the budget of all repositories together, for a UTC day.
	DailyTokens int
}

// Identity is the App's account on GitHub.
type Identity struct {
	ID    int64
	Login string
}

// Session is one job's access to GitHub and to storage.
type Session struct {
	Self    Identity
	REST    *github.Client
	GraphQL *githubv4.Client
	// Token is the credential for git.
	Token string
	// CanPush means that the App has the optional contents: write permission.
	CanPush bool

	// Store is the job's repository's alone, and Spend is shared by all.
	Store Store
	Spend Tallies
	// Pushed signals that the pull request may have a newer head.
	Pushed <-chan struct{}
	Log    *slog.Logger
	// Observer may be nil.
	Observer Observer
}

// Tallies are named sets of counters.
type Tallies interface {
	// Tally adds to some counters of a set, and returns all of the set.
	Tally(ctx context.Context, name string, add map[string]int) (map[string]int, error)
}

// Store is one repository's storage. It may lose anything: decisions and open
// findings are also in the check run, and the rest is reviewed afresh.
type Store interface {
	reviewer.Cache
	Tallies
	// Load returns nil for a pull request that has no stored state.
	Load(ctx context.Context, pull int) ([]byte, error)
	Save(ctx context.Context, pull int, state []byte, keep time.Duration) error
	// Track and Untrack keep the set of pull requests that a run has looked at and
	// none has since tidied as closed. Tracked lists it.
	Track(ctx context.Context, pull int) error
	Untrack(ctx context.Context, pull int) error
	Tracked(ctx context.Context) ([]int, error)
	// Lock waits for a lock that lapses after LockTime.
	Lock(ctx context.Context, name string) (unlock func(), err error)
}

// LockTime is how long a Store's lock holds.
const LockTime = time.Minute

// Outcome is what is left to do after a job.
type Outcome struct {
	// Retry is how soon the job should run again, or 0.
	Retry time.Duration
	// Lagging means that GitHub does not yet show what the notes announce, so the
	// retry needs them again.
	Lagging bool
	// Superseded means that the pull request changed under the job.
	Superseded bool
	// Wake are other jobs whose result this one has changed.
	Wake []Wake
}

func (o *Outcome) retryIn(wait time.Duration) {
	if wait > 0 && (o.Retry == 0 || wait < o.Retry) {
		o.Retry = wait
	}
}

// run is one job in progress.
type run struct {
	*App
	Session
	job     Job
	notes   []Note
	outcome Outcome
}

var errSuperseded = errors.New("the pull request changed during its review")

// Reconcile does one job. After an error it may simply be run again.
func (a *App) Reconcile(ctx context.Context, s Session, job Job, notes []Note) (Outcome, error) {
	r := &run{App: a, Session: s, job: job, notes: notes}
	var err error
	switch job.Kind {
	case PullJob:
		p := &pull{run: r}
		if err = p.reconcile(ctx); err == nil {
			err = p.leaveReceipt(ctx)
		}
	case PatrolJob:
		err = r.patrol(ctx)
	case GroupJob:
		err = r.reconcileGroup(ctx)
	case CommitJob:
		err = r.wakeCommit(ctx)
	case BranchJob:
		err = r.wakeBranch(ctx)
	default:
		err = fmt.Errorf("unknown kind of job %q", job.Kind)
	}
	if errors.Is(err, errSuperseded) {
		r.outcome.Superseded, err = true, nil
	}
	return r.outcome, err
}
