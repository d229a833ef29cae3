package queue_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/redistest"
)

type rig struct {
	*queue.Queue
	t *testing.T
}

func start(t *testing.T) rig {
	t.Parallel()
	return rig{&queue.Queue{Redis: redistest.Start(t).Client, Lease: time.Hour}, t}
}

func pull(repo int64, number int) app.Job {
	return app.Job{Installation: 1, RepoID: repo}.ForPull(number)
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) add(e queue.Event) { r.t.Helper(); r.must(r.Add(r.t.Context(), e)) }

func (r rig) take() *queue.Lease {
	r.t.Helper()
	for range 20 {
		lease, err := r.Next(r.t.Context())
		if r.must(err); lease != nil {
			return lease
		}
	}
	r.t.Fatal("no job came")
	return nil
}

func (r rig) run(job app.Job) *queue.Lease {
	r.t.Helper()
	r.add(queue.Event{Job: job})
	return r.take()
}

func (r rig) finish(l *queue.Lease, e queue.Ending) { r.t.Helper(); r.must(l.Finish(r.t.Context(), e)) }

func (r rig) expect(want queue.Depth) {
	r.t.Helper()
	got, err := r.Depth(r.t.Context())
	if r.must(err); got != want {
		r.t.Fatalf("got %+v, want %+v", got, want)
	}
}

// takeOver is another worker, for whom every lease older than age has passed.
func (r rig) takeOver(age time.Duration) *queue.Lease {
	r.t.Helper()
	return rig{&queue.Queue{Redis: r.Redis, Lease: age}, r.t}.take()
}

var done = queue.Ending{Next: queue.Done, Heeded: true}

func TestAnEventDuringARunMakesOneMore(t *testing.T) {
	r := start(t)
	first := r.run(pull(1, 1))
	for _, delivery := range []string{"a", "b", "a"} {
		r.add(queue.Event{Job: pull(1, 1), Delivery: delivery, Note: &app.Note{Value: delivery}})
	}
	r.expect(queue.Depth{Active: 1})
	r.finish(first, done)
	second := r.take()
	if len(second.Notes) != 2 || second.Delivery != "b" || second.Attempt != 1 {
		t.Fatalf("got %+v", second)
	}
	r.finish(second, done)
	r.expect(queue.Depth{})
}

func TestABusyRepositoryTakesTurns(t *testing.T) {
	r := start(t)
	for number := range 50 {
		r.add(queue.Event{Job: pull(1, number)})
	}
	r.add(queue.Event{Job: pull(2, 1)})
	r.add(queue.Event{Job: pull(3, 1)})
	var order []int64
	for range 5 {
		order = append(order, r.take().Job.RepoID)
	}
	if !slices.Equal(order, []int64{1, 2, 3, 1, 1}) {
		t.Fatalf("got the order %v", order)
	}
}

func TestADeadWorkerLosesItsJobAndItsLock(t *testing.T) {
	r, ctx := start(t), t.Context()
	dead := r.run(pull(1, 1))
	peer := r.run(pull(1, 2))
	locks := func(l *queue.Lease) bool {
		taken, err := l.TryLock(ctx, "tiergate:lock", time.Hour)
		r.must(err)
		return taken
	}
	if !locks(dead) || locks(peer) {
		t.Fatal("the lock does not exclude")
	}
	heir := r.takeOver(time.Millisecond)
	if heir.Job != dead.Job || heir.Attempt != 2 || !locks(heir) {
		t.Fatalf("want the job and its lock; got %+v", heir)
	}
	if r.must(dead.Unlock(ctx, "tiergate:lock")); locks(peer) {
		t.Fatal("the dead worker freed its heir's lock")
	}
	_, latest := dead.Latest(ctx)
	for i, err := range []error{latest, dead.Renew(ctx), dead.Write(ctx, true), dead.Set(ctx, "tiergate:x", nil, time.Hour), dead.Finish(ctx, done)} {
		if !errors.Is(err, queue.ErrLost) {
			t.Errorf("step %d of the dead worker gave %v", i, err)
		}
	}
	if consumers := r.Redis.XInfoConsumers(ctx, "tiergate:jobs", "workers").Val(); len(consumers) > 1 {
		t.Errorf("consumers pile up: %v", consumers)
	}
}

