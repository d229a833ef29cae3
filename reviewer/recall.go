package reviewer

import (
	"context"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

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
	exams := examiner{review: r, byTiers: map[[2]tiers.Tier]ledger.Exam{}}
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
