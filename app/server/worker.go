package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/admin"
	"github.com/tiergate/tiergate/app/debt"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
)

// jobTimeout ends a run that hangs. What the model has answered by then is kept.
const jobTimeout = 45 * time.Minute

// work takes jobs until ctx ends, and waits for those it has.
func (s *Server) work(ctx context.Context) {
	jobs, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	free := make(chan struct{}, s.Workers)
	var running sync.WaitGroup
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			continue
		case free <- struct{}{}:
		}
		// Cancelling a read could lose sight of a job that Redis has already handed over.
		lease, err := s.Queue.Next(jobs)
		if lease != nil {
			running.Go(func() { defer func() { <-free }(); s.runJob(jobs, lease) })
			continue
		}
		if <-free; err != nil {
			s.Log.Warn("the queue is unavailable", "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
	defer time.AfterFunc(s.Drain, func() { interrupt(errStopping) }).Stop()
	running.Wait()
}

// attempt is one run of a job.
type attempt struct {
	*Server
	lease  *queue.Lease
	id     string
	began  time.Time
	log    *slog.Logger
	pushed chan struct{}
	trace  *admin.Trace
}

func (s *Server) logOf(job app.Job) *slog.Logger {
	log := s.Log.With("job", job.Key())
	if job.RepoID != 0 {
		log = log.With("repo", job.Owner+"/"+job.Repo)
	}
	if job.Pull != 0 {
		log = log.With("pr", job.Pull)
	}
	return log
}

func (s *Server) runJob(ctx context.Context, lease *queue.Lease) {
	a := attempt{Server: s, lease: lease, id: strings.ToLower(rand.Text()[:10]), began: time.Now(), pushed: make(chan struct{}, 1)}
	if a.log = s.logOf(lease.Job).With("run", a.id); lease.Delivery != "" {
		a.log = a.log.With("delivery", lease.Delivery)
	}
	// Routines would fill the log while nothing happens.
	level := slog.LevelDebug
	if lease.Job.Pull != 0 || lease.Delivery != "" {
		level = slog.LevelInfo
	}
	a.log.Log(ctx, level, "started", "attempt", lease.Attempt)
	a.trace = s.admin.Trace(lease, a.id)
	running, cancel := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	beating.Go(func() { a.heartbeat(running, cancel) })
	ending, wake := a.run(running)
	if err := a.trace.End(context.WithoutCancel(ctx), ending.Next); err != nil {
		a.log.Warn("the dashboard will lack this run", "error", err)
	}
	cancel(nil)
	beating.Wait()

	// If this fails, the lease runs out and the job is run again.
	if err := a.finish(context.WithoutCancel(ctx), ending, wake); err != nil {
		a.log.Warn("could not finish the job", "error", err)
		return
	}
	a.log.Log(ctx, level, "ended", "next", ending.Next, "wait", ending.Wait.Round(time.Millisecond), "took", time.Since(a.began).Round(time.Millisecond))
}

// run returns when the job runs next, and what else must.
func (a attempt) run(ctx context.Context) (queue.Ending, []queue.Event) {
	job := a.lease.Job
	switch {
	case job.RepoID != 0 && job.Kind != purgeJob && !a.serves(job.Owner):
		return queue.Ending{Next: queue.Done}, nil
	case a.lease.Paused > 0:
		return queue.Ending{Next: queue.Throttled, Wait: spread(a.lease.Paused), Attempts: a.lease.Attempt - 1}, nil
	}
	var outcome app.Outcome
	var wake []queue.Event
	err := errDied
	if a.lease.Attempt <= mostAttempts {
		err = guarded(ctx, func(ctx context.Context) (err error) {
			switch job.Kind {
			case rosterJob:
				wake, err = a.callRoster(ctx)
			case purgeJob:
				err = a.purge(ctx)
			default:
				outcome, err = a.reconcile(ctx)
			}
			return err
		})
	}
	if cause := context.Cause(ctx); err != nil && cause != nil {
		err = cause
	}
	if isRejection(err) && job.Kind != purgeJob && job.Installation != 0 {
		if standing, _ := a.standing(ctx, job); standing != installed {
			a.log.Info("dropped the job", "app", standing)
			return queue.Ending{Next: queue.Done}, []queue.Event{purgeOf(job)}
		}
	}
	for _, w := range outcome.Wake {
		wake = append(wake, queue.Event{Job: w.Job, Note: w.Note, Rest: a.restAfter(job.Kind)})
	}
	ending := a.ending(ctx, outcome, err)
	if ending.Next == queue.Parked {
		ending = a.giveUp(ctx, err)
		firstLine, _, _ := strings.Cut(secrets.MaskText(err.Error()), "\n")
		ending.Cause = fmt.Sprintf("%s (run %s)", templates.Shorten(firstLine, 500), a.id)
	}
	return ending, wake
}

func (a attempt) finish(ctx context.Context, ending queue.Ending, wake []queue.Event) error {
	ctx, done := context.WithTimeout(ctx, storeTimeout+time.Duration(len(wake))*10*time.Millisecond)
	defer done()
	for _, e := range wake {
		if err := a.Queue.Add(ctx, e); err != nil {
			return err
		}
	}
	err := a.lease.Finish(ctx, ending)
	if errors.Is(err, queue.ErrLost) {
		// GitHub cannot refuse a stale writer, so whatever this run wrote late is put right by another.
		return errors.Join(err, a.Queue.Add(ctx, queue.Event{Job: a.lease.Job}))
	}
	return err
}

// guarded keeps one job's panic or hang from taking the others with it.
func guarded(ctx context.Context, do func(context.Context) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w: %v\n%s", errDied, fault, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	return do(ctx)
}

func (a attempt) reconcile(ctx context.Context) (app.Outcome, error) {
	session, err := a.session(ctx)
	if err != nil {
		return app.Outcome{}, err
	}
	job, traced := a.lease.Job, a.trace.App(a.App)
	if job.Kind == SweepJob {
		result, err := debt.Tend(ctx, traced, session, job, time.Now())
		if result.Swept {
			a.log.Info("swept", "opened", result.Opened)
		}
		return app.Outcome{}, err
	}
	return traced.Reconcile(ctx, session, job, a.lease.Notes)
}

func (a attempt) session(ctx context.Context) (app.Session, error) {
	session, err := a.GitHub.Session(ctx, a.lease.Job.Installation, func(next http.RoundTripper) http.RoundTripper {
		return fenced{a.trace.GitHub(next), a.lease, a.Queue.Lease}
	})
	session.Store, session.Spend = store.Of(a.Queue.Redis, a.lease.Job, a.lease), store.Shared(a.Queue.Redis)
	session.Pushed, session.Log, session.Observer = a.pushed, a.log, a.trace
	return session, err
}

// heartbeat keeps the lease, and passes on news of a push. Only keeping the
// lease is a write, so it is done less often.
func (a attempt) heartbeat(ctx context.Context, cancel context.CancelCauseFunc) {
	renew, listen := time.Tick(a.Queue.Lease/4), time.Tick(200*time.Millisecond)
	for known := a.lease.Head; ; {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-renew:
			err = a.lease.Renew(ctx)
		case <-listen:
			var head string
			if head, err = a.lease.Latest(ctx); err == nil && head != known {
				known = head
				select {
				case a.pushed <- struct{}{}:
				default:
				}
			}
		}
		if errors.Is(err, queue.ErrLost) {
			cancel(err)
		}
	}
}
