package weakened

import (
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/tiers"
)

// shift is how the assertions of the whole change moved.
type shift struct {
	// dropped and gained are kept under each old test that now has fewer assertions.
	dropped, gained map[*test][]assertion
	// arrived holds the keys of the assertions that are new to their test.
	arrived vocabulary
	// checkers are the helpers that assert.
	checkers vocabulary
	// helpers are the new ones, by name.
	helpers map[string]*test
}

func compareAssertions(files []*file) shift {
	s := shift{map[*test][]assertion{}, map[*test][]assertion{}, vocabulary{}, vocabulary{}, map[string]*test{}}
	for _, f := range files {
		for _, t := range slices.Concat(f.after.tests, f.after.helpers) {
			if t.partner != nil && t.partner.text() != t.text() {
				s.compare(t.partner, t)
			}
		}
	}
	if len(s.dropped) == 0 {
		return s
	}
	for _, f := range files {
		for _, t := range unpaired(slices.Concat(f.after.tests, f.after.helpers)) {
			for _, a := range t.assertions() {
				s.arrived[a.key] = true
			}
		}
		for _, h := range f.after.helpers {
			if len(h.assertions()) > 0 {
				s.checkers[h.name] = true
			}
			if h.partner == nil {
				s.helpers[h.name] = h
			}
		}
	}
	return s
}

func (s shift) compare(before, after *test) {
	dropped, gained := cancel(before.assertions(), after.assertions(), assertion.fingerprint)
	if len(dropped) > len(gained) {
		s.dropped[before], s.gained[before] = dropped, gained
	}
	for _, a := range gained {
		s.arrived[a.key] = true
	}
}

// lostAssertions returns what a test no longer checks, if it now checks less than it did.
func (c *comparison) lostAssertions(t *test) []assertion {
	dropped, gained := c.shift.dropped[t], c.shift.gained[t]
	// A test with a new name and mostly new assertions describes a new behaviour.
	if len(dropped) == 0 || t.name != t.partner.name && 2*len(gained) >= len(dropped) {
		return nil
	}
	// Half as many assertions that spell out as much are the old ones merged, as into one match of a whole object.
	if 2*len(gained) <= len(dropped) && size(gained) >= size(dropped) {
		return nil
	}
	// New expectations of the same things, beside a change to the code, describe what it now does.
	if c.subjectChanged(t.side) && restates(t, dropped, gained) {
		return nil
	}
	before, after := t.vocabulary(), t.partner.vocabulary()
	for token := range after {
		if !before[token] && c.shift.checkers[token] {
			return nil
		}
	}
	src, now := t.side.listing(), t.partner.side.listing()
	usual, written := vocabulary{}, vocabulary{}
	kept, _ := cancel(t.partner.assertions(), gained, assertion.fingerprint)
	for _, a := range kept {
		usual.addValues(now, a.span)
	}
	for _, a := range gained {
		written.addValues(now, a.span)
	}
	for _, lines := range t.partner.editedLines() {
		written.addValues(now, now.bytes(lines))
	}
	var lost []assertion
	spare, staying := len(gained), t.partner.words()
	for _, a := range dropped {
		tokens, values := vocabulary{}.add(src, a.span), vocabulary{}.addValues(src, a.span).beyond(usual)
		switch {
		case c.shift.arrived[a.key], tokens.shared(c.retired()) > 0:
		case c.wentWithBehaviour(nil, tokens.words(), staying):
		case checksSetup(a, values, after), expectsThrow(a, gained), unwrapped(a, tokens, after):
		case c.movedToHelper(values, before, after):
		case len(gained) > 0 && (len(values) == 0 || values.mostlyIn(written, 0.5)):
			// It was reworded, merged with others or turned into a row of a table.
			spare--
		default:
			lost = append(lost, a)
		}
	}
	if len(lost) <= max(spare, 0) {
		return nil
	}
	// The setup of what is no longer checked went too, and named something that the product lost.
	for token := range before {
		if !after[token] && c.retired()[token] {
			return nil
		}
	}
	return lost
}

// removedAssertions reports the tests of a file that stay but check less.
func (c *comparison) removedAssertions(f *file) []tiers.Finding {
	var all []assertion
	var names, covered []string
	for _, t := range slices.Concat(f.before.tests, f.before.helpers) {
		lost := c.lostAssertions(t)
		if len(lost) > 0 {
			all, names = append(all, lost...), append(names, t.name)
		}
		for _, a := range lost {
			covered = append(covered, t.name+"\x00"+a.key)
		}
	}
	if len(all) == 0 {
		return nil
	}
	found := newFinding(assertions, f, covered)
	found.Title = "Assertions removed from " + tiers.Count(len(names), "test")
	found.Detail = fmt.Sprintf("This change takes %s out of %s, and puts fewer or none in their place.", tiers.Count(len(all), "assertion"), list(f, names))
	found.Fix = "Restore the assertions, and fix the code if they fail. If the expected behaviour changed, assert the new behaviour instead."
	f.before.place(&found, f.before.listing().lines(all[0].span))
	return []tiers.Finding{found}
}
