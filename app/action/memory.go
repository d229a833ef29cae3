package action

import (
	"context"
	"maps"
	"sync"
	"time"
)

// memory is an app.Store that ends with the process. Nothing goes into the
// Actions cache: other workflows can write there, and a planted "no findings"
// would pass for a review.
type memory struct {
	mu      sync.Mutex
	cache   map[string][]byte
	states  map[int][]byte
	tallies map[string]map[string]int
}

func newMemory() *memory {
	return &memory{cache: map[string][]byte{}, states: map[int][]byte{}, tallies: map[string]map[string]int{}}
}

func (m *memory) Get(_ context.Context, keys []string) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	values := map[string][]byte{}
	for _, key := range keys {
		if value, ok := m.cache[key]; ok {
			values[key] = value
		}
	}
	return values, nil
}

func (m *memory) Put(_ context.Context, values map[string][]byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.cache, values)
	return nil
}

func (m *memory) Tally(_ context.Context, name string, add map[string]int) (map[string]int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tallies[name] == nil {
		m.tallies[name] = map[string]int{}
	}
	for counter, n := range add {
		m.tallies[name][counter] += n
	}
	return maps.Clone(m.tallies[name]), nil
}

func (m *memory) Load(_ context.Context, pull int) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.states[pull], nil
}

func (m *memory) Save(_ context.Context, pull int, state []byte, _ time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.states[pull] = state
	return nil
}

// Tracking is for the patrol, and the Action has none.
func (*memory) Track(context.Context, int) error       { return nil }
func (*memory) Untrack(context.Context, int) error     { return nil }
func (*memory) Tracked(context.Context) ([]int, error) { return nil, nil }

// Lock has nothing to wait for, since a run does one job at a time. Other runs
// are out of its reach, which is why settle looks again after it writes.
func (m *memory) Lock(context.Context, string) (unlock func(), err error) { return func() {}, nil }
