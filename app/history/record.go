package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/store"
)

// Entry is what one run of a job did.
type Entry struct {
	Job app.Job
	Run string
	// At is in UTC.
	At time.Time
	// Shown is the verdict that it published, and Ended how the pull request was found to have ended.
	Shown     *app.Publication
	Ended     State
	Exchanges []Exchange
	Tokens    int
}

// Empty reports whether the run did nothing that is recorded.
func (e Entry) Empty() bool { return e.Shown == nil && e.Ended == "" && len(e.Exchanges) == 0 }

func monthTally(t time.Time) string { return "verdicts/" + t.Format("2006-01") }

func score(t time.Time) float64 { return float64(t.UnixMicro()) }

// Record stores an entry, and writes nothing if it has no news. The pull request is
// written first, so that a crash may miss a round or a count but never doubles one.
// It returns the verdict if that is a new one: of another kind or tier, or on another commit.
func (h History) Record(ctx context.Context, e Entry) (verdict *Result, err error) {
	if h.Keep == 0 || e.Empty() {
		return nil, nil
	}
	pipe, day, counts := h.Redis.Pipeline(), e.At.Format(time.DateOnly), map[string]int{}
	if e.Tokens > 0 {
		counts[day+" tokens"] = e.Tokens
	}
	if e.Job.Kind == app.PullJob {
		verdict, err = h.addPull(ctx, pipe, e)
		if err == nil && len(e.Exchanges) > 0 {
			err = h.addCalls(ctx, pipe, e)
		}
		if err != nil {
			return nil, fmt.Errorf("record the history: %w", err)
		}
		if verdict != nil {
			counts[fmt.Sprintf("%s %s %s", day, verdict.Tier, verdict.Verdict)] = 1
		}
	}
	if store.Of(h.Redis, e.Job, nil).Count(ctx, pipe, monthTally(e.At), counts); pipe.Len() == 0 {
		return nil, nil
	}
	store.Enrol(ctx, pipe, e.Job)
	excess := pipe.ZRange(ctx, recentKey(e.Job), 0, -mostPulls-1)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("record the history: %w", err)
	}
	return verdict, h.forget(ctx, e.Job, excess.Val())
}

// addPull returns the verdict, if it is a new one.
func (h History) addPull(ctx context.Context, pipe redis.Pipeliner, e Entry) (verdict *Result, err error) {
	stored := h.Redis.Get(ctx, pullKey(e.Job))
	if err := stored.Err(); err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	// A damaged record is begun again, but a newer one is not overwritten.
	p, err := read[Pull](stored)
	if _, newer := errors.AsType[newerFormat](err); newer {
		return nil, err
	}
	was := p.Result
	var round *Round
	switch p.Job = e.Job; {
	case e.Shown != nil:
		round = p.absorb(*e.Shown, e.Run, e.At)
	case e.Ended != "" && p.Rounds > 0:
		p.State, p.Waiting = e.Ended, time.Time{}
	default:
		return nil, nil
	}
	if bytes.Equal(encode(p), []byte(stored.Val())) {
		return nil, nil
	}

	p.Updated = e.At
	pipe.Set(ctx, pullKey(e.Job), encode(p), h.Keep)
	if round != nil {
		pipe.RPush(ctx, roundsKey(e.Job), compress(round))
		pipe.LTrim(ctx, roundsKey(e.Job), -mostRounds, -1)
	}
	pipe.ZAdd(ctx, recentKey(e.Job), redis.Z{Score: score(e.At), Member: e.Job.Pull})
	pipe.ZRemRangeByScore(ctx, recentKey(e.Job), "-inf", fmt.Sprint(e.At.Add(-h.Keep).UnixMicro()))
	if p.Waiting.IsZero() {
		pipe.ZRem(ctx, waitingKey(e.Job), e.Job.Pull)
	} else {
		pipe.ZAdd(ctx, waitingKey(e.Job), redis.Z{Score: score(p.Waiting), Member: e.Job.Pull})
	}
	// This drops from the waiting those that are no longer among the recent.
	pipe.ZInterStore(ctx, waitingKey(e.Job), &redis.ZStore{Keys: []string{waitingKey(e.Job), recentKey(e.Job)}, Weights: []float64{1, 0}})
	for _, key := range []string{roundsKey(e.Job), callsKey(e.Job), recentKey(e.Job), waitingKey(e.Job)} {
		pipe.PExpire(ctx, key, h.Keep)
	}
	if was.Head != p.Head || was.Tier != p.Tier || was.Verdict != p.Verdict {
		verdict = &p.Result
	}
	return verdict, nil
}

func (h History) forget(ctx context.Context, repo app.Job, numbers []string) error {
	pipe := h.Redis.Pipeline()
	for _, member := range numbers {
		job := memberOf(repo, member)
		pipe.Unlink(ctx, pullKey(job), roundsKey(job), callsKey(job))
		pipe.ZRem(ctx, recentKey(repo), member)
		pipe.ZRem(ctx, waitingKey(repo), member)
	}
	_, err := pipe.Exec(ctx)
	return err
}

func memberOf(repo app.Job, member string) app.Job {
	number, _ := strconv.Atoi(member) // only numbers are added
	return repo.ForPull(number)
}
