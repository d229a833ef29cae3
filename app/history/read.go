package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// ErrUnknown is a record that expired, or never was.
var ErrUnknown = errors.New("there is no such record; it may have expired")

func read[T any](reply *redis.StringCmd) (value T, err error) {
	if errors.Is(reply.Err(), redis.Nil) {
		return value, ErrUnknown
	} else if reply.Err() != nil {
		return value, fmt.Errorf("read the history: %w", reply.Err())
	}
	return decode[T](reply.Val())
}

// Pull returns a job's pull request, or ErrUnknown.
func (h History) Pull(ctx context.Context, job app.Job) (Pull, error) {
	return read[Pull](h.Redis.Get(ctx, pullKey(job)))
}

// Pulls returns those of the jobs' pull requests that are remembered.
func (h History) Pulls(ctx context.Context, jobs []app.Job) (pulls []Pull, err error) {
	pipe, replies := h.Redis.Pipeline(), make([]*redis.StringCmd, len(jobs))
	for i, job := range jobs {
		replies[i] = pipe.Get(ctx, pullKey(job))
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("read the pull requests: %w", err)
	}
	for i, reply := range replies {
		if p, err := read[Pull](reply); err == nil {
			pulls = append(pulls, p)
		} else if !errors.Is(err, ErrUnknown) {
			return nil, fmt.Errorf("%s/%s#%d: %w", jobs[i].Owner, jobs[i].Repo, jobs[i].Pull, err)
		}
	}
	return pulls, nil
}

// Rounds returns each pull request's rounds, oldest first.
func (h History) Rounds(ctx context.Context, pulls ...Pull) (rounds [][]Round, err error) {
	pipe, replies := h.Redis.Pipeline(), make([]*redis.StringSliceCmd, len(pulls))
	for i, p := range pulls {
		replies[i] = pipe.LRange(ctx, roundsKey(p.Job), 0, -1)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("read the rounds: %w", err)
	}
	rounds = make([][]Round, len(pulls))
	for i, reply := range replies {
		if rounds[i], err = decodeAll[Round](reply.Val()); err != nil {
			return nil, err
		}
	}
	return rounds, nil
}

// Listing is the first pull requests of some repositories, and how many there are in all.
type Listing struct {
	Jobs  []app.Job
	Total int
}

// Recent lists the pull requests that last changed before a time, or any if it is zero, latest first.
func (h History) Recent(ctx context.Context, repos []app.Job, before time.Time, most int) (Listing, error) {
	end := "+inf"
	if !before.IsZero() {
		end = fmt.Sprint("(", before.UnixMicro())
	}
	return h.list(ctx, repos, most, -1, func(pipe redis.Pipeliner, repo app.Job) (*redis.ZSliceCmd, *redis.IntCmd) {
		return pipe.ZRevRangeByScoreWithScores(ctx, recentKey(repo), &redis.ZRangeBy{Min: "-inf", Max: end, Count: int64(most)}),
			pipe.ZCount(ctx, recentKey(repo), "-inf", end)
	})
}

// Waiting lists the pull requests that wait for an owner, longest first.
func (h History) Waiting(ctx context.Context, repos []app.Job, most int) (Listing, error) {
	return h.list(ctx, repos, most, 1, func(pipe redis.Pipeliner, repo app.Job) (*redis.ZSliceCmd, *redis.IntCmd) {
		return pipe.ZRangeWithScores(ctx, waitingKey(repo), 0, int64(most-1)), pipe.ZCard(ctx, waitingKey(repo))
	})
}

// list merges the head of each repository's sorted set, ascending for an order of 1.
func (h History) list(ctx context.Context, repos []app.Job, most, order int, ask func(redis.Pipeliner, app.Job) (*redis.ZSliceCmd, *redis.IntCmd)) (l Listing, err error) {
	pipe, heads, totals := h.Redis.Pipeline(), make([]*redis.ZSliceCmd, len(repos)), make([]*redis.IntCmd, len(repos))
	for i, repo := range repos {
		heads[i], totals[i] = ask(pipe, repo)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return l, fmt.Errorf("list the pull requests: %w", err)
	}
	type ranked struct {
		repo int
		redis.Z
	}
	var all []ranked
	for i := range repos {
		l.Total += int(totals[i].Val())
		for _, z := range heads[i].Val() {
			all = append(all, ranked{i, z})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return order * cmp.Compare(a.Score, b.Score) })
	for _, r := range all[:min(len(all), most)] {
		l.Jobs = append(l.Jobs, memberOf(repos[r.repo], fmt.Sprint(r.Member)))
	}
	return l, nil
}
