package reviewer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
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

const patchPrefix = "patch/"

// answerKey names the findings for f's patch: all of them, or those in what
// changed since an earlier patch.
func (f *file) answerKey(since string) string {
	return "answer/" + tiers.Digest(f.Patch, f.exam.Checklist, f.exam.Basis, since)
}

// recall opens the ledger, with the earlier patches that it refers to.
func (r *review) recall(ctx context.Context, prior ledger.Ledger) error {
	digests := prior.Needs(r.sources)
	keys := make([]string, len(digests))
	for i, digest := range digests {
		keys[i] = patchPrefix + digest
	}
	stored, err := take[ledger.Patch](ctx, r.cache, keys)
	patches := make(map[string]ledger.Patch, len(stored))
	for key, patch := range stored {
		patches[key[len(patchPrefix):]] = patch
	}
	r.ledger = ledger.Revise(prior, r.sources, patches, ledger.Standard{Blocks: r.blocks, Shown: func(path string) bool {
		return !r.byPath[path].private && r.byPath[path].Coverage != tiers.Excluded
	}})
	return err
}

// reuseAnswers covers the files that the model has in effect read, here or for
// another pull request, and returns the rest.
func (r *review) reuseAnswers(ctx context.Context) ([]*file, error) {
	var unknown []*file
	var keys []string
	exams := examiner{review: r, byTier: map[tiers.Tier]ledger.Exam{}}
	for _, f := range r.files {
		if !f.readable() {
			continue
		}
		f.docs, f.exam = exams.at(f, f.Tier)
		was := r.ledger.Files[f.Path]
		if answers, stands := exams.satisfies(f, was.Exam); stands {
			// Moving a file that the base has can break its users, so the model hears of it.
			d, exact := r.ledger.Since(f.source, was.Read)
			if exact && len(d.Edits) == 0 && (was.Read == f.Patch || !f.source.Renamed()) {
				if !answers {
					f.exam = was.Exam
				}
				f.learnt = was.Read != f.Patch || was.Exam != f.exam
				r.markRead(f, was.Exam)
				continue
			} else if exact && answers {
				f.since = was.Read
			}
		}
		unknown, keys = append(unknown, f), append(keys, f.answerKey(""), f.answerKey(f.since))
	}

	answers, err := take[[]ledger.Entry](ctx, r.cache, slices.Compact(keys))
	return slices.DeleteFunc(unknown, func(f *file) bool {
		found, ok := answers[f.answerKey("")]
		if !ok {
			found, ok = answers[f.answerKey(f.since)]
		}
		if ok {
			r.merge(f, found)
			f.learnt = true
			r.markRead(f, f.exam)
		}
		return ok
	}), err
}

// merge takes in what was found in a file. A finding that was made again on the
// file's new text stands on this change: a recheck that comes later, after a crash
// or an outage, must not close the old fault and the new one with it.
func (r *review) merge(f *file, found []ledger.Entry) {
	for _, e := range r.ledger.Merge(f.source, found) {
		if e.Status == tiers.Open && e.Patch != f.Patch {
			e.JudgedOpen(r.change, f.Patch)
		}
	}
}

func (r *review) markRead(f *file, under ledger.Exam) {
	record := r.ledger.Files[f.Path]
	record.Read, record.Exam = f.Patch, under
	r.ledger.Files[f.Path], f.Coverage = record, tiers.Reviewed
}

// remember stores each new patch, and all that is known of each file that was
// read, so that the same patch meets the same findings wherever it turns up.
func (r *review) remember(ctx context.Context) error {
	if r.cache.Cache == nil || r.calls.engine.Finder == nil {
		return nil
	}
	entries := map[string][]ledger.Entry{}
	for _, e := range r.ledger.Entries {
		if e.Source == tiers.FromModel {
			entries[e.Path] = append(entries[e.Path], *e)
		}
	}
	patches, answers := map[string]ledger.Patch{}, map[string][]ledger.Entry{}
	for _, f := range r.files {
		if !f.private && !f.hideNew && f.Coverage != tiers.Excluded && r.ledger.Files[f.Path].Seen != f.Patch {
			patches[patchPrefix+f.Patch] = f.source.Record()
		}
		if f.learnt && f.Coverage == tiers.Reviewed {
			answers[f.answerKey("")] = entries[f.Path]
		}
	}
	if err := keep(ctx, r.cache, patches); err != nil {
		return err
	}
	return keep(ctx, r.cache, answers)
}
