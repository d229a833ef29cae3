// Package store keeps the App's memory in Redis. Every key expires, and those of
// a repository share a prefix, so that no entry crosses to another.
//
//	tiergate:repo:INSTALLATION:REPO:pull:N        a pull request's state
//	tiergate:repo:INSTALLATION:REPO:tracked       the pull requests whose closing is still to be seen
//	tiergate:repo:INSTALLATION:REPO:cache:KEY     patches and model answers
//	tiergate:repo:INSTALLATION:REPO:tally:NAME    a hash of counters
//	tiergate:repo:INSTALLATION:REPO:lock:COMMIT   held while a check run is written
//	tiergate:repo:INSTALLATION:REPO:history:...   see package history
//	tiergate:tally:NAME                           counters of the whole server
//	tiergate:repo:INSTALLATION:roster             its repositories, as last seen; under 0, the installations
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// How long entries last after they were last written or, in the cache, read.
const (
	keepCached  = 30 * 24 * time.Hour
	keepTallies = 90 * 24 * time.Hour
	keepTracked = 180 * 24 * time.Hour
)

// Fence writes and locks a key only for the worker that holds the job.
type Fence interface {
	Set(ctx context.Context, key string, value []byte, keep time.Duration) error
	TryLock(ctx context.Context, key string, keep time.Duration) (bool, error)
	Unlock(ctx context.Context, key string) error
}

// Store is the keys under one prefix.
type Store struct {
	redis  redis.UniversalClient
	prefix string
	fence  Fence
}

// Shared is the store of the whole server.
func Shared(client redis.UniversalClient) *Store { return &Store{redis: client, prefix: "tiergate:"} }

// Of is the store of a job's repository. Only with a fence can it save a state or lock.
func Of(client redis.UniversalClient, job app.Job, fence Fence) *Store {
	return &Store{client, prefixOf(job), fence}
}

// prefixOf covers the whole installation for a job that has no repository.
func prefixOf(job app.Job) string {
	if job.RepoID == 0 {
		return fmt.Sprintf("tiergate:repo:%d:", job.Installation)
	}
	return fmt.Sprintf("tiergate:repo:%d:%d:", job.Installation, job.RepoID)
}

// chunk keeps one exchange with Redis short, however large the change.
const chunk = 500

// Get returns the cached values that there are, and keeps them longer.
func (s *Store) Get(ctx context.Context, keys []string) (map[string][]byte, error) {
	values := map[string][]byte{}
	for some := range slices.Chunk(keys, chunk) {
		pipe := s.redis.Pipeline()
		replies := make([]*redis.StringCmd, len(some))
		for i, key := range some {
			replies[i] = pipe.GetEx(ctx, s.prefix+"cache:"+key, keepCached)
		}
		if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		for i, reply := range replies {
			if data, err := reply.Bytes(); err == nil {
				values[some[i]] = data
			} else if !errors.Is(err, redis.Nil) {
				return nil, err
			}
		}
	}
	return values, nil
}

// Put caches values.
func (s *Store) Put(ctx context.Context, values map[string][]byte) error {
	pipe := s.redis.Pipeline()
	for key, data := range values {
		if pipe.Set(ctx, s.prefix+"cache:"+key, data, keepCached); pipe.Len() == chunk {
			if _, err := pipe.Exec(ctx); err != nil {
				return err
			}
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

func (s *Store) pullKey(number int) string { return s.prefix + "pull:" + strconv.Itoa(number) }

// Load returns a pull request's state, or nil.
func (s *Store) Load(ctx context.Context, pull int) ([]byte, error) {
	data, err := s.redis.Get(ctx, s.pullKey(pull)).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return data, err
}

// Save stores a pull request's state.
func (s *Store) Save(ctx context.Context, pull int, state []byte, keep time.Duration) error {
	return s.fence.Set(ctx, s.pullKey(pull), state, keep)
}

func (s *Store) trackedKey() string { return s.prefix + "tracked" }

// Track adds a pull request to those whose closing is still to be seen.
func (s *Store) Track(ctx context.Context, pull int) error {
	pipe := s.redis.Pipeline()
	pipe.SAdd(ctx, s.trackedKey(), pull)
	pipe.Expire(ctx, s.trackedKey(), keepTracked)
	_, err := pipe.Exec(ctx)
	return err
}

// Untrack undoes Track.
func (s *Store) Untrack(ctx context.Context, pull int) error {
	return s.redis.SRem(ctx, s.trackedKey(), pull).Err()
}

// Tracked lists the pull requests whose closing is still to be seen.
func (s *Store) Tracked(ctx context.Context) (pulls []int, err error) {
	err = s.redis.SMembers(ctx, s.trackedKey()).ScanSlice(&pulls)
	return pulls, err
}

// Tally adds to some counters of a set, and returns all of the set.
func (s *Store) Tally(ctx context.Context, name string, add map[string]int) (map[string]int, error) {
	pipe := s.redis.Pipeline()
	s.Count(ctx, pipe, name, add)
	tally := s.Counters(ctx, pipe, name)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	return tally(), nil
}

// Counters reads a set of counters as part of a pipeline. The result is good once that has run.
func (s *Store) Counters(ctx context.Context, pipe redis.Pipeliner, name string) func() map[string]int {
	reply := pipe.HGetAll(ctx, s.tallyKey(name))
	return func() map[string]int {
		tally := make(map[string]int, len(reply.Val()))
		for counter, text := range reply.Val() {
			tally[counter], _ = strconv.Atoi(text) // only HINCRBY writes these
		}
		return tally
	}
}

// Count adds to some counters of a set as part of a pipeline.
func (s *Store) Count(ctx context.Context, pipe redis.Pipeliner, name string, add map[string]int) {
	for counter, n := range add {
		pipe.HIncrBy(ctx, s.tallyKey(name), counter, int64(n))
	}
	if len(add) > 0 {
		pipe.Expire(ctx, s.tallyKey(name), keepTallies)
	}
}

func (s *Store) tallyKey(name string) string { return s.prefix + "tally:" + name }

// Lock waits for a lock. One whose holder died is free once its job is taken over.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	key := s.prefix + "lock:" + name
	for {
		if taken, err := s.fence.TryLock(ctx, key, app.LockTime); err != nil {
			return nil, err
		} else if taken {
			// If releasing fails, the lock ends with the lease.
			return func() { _ = s.fence.Unlock(context.WithoutCancel(ctx), key) }, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}
