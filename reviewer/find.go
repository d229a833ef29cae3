package reviewer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/templates"
)

// finder gathers the answers of all batches. A file counts as read, and its
// answer is stored, when the last of its parts has been answered.
type finder struct {
	*review
	mu      sync.Mutex
	pending map[*file]int
	found   map[*file][]ledger.Entry
}

// maxRuleParts bounds how many times one diff is sent for rules that outgrow a call.
const maxRuleParts = 3

func (r *review) find(ctx context.Context, batches []batch) (map[*file][]ledger.Entry, error) {
	fd := &finder{review: r, pending: map[*file]int{}, found: map[*file][]ledger.Entry{}}
	for _, b := range batches {
		for _, v := range b {
			fd.pending[v.file]++
		}
	}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(cap(r.calls.slots)) // a prompt is built only when it can be sent
	for _, b := range batches {
		g.Go(func() error { return r.calls.absorb(ctx, fd.read(ctx, b, 0)) })
	}
	return fd.found, g.Wait()
}

// read reviews one batch, in halves if it proves too much for the model.
func (fd *finder) read(ctx context.Context, b batch, depth int) error {
	found, err := fd.ask(ctx, b)
	if failure, ok := errors.AsType[*model.Error](err); ok && (failure.Kind == model.TooLarge && depth < 6 || failure.Kind == model.CutOff && depth < 2) {
		if halves := fd.halve(b); len(halves) > 1 {
			for _, half := range halves {
				if err := fd.read(ctx, half, depth+1); err != nil {
					return err
				}
			}
			return nil
		}
	}
	if err != nil {
		return err
	}

	fd.mu.Lock()
	for f, entries := range found {
		fd.found[f] = append(fd.found[f], entries...)
	}
	answers := map[string][]ledger.Entry{}
	for _, v := range b {
		if fd.pending[v.file]--; fd.pending[v.file] == 0 {
			v.file.answered, answers[v.file.answerKey(v.file.since)] = true, fd.found[v.file]
		}
	}
	fd.mu.Unlock()
	return keep(ctx, fd.cache, answers)
}

func (fd *finder) halve(b batch) []batch {
	const smallest = 400
	if len(b) > 1 {
		return []batch{b[:len(b)/2], b[len(b)/2:]}
	}
	var halves []batch
	for _, v := range b[0].split(max(b[0].tokens()*3/5, smallest)) {
		halves = append(halves, batch{v})
	}
	fd.mu.Lock()
	defer fd.mu.Unlock()
	fd.pending[b[0].file] += len(halves) - 1
	return halves
}

func (fd *finder) ask(ctx context.Context, b batch) (map[*file][]ledger.Entry, error) {
	diff, docs, at := render(b), b.docs(), b[0].file.ReviewedAt()
	parts, loaded := rules.Pack(docs, fd.calls.engine.rulesBudget(), maxRuleParts, diff)
	if len(parts) == 0 {
		parts = []string{""}
	}
	fd.mu.Lock()
	fd.loaded = append(fd.loaded, loaded...)
	fd.mu.Unlock()

	found := map[*file][]ledger.Entry{}
	for _, part := range parts {
		system := templates.ReviewPrompt(fd.Case.Rules.Role(), fd.Case.Policy, at[0], part, at[1:]...)
		proposals, err := decode[proposal](fd.calls.call(ctx, templates.Findings, system, diff))
		if err != nil {
			return nil, err
		}
		// Calls that share a diff see the same plain bugs, in other words each time.
		earlier := maps.Clone(found)
		for _, p := range proposals {
			f, entry, ok := fd.ground(p, b, docs, found)
			if ok && !slices.ContainsFunc(earlier[f], func(k ledger.Entry) bool { return k.Code == entry.Code && fd.covers(k, entry) }) {
				found[f] = append(found[f], entry)
			}
		}
	}
	return found, nil
}
