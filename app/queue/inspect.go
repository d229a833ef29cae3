package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// Depth counts the jobs by state.
type Depth struct {
	// Active jobs are waiting or running.
	Active, Delayed, Parked int
}

// Depth leaves out the parked jobs that have expired.
func (q *Queue) Depth(ctx context.Context) (Depth, error) {
	pipe := q.Redis.Pipeline()
	expired := strconv.FormatInt(time.Now().AddDate(0, 0, -7).UnixMilli(), 10)
	active, delayed, parked := pipe.XLen(ctx, stream), pipe.ZCard(ctx, prefix+"due"), pipe.ZCount(ctx, prefix+"parked", expired, "+inf")
	if _, err := pipe.Exec(ctx); err != nil {
		return Depth{}, fmt.Errorf("count the jobs: %w", err)
	}
	return Depth{int(active.Val()), int(delayed.Val()), int(parked.Val())}, nil
}

// Age is how long the job that has been ready the longest has waited for a worker.
func (q *Queue) Age(ctx context.Context) (time.Duration, error) {
	waited, err := q.step(ctx, "age", "").Int64()
	if err != nil {
		return 0, fmt.Errorf("read the queue's age: %w", err)
	}
	return time.Duration(waited) * time.Millisecond, nil
}

// ParkedJob is a job that was given up on.
type ParkedJob struct {
	Key   string
	Job   app.Job
	Since time.Time
	Cause string
}

// Parked lists the jobs that were parked last.
func (q *Queue) Parked(ctx context.Context, most int) (jobs []ParkedJob, err error) {
	keys, err := q.Redis.ZRevRangeWithScores(ctx, prefix+"parked", 0, int64(most-1)).Result()
	pipe, replies := q.Redis.Pipeline(), make([]*redis.MapStringStringCmd, len(keys))
	for i, key := range keys {
		replies[i] = pipe.HGetAll(ctx, fmt.Sprint(prefix, "job:", key.Member))
	}
	if err == nil {
		_, err = pipe.Exec(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("list the parked jobs: %w", err)
	}
	for i, key := range keys {
		if fields := replies[i].Val(); State(fields["state"]) == Parked {
			job := ParkedJob{Key: fmt.Sprint(key.Member), Since: time.UnixMilli(int64(key.Score)), Cause: fields["cause"]}
			_ = json.Unmarshal([]byte(fields["spec"]), &job.Job) // a damaged job is still listed, by its key
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// Retry runs a parked job again, with all its attempts. It leaves any other job alone.
func (q *Queue) Retry(ctx context.Context, key string) (wasParked bool, err error) {
	if wasParked, err = q.step(ctx, "retry", key).Bool(); err != nil {
		return false, fmt.Errorf("retry the job: %w", err)
	}
	return wasParked, nil
}
