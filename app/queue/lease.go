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
	// Delivery is the latest webhook that called for the job, if any did.
	Delivery string
	// Attempt follows on from the last Ending's Attempts, and counts any run that died since.
	Attempt int
	// Early is how much of the wait after a failure an event has cut short.
	Early time.Duration
	// Paused is how much longer GitHub has asked the installation to wait.
	Paused time.Duration
	// Waited is how long the job was ready before it was taken.
	Waited time.Duration

	queue                  *Queue
	key, token, generation string
}

func (q *Queue) take(ctx context.Context, entry string) (*Lease, error) {
	l := &Lease{queue: q, token: rand.Text()}
	fields, err := q.step(ctx, "take", "", entry, l.token).StringSlice()
	if err != nil || len(fields) == 0 {
		return nil, err
	}
	spec, notes := fields[1], fields[9:]
	l.key, l.generation, l.Head, l.Delivery, l.Notes = fields[0], fields[2], fields[3], fields[4], make([]app.Note, len(notes))
	// The script makes these numbers.
	l.Attempt, _ = strconv.Atoi(fields[5])
	l.Paused, _ = time.ParseDuration(fields[6] + "ms")
	l.Waited, _ = time.ParseDuration(fields[7] + "ms")
	l.Early, _ = time.ParseDuration(fields[8] + "ms")
	err = json.Unmarshal([]byte(spec), &l.Job)
	for i, note := range notes {
		err = errors.Join(err, json.Unmarshal([]byte(note), &l.Notes[i]))
	}
	if err != nil {
		// The notes are dropped, or the next event would meet the same damage.
		return nil, fmt.Errorf("read the job %s: %w", l.key, errors.Join(err, l.Finish(ctx, Ending{Next: Parked, Heeded: true, Cause: "the stored job is damaged"})))
	}
	return l, nil
}

func lost(err error) error {
	if errors.Is(err, redis.Nil) {
		return ErrLost
	}
	return err
}

// Renew extends the lease.
func (l *Lease) Renew(ctx context.Context) error {
	return lost(l.queue.step(ctx, "renew", l.key, l.token).Err())
}

// Latest returns the latest commit announced for the job. It writes nothing, so it can be asked often.
func (l *Lease) Latest(ctx context.Context) (head string, err error) {
	fields, err := l.queue.Redis.HMGet(ctx, prefix+"job:"+l.key, "token", "head").Result()
	if err != nil {
		return "", err
	}
	if fields[0] != l.token {
		return "", ErrLost
	}
	head, _ = fields[1].(string)
	return head, nil
}

// TryLock takes the lock at a Redis key, unless it is held. A lock ends with
// Unlock, after keep, or with its holder's lease.
func (l *Lease) TryLock(ctx context.Context, key string, keep time.Duration) (bool, error) {
	taken, err := l.queue.step(ctx, "lock", l.key, l.token, key, keep.Milliseconds()).Bool()
	return taken, lost(err)
}

// Unlock frees a lock, if it is still this lease's.
func (l *Lease) Unlock(ctx context.Context, key string) error {
	return l.queue.step(ctx, "unlock", l.key, l.token, key).Err()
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
	// KeepTurn holds on to the turn that Write has booked.
	KeepTurn bool
	// Cause is why the job is parked, for the operator.
	Cause string
}

// Finish gives the lease up. An event that came meanwhile makes the job run again.
func (l *Lease) Finish(ctx context.Context, e Ending) error {
	used := 0
	if e.Heeded {
		used = len(l.Notes)
	}
	return lost(l.queue.step(ctx, "finish", l.key, l.token, l.generation, used, string(e.Next), e.Wait.Milliseconds(), e.Attempts, e.KeepTurn, e.Cause).Err())
}
