package queue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// ErrLost means that another worker now holds the job.
var ErrLost = errors.New("the lease on the job was lost")

// Lease is one worker's hold on a job.
type Lease struct {
	Job   app.Job
	Notes []app.Note
	// Head is the latest commit announced when the job was taken.
	Head string
	// Attempt counts the runs since the last that succeeded, this one and any that died included.
	Attempt int

	queue                            *Queue
	key, consumer, token, generation string
}

func (q *Queue) take(ctx context.Context, consumer string, entry redis.XMessage) (*Lease, error) {
	key, _ := entry.Values["job"].(string)
	l := &Lease{queue: q, key: key, consumer: consumer, token: rand.Text()}
	fields, err := q.step(ctx, "take", key, entry.ID, l.token).StringSlice()
	if err != nil || len(fields) == 0 {
		return nil, err
	}
	l.generation, l.Head, l.Notes = fields[1], fields[2], make([]app.Note, len(fields)-4)
	l.Attempt, err = strconv.Atoi(fields[3])
	err = errors.Join(err, json.Unmarshal([]byte(fields[0]), &l.Job))
	for i, note := range fields[4:] {
		err = errors.Join(err, json.Unmarshal([]byte(note), &l.Notes[i]))
	}
	if err != nil {
		return nil, fmt.Errorf("read the job %s: %w", key, errors.Join(err, l.Finish(ctx, Ending{Next: Parked})))
	}
	return l, nil
}

func lost(err error) error {
	if errors.Is(err, redis.Nil) {
		return ErrLost
	}
	return err
}

// Renew extends the lease, and returns the latest commit announced for the job.
func (l *Lease) Renew(ctx context.Context) (head string, err error) {
	head, err = l.queue.step(ctx, "renew", l.key, l.token, l.consumer).Text()
	return head, lost(err)
}

// Set writes a Redis key only while the lease holds, so that a worker which was
// paused cannot overwrite its successor's work.
func (l *Lease) Set(ctx context.Context, key string, value []byte, keep time.Duration) error {
	return lost(l.queue.step(ctx, "set", l.key, l.token, key, value, keep.Milliseconds()).Err())
}

// State is where a job goes when a run ends.
type State string

// The states. A new event runs a delayed or parked job at once; it does not
// hurry a throttled one, and a push puts a settling one off again.
const (
	Done      State = "done"
	Waiting   State = "waiting"
	Delayed   State = "delayed"
	Throttled State = "throttled"
	Settling  State = "settling"
	Parked    State = "parked"
)

// Ending is how a run ended.
type Ending struct {
	Next State
	Wait time.Duration
	// Attempts is what the next run's Attempt follows on from.
	Attempts int
	// Heeded means that the notes were acted on, and are not needed again.
	Heeded bool
}

// Finish gives the lease up. An event that came meanwhile makes the job run again.
func (l *Lease) Finish(ctx context.Context, e Ending) error {
	used := 0
	if e.Heeded {
		used = len(l.Notes)
	}
	return lost(l.queue.step(ctx, "finish", l.key, l.token, l.generation, used, string(e.Next), e.Wait.Milliseconds(), e.Attempts).Err())
}
