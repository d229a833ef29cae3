package reviewer

import (
	"context"
	"encoding/json"
	"fmt"
)

// Cache keeps what was paid for, for one repository. It may forget anything:
// what is missing is reviewed afresh. Its keys are
//
//	patch/DIGEST    a file's patch, to compare later ones with
//	answer/DIGEST   the findings for one patch under one exam
//	call/DIGEST     the answer to one exact prompt
type Cache interface {
	// Get returns the values of those keys that it has.
	Get(ctx context.Context, keys []string) (map[string][]byte, error)
	Put(ctx context.Context, values map[string][]byte) error
}

// shelf is a Cache that may be absent.
type shelf struct{ Cache }

const cacheVersion = 1

type cached[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func take[T any](ctx context.Context, s shelf, keys []string) (map[string]T, error) {
	if s.Cache == nil || len(keys) == 0 {
		return nil, nil
	}
	stored, err := s.Get(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("read the cache: %w", err)
	}
	values := make(map[string]T, len(stored))
	for key, data := range stored {
		var c cached[T]
		if json.Unmarshal(data, &c) == nil && c.Version == cacheVersion {
			values[key] = c.Value
		}
	}
	return values, nil
}

// keep outlives a cancelled review, since what it stores is already paid for.
func keep[T any](ctx context.Context, s shelf, values map[string]T) error {
	if s.Cache == nil || len(values) == 0 {
		return nil
	}
	encoded := make(map[string][]byte, len(values))
	for key, value := range values {
		data, err := json.Marshal(cached[T]{cacheVersion, value})
		if err != nil {
			return err
		}
		encoded[key] = data
	}
	if err := s.Put(context.WithoutCancel(ctx), encoded); err != nil {
		return fmt.Errorf("write the cache: %w", err)
	}
	return nil
}
