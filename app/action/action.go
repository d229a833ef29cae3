// Package action runs the App's jobs inside a GitHub Actions workflow, with the
// workflow's token and no server. Between runs the ledger is in the check run alone.
package action

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/server"
	"github.com/tiergate/tiergate/reviewer"
)

const (
	// patience is how long a run holds its runner for a model or GitHub to recover.
	patience     = 2 * time.Minute
	mostFailures = 4
	// mostRepeats bounds the passes that follow each other without a wait, and how
	// often one job is woken.
	mostRepeats = 5
	// noBudget stands for the daily budget, which no run can keep count of.
	noBudget = math.MaxInt / 8
)

// Action is one run of the workflow's step.
type Action struct {
	Engine  *reviewer.Engine
	Session app.Session
	// Wait is the longest that a job holds the runner for anything, CI evidence above all.
	Wait time.Duration
	// ScratchDir holds the throwaway repositories, and RunID leads from a failed check to its log.
	ScratchDir, RunID string
}

// Connect makes the session of a workflow's token, without contacting GitHub.
func Connect(apiURL, token string, log *slog.Logger) (app.Session, error) {
	api, err := auth.ParseAPI(apiURL)
	if err != nil {
		return app.Session{}, err
	}
	store := newMemory()
	s := app.Session{Token: token, Store: store, Spend: store, Log: log}
	s.REST, s.GraphQL = api.Clients(github.NewClient(&http.Client{}).WithAuthToken(token).Client().Transport)
	return s, nil
}

// Identify names the App behind the token, which a token cannot be asked for. An
// id of 0 is looked up, since that of GitHub Actions differs between servers.
func Identify(ctx context.Context, rest *github.Client, slug string, id int64) (app.Identity, error) {
	if id == 0 {
		found, _, err := rest.Apps.Get(ctx, slug)
		if err != nil {
			return app.Identity{}, fmt.Errorf("look up the App %s, whose id can also be given as app-id: %w", slug, err)
		}
		id = found.GetID()
	}
	return app.Identity{ID: id, Login: slug + "[bot]"}, nil
}

// Result is how a job left its pull request or merge group.
type Result struct {
	Job app.Job
	// Check is nil where none is due, as on a closed pull request.
	Check *github.CheckRun
	// Unfinished means that a server would have come back to it later.
	Unfinished bool
}

// Run does the jobs and those that they wake. One that fails does not stop the rest.
func (a *Action) Run(ctx context.Context, jobs []app.Wake) ([]Result, error) {
	r := &run{Action: a, app: &app.App{Engine: a.Engine, ScratchDir: a.ScratchDir, DailyTokens: noBudget}}
	var results []Result
	var failures []error
	done := map[string]int{}
	for r.queue = slices.Clone(jobs); len(r.queue) > 0 && ctx.Err() == nil; {
		next := r.queue[0]
		r.queue = r.queue[1:]
		if done[next.Job.Key()]++; done[next.Job.Key()] > mostRepeats {
			continue
		}
		results = slices.DeleteFunc(results, func(old Result) bool { return old.Job.Key() == next.Job.Key() })
		if result, err := r.settle(ctx, next); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", subject(next.Job), r.giveUp(ctx, next.Job, err)))
		} else {
			results = append(results, result)
		}
	}
	return results, errors.Join(append(failures, ctx.Err())...)
}

type run struct {
	*Action
	app   *app.App
	queue []app.Wake
}

func (r *run) enqueue(w app.Wake) {
	if !slices.ContainsFunc(r.queue, func(queued app.Wake) bool { return queued.Job.Key() == w.Job.Key() }) {
		r.queue = append(r.queue, w)
	}
}

// settle reconciles until a pass changes nothing and nothing is worth waiting for.
// No lock spans workflow runs, so the pass after a write is what finds another
// pull request's verdict that landed on the commit at the same moment.
func (r *run) settle(ctx context.Context, w app.Wake) (Result, error) {
	var notes []app.Note
	if w.Note != nil {
		notes = append(notes, *w.Note)
	}
	start := time.Now()
	for failures, repeats := 0, 0; ; {
		outcome, now, changed, err := r.pass(ctx, w.Job, notes)
		if err != nil {
			failures++
			wait, refused := server.RetryAfter(err, failures)
			if refused && failures > 1 || failures == mostFailures || wait > patience || ctx.Err() != nil {
				return Result{}, err
			}
			r.Session.Log.WarnContext(ctx, "trying again", "after", wait, "error", err)
			sleep(ctx, wait)
			continue
		}
		if err := now.vouch(r.Session.Self); err != nil {
			return Result{}, err
		}
		failures = 0
		if !outcome.Lagging && !outcome.Superseded {
			notes = nil
		}
		again := changed || outcome.Superseded
		if repeats++; again && repeats < mostRepeats {
			continue
		}
		repeats = 0

		result := Result{Job: w.Job, Check: now.check, Unfinished: outcome.Retry > 0 || outcome.Superseded}
		left, brief := r.Wait-time.Since(start), min(r.Wait, patience)-time.Since(start)
		switch {
		case outcome.Retry == 0:
			return result, nil
		case outcome.Lagging:
			sleep(ctx, outcome.Retry)
		case now.running() && left > 0 && len(r.queue) > 0 && w.Job.Kind == app.GroupJob:
			r.enqueue(app.Wake{Job: w.Job}) // the pull requests that it waits for go first
			return result, nil
		case now.running() && left > 0:
			r.Session.Log.InfoContext(ctx, "waiting for other checks", "at_most", left.Round(time.Second))
			r.await(ctx, w.Job, now, min(outcome.Retry, left))
		case outcome.Retry < brief:
			sleep(ctx, outcome.Retry)
		default:
			return result, nil
		}
	}
}

// pass reconciles once, and tells whether GitHub shows anything new afterwards.
func (r *run) pass(ctx context.Context, job app.Job, notes []app.Note) (outcome app.Outcome, after glance, changed bool, err error) {
	before, err := r.glance(ctx, job)
	if err != nil {
		return outcome, after, false, err
	}
	outcome, err = r.app.Reconcile(ctx, r.Session, job, notes)
	for _, w := range outcome.Wake {
		r.enqueue(w)
	}
	if err == nil {
		after, err = r.glance(ctx, job)
	}
	return outcome, after, before.digest != after.digest, err
}

// giveUp puts the failure on the check, so that it is not left running or green.
func (r *run) giveUp(ctx context.Context, job app.Job, cause error) error {
	// A cancelled job has some seconds before the runner kills it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 7*time.Second)
	defer cancel()
	if err := r.app.GiveUp(ctx, r.Session, job, "its workflow failed", r.RunID); err != nil {
		r.Session.Log.WarnContext(ctx, "could not report the failure on the check", "error", err)
	}
	if _, refused := server.RetryAfter(cause, 1); refused {
		return fmt.Errorf("%w; the job needs the permissions checks: write, pull-requests: write, contents: read, issues: read and statuses: read", cause)
	}
	return cause
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
