package queue

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"
)

// Pace is the most writes that an installation makes in any minute and any hour,
// over all workers. Zero is no limit.
type Pace struct{ PerMinute, PerHour int }

// Burst is how many writes a turn sets aside: those of a usual review. queue.lua has the same number.
const Burst = 4

// Paced is a write that must wait. The job has a turn booked for then.
type Paced struct{ Wait time.Duration }

func (p Paced) Error() string {
	return fmt.Sprintf("the installation's next turn to write is in %s", p.Wait.Round(time.Second))
}

// Write asks leave for one write to GitHub, and extends the lease. It never
// waits, since its caller may hold a lock: it fails with Paced or ErrLost. An
// urgent write is counted and never refused a turn.
func (l *Lease) Write(ctx context.Context, urgent bool) error {
	pace := l.queue.Pace
	wait, err := l.queue.step(ctx, "write", l.key, l.token, rand.Text(), urgent, pace.PerMinute, pace.PerHour).Int64()
	if err == nil && wait > 0 {
		return Paced{time.Duration(wait) * time.Millisecond}
	}
	return lost(err)
}

// Pause makes every lease on an installation's jobs say Paused for a while.
func (q *Queue) Pause(ctx context.Context, installation int64, wait time.Duration) error {
	return q.step(ctx, "pause", "", installation, max(wait.Milliseconds(), 1)).Err()
}
