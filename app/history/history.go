// Package history is what operators and auditors are shown of past reviews. No
// verdict depends on it. It is written at the end of a job, by the worker that
// holds the job, so a pull request has one writer; a crash loses that job's part.
//
// Its keys are under the repository's prefix, so they go with an uninstall.
//
//	history:pull:N       string      a pull request's present standing, and its decisions
//	history:rounds:N     list        its results, compressed
//	history:calls:N      list        its model calls, without their text
//	history:prompt:N:ID  string      one call's text, compressed
//	history:recent       sorted set  pull requests, by their last change
//	history:waiting      sorted set  those that wait for an owner, by since when
//	tally:verdicts/MONTH hash        "DAY TIER VERDICT" and "DAY tokens"
package history

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/store"
)

// Version is the format of every record, and of the exports.
const Version = 1

// The bounds. Past one, the oldest entries go; of a round's findings, the last.
const (
	mostPulls     = 10_000 // of a repository
	mostRounds    = 50     // of a pull request, like the next two
	mostDecisions = 500
	MostCalls     = 500
	mostFindings  = 200 // of a round
	longestText   = 1000
)

// Limits are the operator's say in what is kept.
type Limits struct {
	// Keep is how long a pull request is remembered after its last change. Zero remembers none.
	Keep time.Duration
	// KeepPrompts is the same for the text of a model call.
	KeepPrompts time.Duration
	// PromptBytes bounds those texts, compressed, over all repositories.
	PromptBytes int
}

// History is the records in one Redis.
type History struct {
	Redis redis.UniversalClient
	Limits
}

func recentKey(repo app.Job) string  { return store.Key(repo, "history:recent") }
func waitingKey(repo app.Job) string { return store.Key(repo, "history:waiting") }
func pullKey(job app.Job) string     { return keyOf(job, "pull") }
func roundsKey(job app.Job) string   { return keyOf(job, "rounds") }
func callsKey(job app.Job) string    { return keyOf(job, "calls") }

func promptKey(job app.Job, id string) string { return keyOf(job, "prompt") + ":" + id }

func keyOf(job app.Job, kind string) string {
	return store.Key(job, fmt.Sprintf("history:%s:%d", kind, job.Pull))
}

type envelope[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func encode[T any](value T) []byte {
	data, _ := json.Marshal(envelope[T]{Version, value}) // the records hold nothing that cannot be encoded
	return data
}

// compressors are reused because each takes over a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compress[T any](value T) []byte {
	var packed bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(encode(value)) // a buffer takes everything
	_ = w.Close()
	return packed.Bytes()
}

// decode reads what encode or compress wrote.
func decode[T any](stored string) (value T, err error) {
	data := []byte(stored)
	if !bytes.HasPrefix(data, []byte("{")) {
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(r)
		}
		if err != nil {
			return value, fmt.Errorf("a record is damaged: %w", err)
		}
	}
	var e envelope[T]
	if err = json.Unmarshal(data, &e); e.Version > Version {
		return value, newerFormat(e.Version)
	} else if err != nil {
		return value, fmt.Errorf("a record is damaged: %w", err)
	}
	return e.Value, nil
}

type newerFormat int

func (f newerFormat) Error() string {
	return fmt.Sprintf("a record has format %d, from a newer Tiergate", int(f))
}

func decodeAll[T any](stored []string) ([]T, error) {
	values := make([]T, len(stored))
	for i, one := range stored {
		var err error
		if values[i], err = decode[T](one); err != nil {
			return nil, err
		}
	}
	return values, nil
}
