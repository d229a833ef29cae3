package server

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"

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

// response is GitHub's answer behind an error, if it gave one.
func response(err error) *http.Response {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response
	}
	if answer, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		return answer.Response
	}
	return nil
}

// status is that of GitHub's answer behind an error, or 0.
func status(err error) int {
	if answer := response(err); answer != nil { //nolint:bodyclose // the client has closed it
		return answer.StatusCode
	}
	return 0
}

// isRejection reports whether GitHub said no, as opposed to not answering.
func isRejection(err error) bool {
	_, limited := rateLimit(err)
	return status(err)/100 == 4 && !limited
}

// rateLimit says how long GitHub has asked us to wait.
func rateLimit(err error) (time.Duration, bool) {
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return max(time.Until(limit.Rate.Reset.Time), 0), true
	}
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		if limit.RetryAfter == nil {
			return time.Minute, true
		}
		return max(*limit.RetryAfter, 0), true
	}
	if limit, ok := errors.AsType[graphQLLimit](err); ok {
		return limit.wait, true
	}
	if answer := response(err); answer != nil { //nolint:bodyclose // the client has closed it
		return askedToWait(answer)
	}
	return 0, false
}

func askedToWait(answer *http.Response) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(answer.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(answer.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && answer.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0), true
	}
	return time.Minute, answer.StatusCode == http.StatusTooManyRequests
}
