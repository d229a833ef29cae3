package reviewer

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// batch is the code of one call: files of one tier, or parts of them.
type batch []view

func (b batch) docs() []*rules.Doc {
	var docs []*rules.Doc
	for _, v := range b {
		docs = append(docs, v.file.docs...)
	}
	return docs
}

// batches lays out what is unread, strictest tier first and related files side
// by side. A small change gets wide context, which a large one could not afford.
func (r *review) batches(unread []*file) []batch {
	deltas, changed := make(map[*file]ledger.Delta, len(unread)), 0
	for _, f := range unread {
		deltas[f] = r.changeSince(f, f.since)
		changed += len(deltas[f].Edits)
	}
	context := 2
	switch {
	case changed <= 12:
		context = 10
	case changed <= 60:
		context = 5
	case changed <= 300:
		context = 3
	}

	budget := r.calls.engine.codeBudget()
	byTier := map[tiers.Tier][]view{}
	for _, f := range related(unread) {
		byTier[f.Tier] = append(byTier[f.Tier], newView(f, deltas[f], context).split(budget)...)
	}
	var batches []batch
	for _, tier := range tiers.All {
		for _, views := range pack(byTier[tier], view.tokens, budget) {
			batches = append(batches, views)
		}
	}
	return batches
}

var testAffix = regexp.MustCompile(`^test_|([._-](test|spec)|Tests?)?\.[^.]*$`)

// related orders files by folder, with each test beside the file it is named for.
func related(files []*file) []*file {
	home, subject := make(map[*file]string, len(files)), map[string]string{}
	stem := func(f *file) (string, bool) {
		name := path.Base(f.Path)
		bare := testAffix.ReplaceAllString(name, "")
		return bare, bare+path.Ext(name) != name
	}
	for _, f := range files {
		if name, isTest := stem(f); !isTest && subject[name] == "" {
			subject[name] = f.Path
		}
	}
	for _, f := range files {
		home[f] = f.Path
		if name, isTest := stem(f); isTest && subject[name] != "" {
			home[f] = subject[name] + "\x00"
		}
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b *file) int { return cmp.Compare(home[a], home[b]) })
}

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
	diff, docs := render(b), b.docs()
	parts, loaded := rules.Pack(docs, fd.calls.engine.rulesBudget(), maxRuleParts, diff)
	if len(parts) == 0 {
		parts = []string{""}
	}
	fd.mu.Lock()
	fd.loaded = append(fd.loaded, loaded...)
	fd.mu.Unlock()

	found := map[*file][]ledger.Entry{}
	for _, part := range parts {
		var answer struct{ Findings []proposal }
		system := templates.ReviewPrompt(fd.Case.Rules.Role(), fd.Case.Policy, b[0].file.Tier, part)
		if err := fd.calls.ask(ctx, templates.Findings, system, diff, &answer); err != nil {
			return nil, err
		}
		// Calls that share a diff see the same plain bugs, so a later one adds only to other lines.
		taken := map[[2]string]bool{}
		for f, entries := range found {
			for _, e := range entries {
				taken[[2]string{f.Path, e.Code}] = true
			}
		}
		for _, p := range answer.Findings {
			if f, entry, ok := fd.ground(p, b, docs, found); ok && !taken[[2]string{f.Path, entry.Code}] {
				found[f] = append(found[f], entry)
			}
		}
	}
	return found, nil
}
