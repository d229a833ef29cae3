package reviewer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/tiers"
)

// batch is the code of one call: files that are asked the same, or parts of them.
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
	byTiers := map[[2]tiers.Tier][]view{}
	for _, f := range related(unread) {
		at := [2]tiers.Tier{f.Tier, f.AlsoTier}
		byTiers[at] = append(byTiers[at], newView(f, deltas[f], context).split(budget)...)
	}
	var batches []batch
	for _, at := range slices.SortedFunc(maps.Keys(byTiers), func(a, b [2]tiers.Tier) int { return slices.Compare(a[:], b[:]) }) {
		for _, views := range pack(byTiers[at], view.tokens, budget) {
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

func (r row) tokens() int { return model.EstimateTokens(r.text) + 1 }

func (v view) tokens() int {
	n := model.EstimateTokens(v.header)
	for _, r := range v.rows {
		if n += r.tokens(); r.gap {
			n += 20
		}
	}
	return n
}

// split cuts a view into parts of at most about budget tokens, between hunks
// where it can. No row is lost.
func (v view) split(budget int) []view {
	var parts []view
	start, size, lastGap, sizeAtGap := 0, 0, 0, 0
	for i, r := range v.rows {
		if r.gap {
			lastGap, sizeAtGap = i, size
			size += 20
		}
		if size += r.tokens(); size <= budget || i == start {
			continue
		}
		end, spent := i, size-r.tokens()
		if lastGap > start && sizeAtGap > budget/2 {
			end, spent = lastGap, sizeAtGap
		}
		parts = append(parts, view{v.file, v.delta, v.header, v.rows[start:end]})
		start, size = end, size-spent
	}
	parts = append(parts, view{v.file, v.delta, v.header, v.rows[start:]})
	if len(parts) > 1 {
		for i := range parts {
			parts[i].header += fmt.Sprintf(" [part %d of %d; the rest is reviewed separately]", i+1, len(parts))
		}
	}
	return parts
}

// pack puts items, in order, into groups of at most budget. An item that is
// larger gets a group to itself.
func pack[T any](items []T, size func(T) int, budget int) [][]T {
	var groups [][]T
	used := 0
	for _, item := range items {
		n := size(item)
		if len(groups) == 0 || used+n > budget {
			groups, used = append(groups, nil), 0
		}
		groups[len(groups)-1], used = append(groups[len(groups)-1], item), used+n
	}
	return groups
}
