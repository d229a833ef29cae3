package weakened

import (
	"maps"
	"slices"
	"sync"
)

// replacedTests finds the old tests of a file in whose place new ones stand, which
// are about the same things and have assertions to spare. A new test elsewhere, or a
// slighter one, pays for nothing.
func replacedTests(f *file, staying vocabulary) map[*test]bool {
	replaced := map[*test]bool{}
	come := byPlace(f.after.tests, func(t *test) *test { return t })
	for place, gone := range byPlace(f.before.tests, func(t *test) *test { return t.partner }) {
		about, spare := vocabulary{}, 0
		for _, t := range come[place] {
			if t.isOff() {
				continue
			}
			maps.Copy(about, t.words())
			if spare += len(t.assertions()); t.partner != nil {
				spare -= min(len(t.assertions()), len(t.partner.assertions()))
			}
		}
		for _, t := range unpaired(gone) {
			words, needs := t.words(), max(len(t.assertions()), 1)
			if needs <= spare && (words.mostlyIn(about, alike) || words.beyond(staying).mostlyIn(about, 1.0/3)) {
				replaced[t], spare = true, spare-needs
			}
		}
	}
	return replaced
}

// newcomers are the new tests of one file: their words, and how often they assert.
type newcomers struct {
	words      vocabulary
	assertions int
}

func newcomersByFile(files []*file) map[*file]*newcomers {
	byFile := map[*file]*newcomers{}
	for _, f := range files {
		come := &newcomers{words: vocabulary{}}
		for _, t := range unpaired(slices.Concat(f.after.tests, f.after.helpers)) {
			if !t.isOff() {
				maps.Copy(come.words, t.words())
				come.assertions += len(t.assertions())
			}
		}
		if len(come.words) > 0 {
			byFile[f] = come
		}
	}
	return byFile
}

// rewrittenElsewhere reports whether a file that the change adds has new tests with most of what sets t apart.
func (c *comparison) rewrittenElsewhere(t *test, staying vocabulary) bool {
	const fewest = 3
	own, needs := t.words().beyond(staying), len(t.assertions())
	for f, come := range c.newcomers() {
		if f.Added() && len(own) >= fewest && come.assertions >= max(needs, 1) && own.mostlyIn(come.words, 0.6) {
			return true
		}
	}
	return false
}

// byPlace groups a file's tests under the last one above them that kept its name
// there, as that is after the change. Those that kept theirs are left out.
func byPlace(tests []*test, now func(*test) *test) map[*test][]*test {
	groups := map[*test][]*test{}
	var above *test
	for _, t := range tests {
		if t.partner != nil && t.partner.name == t.name && t.partner.side.file == t.side.file {
			above = now(t)
		} else {
			groups[above] = append(groups[above], t)
		}
	}
	return groups
}

// survivor is a test after the change. Many old tests may be compared with one.
type survivor struct {
	*test
	name  vocabulary
	words func() vocabulary
}

// indexSurvivors lists the tests after the change under their identity and each word of their name.
func indexSurvivors(files []*file) map[string][]survivor {
	index := map[string][]survivor{}
	for _, f := range files {
		for _, t := range f.after.tests {
			s := survivor{t, t.title(), sync.OnceValue(t.words)}
			index[t.identity()] = append(index[t.identity()], s)
			for word := range s.name {
				index[word] = append(index[word], s)
			}
		}
	}
	return index
}

// hasTwin reports whether a test with much the same name and words is in another
// changed file. In its own file that would only be a sibling.
func (c *comparison) hasTwin(t *test) bool {
	const most = 0.6
	name, words := t.title(), t.words()
	twins := func(key string, is func(survivor) bool) bool {
		holders := c.survivors()[key]
		return slices.ContainsFunc(holders[:min(len(holders), maxHolders)], func(s survivor) bool {
			return s.side.file != t.side.file && is(s) && !s.isOff()
		})
	}
	if twins(t.identity(), func(s survivor) bool { return words.mostlyIn(s.words(), alike) }) {
		return true
	}
	for word := range name {
		if twins(word, func(s survivor) bool {
			return name.likeness(s.name) >= most && words.mostlyIn(s.words(), most) && len(s.assertions()) > 0
		}) {
			return true
		}
	}
	return false
}

// isOff reports whether a test is skipped wherever it runs.
func (t *test) isOff() bool {
	return slices.ContainsFunc(t.skips(), func(m mark) bool { return !m.conditional() && !m.focuses() })
}
