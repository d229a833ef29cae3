package app

import (
	"context"
	"encoding/json"

	"github.com/tiergate/tiergate/reviewer"
)

// Remember caches a value as JSON.
func Remember[T any](ctx context.Context, cache reviewer.Cache, key string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return cache.Put(ctx, map[string][]byte{key: data})
}

// Recall returns what Remember cached, if its "version" is the one asked for, and
// else the zero value. It is for what can be worked out again.
func Recall[T any](ctx context.Context, cache reviewer.Cache, key string, version int) (T, error) {
	stored, err := cache.Get(ctx, []string{key})
	value, _ := decodeMemo[T](stored[key], version)
	return value, err
}

func decodeMemo[T any](data []byte, version int) (value T, ok bool) {
	var format struct{ Version int }
	if json.Unmarshal(data, &format) != nil || format.Version != version || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}