func TestADeadWorkersJobIsFoundBehindManyLiveOnes(t *testing.T) {
	r := start(t)
	var live []*queue.Lease
	for number := range 15 {
		live = append(live, r.run(pull(1, number)))
	}
	dead := r.run(pull(1, 99))
	time.Sleep(2 * time.Second)
	for _, l := range live {
		r.must(l.Renew(t.Context()))
	}
	if got, err := (&queue.Queue{Redis: r.Redis, Lease: 2 * time.Second}).Next(t.Context()); got == nil || got.Job != dead.Job {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestWritesArePacedAndTurnsAreSpread(t *testing.T) {
	r, ctx := start(t), t.Context()
	r.Pace = queue.Pace{PerMinute: 8, PerHour: 20}
	var waits []time.Duration
	for number := range 6 {
		lease := r.run(pull(int64(number+1), 1))
		var paced queue.Paced
		for range queue.Burst {
			if err := lease.Write(ctx, false); !errors.As(err, &paced) {
				r.must(err)
			}
		}
		waits = append(waits, paced.Wait.Round(time.Minute))
		r.finish(lease, queue.Ending{Next: queue.Delayed, Wait: time.Hour, KeepTurn: paced.Wait > 0})
	}
	if want := []time.Duration{0, 0, time.Minute, time.Minute, 2 * time.Minute, time.Hour}; !slices.Equal(waits, want) {
		t.Fatalf("got the waits %v, want %v", waits, want)
	}
	r.must(r.run(pull(9, 1)).Write(ctx, true))
	r.must(r.run(app.Job{Installation: 2, RepoID: 10}.ForPull(1)).Write(ctx, false))
}

func TestATurnThatWasNotUsedIsGivenBack(t *testing.T) {
	r := start(t)
	r.Pace = queue.Pace{PerMinute: 8}
	for number := range 5 {
		lease := r.run(pull(1, number))
		r.must(lease.Write(t.Context(), false))
		r.finish(lease, done)
	}
}

func TestAReminderLeavesATroubledJobAlone(t *testing.T) {
	r := start(t)
	r.finish(r.run(pull(1, 1)), queue.Ending{Next: queue.Parked})
	r.finish(r.run(pull(1, 2)), queue.Ending{Next: queue.Delayed, Wait: time.Hour, Attempts: 3})
	r.add(queue.Event{Job: pull(1, 1), Rest: time.Hour})
	r.add(queue.Event{Job: pull(1, 2), Rest: time.Hour})
	busy := r.run(pull(1, 3))
	r.add(queue.Event{Job: pull(1, 3), Rest: time.Hour})
	r.finish(busy, done)
	r.expect(queue.Depth{Delayed: 1, Parked: 1})
	time.Sleep(5 * time.Millisecond)
	r.add(queue.Event{Job: pull(1, 1), Rest: time.Millisecond})
	r.add(queue.Event{Job: pull(1, 2)})
	r.expect(queue.Depth{Active: 2})
}

func TestARoutineStartsOnceInItsInterval(t *testing.T) {
	r := start(t)
	r.add(queue.Event{Job: pull(1, 1), Every: time.Hour})
	r.finish(r.take(), done)
	r.add(queue.Event{Job: pull(1, 1), Every: time.Hour})
	r.expect(queue.Depth{})
}

func TestARemovedJobThatReturnsRunsOnce(t *testing.T) {
	r := start(t)
	r.add(queue.Event{Job: pull(1, 1)})
	r.must(r.Remove(t.Context(), func(app.Job) bool { return true }))
	lease := r.run(pull(1, 1))
	if twin, err := r.Next(t.Context()); twin != nil || err != nil {
		t.Fatalf("got %+v, %v", twin, err)
	}
	r.finish(lease, done)
	r.expect(queue.Depth{})
}
