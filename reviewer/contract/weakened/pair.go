package weakened

import (
	"cmp"
	"maps"
	"slices"
)

// alike is the share of their tokens that two tests have in common when one is the other, edited.
// Similar names lower the bar, and different files raise it.
const alike = 0.5

// maxHolders bounds the tests that one token can vote for. Boilerplate says nothing about which
// test is which, and would make pairing quadratic.
const maxHolders = 12

// pairTests gives each old test its partner, if it has one. Surer evidence goes first, so that a
// loose match never takes another test's partner.
func pairTests(files []*file) {
	byName := func(t *test) string { return t.name }
	byBody := func(t *test) string { return t.side.listing().fingerprint(t.inside()) }
	byBoth := func(t *test) string { return t.name + "\x00" + byBody(t) }
	var before, after []*test
	for _, f := range files {
		pairBy(f.before.helpers, f.after.helpers, byName)
		gone, come := pairBy(f.before.tests, f.after.tests, (*test).text)
		before, after = append(before, gone...), append(after, come...)
	}
	before, after = pairBy(before, after, byBoth)
	before, after = pairBy(before, after, func(t *test) string { return t.side.file.Path + "\x00" + t.name })
	before, after = pairBy(before, after, byBody)
	pairAlike(before, after)
	pairBy(unpaired(before), unpaired(after), (*test).identity)
}

// identity is the same for tests of one name in files that are named after one subject.
func (t *test) identity() string { return t.side.subject + "\x00" + t.name }

// pairBy pairs tests that have the same key, in order, and returns the rest.
func pairBy(before, after []*test, key func(*test) string) (gone, come []*test) {
	if len(before) == 0 || len(after) == 0 {
		return before, after
	}
	waiting := make(map[string][]*test, len(after))
	for _, t := range after {
		k := key(t)
		waiting[k] = append(waiting[k], t)
	}
	for _, t := range before {
		if k := key(t); len(waiting[k]) > 0 {
			t.pair(waiting[k][0])
			waiting[k] = waiting[k][1:]
		}
	}
	return unpaired(before), unpaired(after)
}

func (t *test) pair(other *test) { t.partner, other.partner = other, t }

func unpaired(tests []*test) []*test {
	var rest []*test
	for _, t := range tests {
		if t.partner == nil {
			rest = append(rest, t)
		}
	}
	return rest
}

func pairAlike(before, after []*test) {
	if len(before) == 0 {
		return
	}
	holders := map[string][]int{}
	tokens, names := make([]vocabulary, len(after)), make([]vocabulary, len(after))
	for i, t := range after {
		tokens[i], names[i] = t.content(), t.nameWords()
		for token := range tokens[i] {
			holders[token] = append(holders[token], i)
		}
	}
	type match struct {
		old, candidate *test
		score          float64
	}
	var matches []match
	for _, t := range before {
		own, name := t.content(), t.nameWords()
		for _, i := range candidates(own, holders) {
			score := own.likeness(tokens[i]) + alike*name.likeness(names[i])
			if t.side.file != after[i].side.file {
				score -= alike / 2
			}
			if score >= alike {
				matches = append(matches, match{t, after[i], score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if m.old.partner == nil && m.candidate.partner == nil {
			m.old.pair(m.candidate)
		}
	}
}

// candidates returns the few tests that share the most rare tokens with own.
func candidates(own vocabulary, holders map[string][]int) []int {
	votes := map[int]int{}
	for token := range own {
		if len(holders[token]) <= maxHolders {
			for _, i := range holders[token] {
				votes[i]++
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	return best[:min(len(best), maxHolders)]
}
