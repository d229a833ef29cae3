// Package queue holds jobs in Redis Streams, so that none that was acknowledged
// is lost and no two workers hold the same one.
//
//	tiergate:jobs        stream     keys of the jobs that are ready, with a consumer group
//	tiergate:job:KEY     hash       v, spec, state, generation, head, attempts, and the holder's token and entry
//	tiergate:notes:KEY   list       what webhooks told the job, until it has run
//	tiergate:due         sorted set keys of the delayed jobs, by when they are due
//	tiergate:parked      sorted set keys of the jobs that were given up on
//	tiergate:seen:GUID   string     a delivery that was stored
//
// A key has one job, however many events arrive. One that arrives during a run
// raises the generation, so the job runs once more. If a worker dies, its entry
// stays pending, and another claims it when the lease has passed.
package queue

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

const (
	prefix = "tiergate:"
	stream = prefix + "jobs"
	group  = "workers"
)

//go:embed queue.lua
var source string

// script runs every change of a job's state as one atomic step.
var script = redis.NewScript(source)

// Queue is the jobs of one Redis.
type Queue struct {
	Redis redis.UniversalClient
	// Lease is how long a silent worker keeps its job.
	Lease time.Duration
	// Settle is how long a burst of pushes must pause before it is reviewed.
	Settle time.Duration
}

func (q *Queue) step(ctx context.Context, name, key string, args ...any) *redis.Cmd {
	return script.Run(ctx, q.Redis, []string{stream}, append([]any{name, key, time.Now().UnixMilli()}, args...)...)
}

// Event is a reason to run a job.
type Event struct {
	Job app.Job
	// Delivery, if set, makes a repeat of the event do nothing.
	Delivery string
	// Head is the commit that the event announces, if any.
	Head string
	Note *app.Note
}

// Add stores an event. When it returns nil, the job will run.
func (q *Queue) Add(ctx context.Context, e Event) error {
	spec, err := json.Marshal(e.Job)
	var note []byte
	if err == nil && e.Note != nil {
		note, err = json.Marshal(e.Note)
	}
	if err == nil {
		err = q.step(ctx, "add", e.Job.Key(), spec, e.Delivery, e.Head, note, q.Settle.Milliseconds()).Err()
	}
	if err != nil {
		return fmt.Errorf("store the job %s: %w", e.Job.Key(), err)
	}
	return nil
}

// Next waits a moment for a job, and returns nil if none came. A job whose
// worker has gone silent comes first.
func (q *Queue) Next(ctx context.Context, consumer string) (*Lease, error) {
	const wait = 200 * time.Millisecond
	if err := q.step(ctx, "promote", "").Err(); err != nil {
		return nil, fmt.Errorf("release the delayed jobs: %w", err)
	}
	entries, _, err := q.Redis.XAutoClaim(ctx, &redis.XAutoClaimArgs{Stream: stream, Group: group, Consumer: consumer, MinIdle: q.Lease, Start: "0", Count: 1}).Result()
	if err == nil && len(entries) == 0 {
		var read []redis.XStream
		read, err = q.Redis.XReadGroup(ctx, &redis.XReadGroupArgs{Group: group, Consumer: consumer, Streams: []string{stream, ">"}, Count: 1, Block: wait}).Result()
		if err == nil {
			entries = read[0].Messages
		}
	}
	switch {
	case err == nil && len(entries) > 0:
		return q.take(ctx, consumer, entries[0])
	case err == nil || errors.Is(err, redis.Nil):
		return nil, nil
	case strings.Contains(err.Error(), "NOGROUP") || strings.Contains(err.Error(), "UNBLOCKED"):
		// Redis is new or was emptied. Reading from 0 picks up what was stored since.
		if err = q.Redis.XGroupCreateMkStream(ctx, stream, group, "0").Err(); err == nil || strings.Contains(err.Error(), "BUSYGROUP") {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("read the queue: %w", err)
}

// Depth counts the jobs by state.
type Depth struct {
	// Active jobs are waiting or running.
	Active, Delayed, Parked int
}

// Depth counts the jobs.
func (q *Queue) Depth(ctx context.Context) (Depth, error) {
	n, err := q.step(ctx, "depth", "").Int64Slice()
	if err != nil {
		return Depth{}, fmt.Errorf("count the jobs: %w", err)
	}
	return Depth{int(n[0]), int(n[1]), int(n[2])}, nil
}
