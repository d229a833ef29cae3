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
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
)

// jobTimeout ends a run that hangs. What the model has answered by then is kept.
const jobTimeout = 45 * time.Minute

// work takes jobs until ctx ends, and waits for those it has.
func (s *Server) work(ctx context.Context) {
	jobs, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	consumer, free := rand.Text(), make(chan struct{}, s.Workers)
	var running sync.WaitGroup
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			continue
		case free <- struct{}{}:
		}
		// Cancelling a read could lose sight of a job that Redis has already handed over.
		lease, err := s.Queue.Next(jobs, consumer)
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
	defer time.AfterFunc(drainTime, func() { interrupt(errStopping) }).Stop()
	running.Wait()
}

// attempt is one run of a job.
type attempt struct {
	*Server
	lease  *queue.Lease
	id     string
	log    *slog.Logger
	pushed chan struct{}
}

func (s *Server) runJob(ctx context.Context, lease *queue.Lease) {
	a := attempt{Server: s, lease: lease, id: strings.ToLower(rand.Text()[:10]), pushed: make(chan struct{}, 1)}
	a.log = s.Log.With("run", a.id, "repo", lease.Job.Owner+"/"+lease.Job.Repo, "job", lease.Job.Key())
	running, cancel := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	beating.Go(func() { a.heartbeat(running, cancel) })

	outcome, err := a.reconcile(running)
	if cause := context.Cause(running); err != nil && cause != nil {
		err = cause
	}
	ending := a.ending(outcome, err)
	if ending.Next == queue.Parked {
		ending = a.giveUp(running, err)
	}
	cancel(nil)
	beating.Wait()

	// If these fail, the lease runs out and the job is run again.
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer done()
	for _, e := range outcome.Wake {
		if err := s.Queue.Add(ctx, queue.Event{Job: e.Job, Note: e.Note}); err != nil {
			a.log.Warn("could not wake a job", "error", err)
			return
		}
	}
	if err = lease.Finish(ctx, ending); errors.Is(err, queue.ErrLost) {
		// GitHub cannot refuse a stale writer, so whatever this run wrote late is put right by another.
		err = s.Queue.Add(ctx, queue.Event{Job: lease.Job})
	}
	if err != nil {
		a.log.Warn("could not finish the job", "error", err)
	}
}

func (a attempt) reconcile(ctx context.Context) (outcome app.Outcome, err error) {
	if a.lease.Attempt > mostAttempts {
		return outcome, errDied
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w: %v\n%s", errDied, fault, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	session, err := a.session(ctx)
	if err != nil {
		return outcome, err
	}
	return a.App.Reconcile(ctx, session, a.lease.Job, a.lease.Notes)
}

func (a attempt) session(ctx context.Context) (app.Session, error) {
	session, err := a.GitHub.Session(ctx, a.lease.Job.Installation, func(next http.RoundTripper) http.RoundTripper { return fenced{next, a.lease} })
	session.Store, session.Spend = store.Of(a.Queue.Redis, a.lease.Job, a.lease), store.Shared(a.Queue.Redis)
	session.Pushed, session.Log = a.pushed, a.log
	return session, err
}

// heartbeat keeps the lease, and passes on news of a push.
func (a attempt) heartbeat(ctx context.Context, cancel context.CancelCauseFunc) {
	beat := time.NewTicker(min(a.Queue.Lease/4, 100*time.Millisecond))
	defer beat.Stop()
	for known := a.lease.Head; ; {
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
		}
		if head, err := a.lease.Renew(ctx); errors.Is(err, queue.ErrLost) {
			cancel(err)
		} else if err == nil && head != known {
			known = head
			select {
			case a.pushed <- struct{}{}:
			default:
			}
		}
	}
}

// fenced sends a write only while the lease holds. If it is lost in the moment
// between, finishing the job finds that out and queues it again.
type fenced struct {
	next  http.RoundTripper
	lease *queue.Lease
}

func (f fenced) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		if _, err := f.lease.Renew(req.Context()); err != nil {
			if req.Body != nil {
				_ = req.Body.Close()
			}
			return nil, err
		}
	}
	return f.next.RoundTrip(req)
}
