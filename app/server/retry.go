package server

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
)

// mostAttempts is how often a job may fail in a row, over about a minute, before it is parked.
const mostAttempts = 8

var (
	errStopping = errors.New("the server is stopping")
	errDied     = errors.New("the job crashed")
)

// backoff doubles from half a second to ten minutes, with jitter so that the
// jobs of one outage do not all return at once.
func backoff(attempt int) time.Duration {
	wait := min(time.Second/2<<min(attempt-1, 20), 10*time.Minute)
	return wait/2 + rand.N(wait/2)
}

// spread lengthens a wait that many jobs share.
func spread(wait time.Duration) time.Duration { return wait + rand.N(time.Second/2+wait/10) }

// RetryAfter is how long to wait after a job's attempt has failed with err, and
// whether GitHub refused the request, which waiting seldom cures.
func RetryAfter(err error, attempt int) (wait time.Duration, refused bool) {
	if wait, limited := rateLimit(err); limited {
		return wait + backoff(1), false
	}
	return backoff(attempt), isRejection(err)
}

// ending says when a job runs next.
func (a attempt) ending(ctx context.Context, o app.Outcome, err error) queue.Ending {
	n := a.lease.Attempt
	turn, paced := errors.AsType[queue.Paced](err)
	switch wait, limited := rateLimit(err); {
	case errors.Is(err, errStopping), errors.Is(err, queue.ErrLost):
		return queue.Ending{Next: queue.Waiting}
	case limited:
		a.log.Warn("GitHub asked for a pause", "wait", wait)
		// Requests that go on during a limit can get an App banned, so the other jobs wait too.
		if err := a.Queue.Pause(ctx, a.lease.Job.Installation, wait); err != nil {
			a.log.Warn("could not pause the installation", "error", err)
		}
		return queue.Ending{Next: queue.Throttled, Wait: spread(wait), Attempts: n - 1}
	case paced:
		// An event still runs the job at once, in case it makes a green check wrong.
		a.log.Info("waiting for a turn to write", "wait", turn.Wait)
		return queue.Ending{Next: queue.Delayed, Wait: turn.Wait, KeepTurn: true}
	case err != nil:
		a.log.Error("the job failed", "attempt", n, "error", err)
		// git does not say why it was refused, so the token is suspect unless GitHub itself failed.
		if status(err) == 0 || isRejection(err) {
			a.GitHub.Forget(a.lease.Job.Installation)
		}
		if a.lease.Early > 0 && n <= mostAttempts {
			// A run that an event brought forward is an extra one, or a burst would turn a hiccup into a parked job.
			return queue.Ending{Next: queue.Delayed, Wait: max(a.lease.Early-time.Since(a.began), 0), Attempts: n - 1}
		}
		if n >= mostAttempts {
			return queue.Ending{Next: queue.Parked}
		}
		return queue.Ending{Next: queue.Delayed, Wait: backoff(n), Attempts: n}
	case o.Superseded:
		return queue.Ending{Next: queue.Settling, Wait: a.Queue.Settle}
	case o.Retry > 0:
		return queue.Ending{Next: queue.Delayed, Wait: o.Retry, Heeded: !o.Lagging}
	}
	return queue.Ending{Next: queue.Done, Heeded: true}
}

// giveUp says on the pull request that the job is parked. If GitHub cannot even
// be told that, the fault is an outage and not the job, which then keeps trying.
func (a attempt) giveUp(ctx context.Context, cause error) queue.Ending {
	class := "the repository or the queue could not be read"
	if errors.Is(cause, errDied) {
		class = "an internal error"
	} else if status(cause) != 0 {
		class = "GitHub refused a request"
	}
	// Even reporting has killed its workers, or there is nobody to report to.
	if a.lease.Attempt > mostAttempts+2 || a.lease.Job.RepoID == 0 {
		return queue.Ending{Next: queue.Parked}
	}
	err := guarded(ctx, func(ctx context.Context) error {
		session, err := a.session(ctx)
		if err != nil {
			return err
		}
		return a.App.GiveUp(ctx, session, a.lease.Job, class, a.id)
	})
	if err != nil && !isRejection(err) && !errors.Is(err, errDied) {
		a.log.Error("could not report the failure", "error", err)
		return queue.Ending{Next: queue.Delayed, Wait: backoff(mostAttempts + 1), Attempts: mostAttempts - 1}
	}
	return queue.Ending{Next: queue.Parked}
}
