// Package queue holds jobs in Redis Streams, so that none that was acknowledged
// is lost and no two workers hold the same one.
//
//	tiergate:jobs         stream      a ticket for each job that is ready or running, with a consumer group
//	tiergate:lane:REPO    list        keys of a repository's ready jobs
//	tiergate:lanes        list        the repositories that have some, in the order of their turns
//	tiergate:taken        hash        the job that each ticket in use was given
//	tiergate:job:KEY      hash        v, spec, state, generation, head, attempts, retry, turn, ready, cause, and the holder's token and entry
//	tiergate:notes:KEY    list        what webhooks told the job, until it has run
//	tiergate:due          sorted set  keys of the delayed jobs, by when they are due
//	tiergate:parked       sorted set  keys of the jobs that were given up on
//	tiergate:seen:ID      string      a delivery that was stored, or a routine that was started
//	tiergate:writes:INST  sorted set  an installation's writes of the last hour, and those booked
//	tiergate:pause:INST   string      exists while GitHub has asked an installation to wait
//
// A key has one job, however many events arrive. One that arrives during a run
// raises the generation, so the job runs once more. If a worker dies, its ticket
// stays pending, and another claims it when the lease has passed.
package queue

import (
	"cmp"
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
	// All workers read under one name, so a dead one leaves nothing behind. Its token says who holds a job.
	consumer = "any"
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
	// Pace limits each installation's writes to GitHub.
	Pace Pace
	// Replicas is how many of Redis's replicas must have a delivery before Add returns.
	Replicas int
}

func (q *Queue) step(ctx context.Context, name, key string, args ...any) *redis.Cmd {
	return script.Run(ctx, q.Redis, []string{stream}, append([]any{name, key}, args...)...)
}

// Event is a reason to run a job.
type Event struct {
	Job app.Job
	// Delivery, if set, makes a repeat of the event do nothing.
	Delivery string
	// Head is the commit that the event announces, if any.
	Head string
	Note *app.Note
	// Every, if set, makes the event do nothing unless that long has passed since it last did something.
	Every time.Duration
	// Rest, if set, makes the event a mere reminder. It leaves alone a job that is
	// running, is being retried, waits for its turn to write, or was parked less than Rest ago.
	Rest time.Duration
}

// Add stores an event. When it returns nil, the job will run.
func (q *Queue) Add(ctx context.Context, e Event) error {
	if err := q.add(ctx, e); err != nil {
		return fmt.Errorf("store the job %s: %w", e.Job.Key(), err)
	}
	return nil
}

func (q *Queue) add(ctx context.Context, e Event) error {
	spec, err := json.Marshal(e.Job)
	var note []byte
	if err == nil && e.Note != nil {
		note, err = json.Marshal(e.Note)
	}
	if err != nil {
		return err
	}
	// GitHub can redeliver for three days, and Enterprise Server for seven.
	key, once, remember := e.Job.Key(), "", cmp.Or(e.Every, 7*24*time.Hour)
	if e.Delivery != "" || e.Every > 0 {
		once = e.Delivery + ":" + key
	}
	args := []any{spec, e.Job.Installation, once, remember.Milliseconds(), e.Delivery, e.Head, note, q.Settle.Milliseconds(), e.Rest.Milliseconds()}
	if q.Replicas == 0 || e.Delivery == "" {
		return q.step(ctx, "add", key, args...).Err()
	}
	// WAIT speaks only for the writes of its own connection.
	pipe := q.Redis.Pipeline()
	script.Eval(ctx, pipe, []string{stream}, append([]any{"add", key}, args...)...)
	wait := pipe.Do(ctx, "WAIT", q.Replicas, 2000)
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if copies, _ := wait.Int(); copies < q.Replicas {
		return fmt.Errorf("only %d of Redis's replicas have it, and %d must", copies, q.Replicas)
	}
	return nil
}

// Next waits a moment for a job, and returns nil if none came. A job whose
// worker has gone silent comes first; after that, repositories take turns.
func (q *Queue) Next(ctx context.Context) (*Lease, error) {
	const wait = 200 * time.Millisecond
	if err := q.promote(ctx); err != nil {
		return nil, fmt.Errorf("release the delayed jobs: %w", err)
	}
	entries, err := q.abandoned(ctx)
	if err == nil && len(entries) == 0 {
		var read []redis.XStream
		read, err = q.Redis.XReadGroup(ctx, &redis.XReadGroupArgs{Group: group, Consumer: consumer, Streams: []string{stream, ">"}, Count: 1, Block: wait}).Result()
		if err == nil {
			entries = read[0].Messages
		}
	}
	switch {
	case err == nil && len(entries) > 0:
		return q.take(ctx, entries[0].ID)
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

// abandoned claims a ticket whose lease has passed. One call looks at only ten.
func (q *Queue) abandoned(ctx context.Context) (entries []redis.XMessage, err error) {
	const start = "0-0"
	for cursor := start; ; {
		entries, cursor, err = q.Redis.XAutoClaim(ctx, &redis.XAutoClaimArgs{Stream: stream, Group: group, Consumer: consumer, MinIdle: q.Lease, Start: cursor, Count: 1}).Result()
		if err != nil || len(entries) > 0 || cursor == start {
			return entries, err
		}
	}
}

// Remove deletes the jobs that match, whatever their state. A worker that holds one loses its lease.
func (q *Queue) Remove(ctx context.Context, match func(app.Job) bool) error {
	keys := q.Redis.Scan(ctx, 0, prefix+"job:*", 1000).Iterator()
	for key := range keys.Vals(ctx) {
		var job app.Job
		spec, err := q.Redis.HGet(ctx, key, "spec").Bytes()
		if err == nil && json.Unmarshal(spec, &job) == nil && match(job) {
			err = q.step(ctx, "remove", job.Key()).Err()
		}
		if err != nil && !errors.Is(err, redis.Nil) {
			return fmt.Errorf("remove jobs: %w", err)
		}
	}
	return keys.Err()
}

// promote looks before it runs the script, which an idle worker would otherwise
// do five times a second.
func (q *Queue) promote(ctx context.Context) error {
	if delayed, err := q.Redis.ZCard(ctx, prefix+"due").Result(); err != nil || delayed == 0 {
		return err
	}
	return q.step(ctx, "promote", "").Err()
}
