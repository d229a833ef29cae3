package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/tiers"
)

type assertion struct {
	span
	key string
}

func (a assertion) fingerprint() string { return a.key }

// tautology matches the fingerprint of an assertion that cannot fail.
var tautology = pattern(`^(?i:(?:assert|expect|require)[._!]?(?:ok|true|equals?|eq|that)?!?t?(?:true|1)(?:\.to\w*)?(?:==)?(?:true|1)?)$`)

func (t *test) assertions() []assertion {
	src := t.side.listing()
	var found []assertion
	next := 0
	for at, word := range src.tokens(t.inside()) {
		if at < next || src.code[at] == quoted || !src.asserts(at, word) {
			continue
		}
		whole := span{max(src.assertionStart(at, word), next, t.body), min(src.statementEnd(at), t.end)}
		if key := src.fingerprint(whole); !tautology().MatchString(key) {
			found = append(found, assertion{whole, key})
		}
		next = whole.end
	}
	return found
}

func (s *listing) asserts(at int, word string) bool {
	dotted, after := byteAt(s.code, at-1) == '.', byteAt(s.code, at+len(word))
	called := after == '(' || after == '!' || after == '<' || after == ' ' && s.lang.id == ruby
	switch word {
	case "assert", "refute":
		return true
	case "require":
		return s.lang.id == golang && after == '.'
	case "expect", "is_expected", "Expect":
		return !dotted && s.lang.id != rust && (called || after == '.')
	case "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow":
		return s.lang.id == golang && dotted && byteAt(s.code, at-2) == 't' && !source.IsWord(byteAt(s.code, at-3))
	case "raises", "warns":
		return s.lang.id == python && dotted
	case "should", "should_not":
		return s.lang.id == ruby || dotted
	case "verify", "fail":
		return called && !dotted
	}
	return called && startsWithAny(word, "assert", "Assert", "refute_", "must_", "wont_", "expectTypeOf", "verifyNo") && !s.declares(at, word)
}

// declares tells a stub's method named assertReady from a call to one.
func (s *listing) declares(at int, word string) bool {
	if s.lang.id == ruby || s.lang.id == python {
		return strings.HasSuffix(s.code[:at], "def ")
	}
	next := byteAt(s.code, s.skip(s.step(at+len(word)), " "))
	return byteAt(s.code, at+len(word)) == '(' && (next == '{' || next == ':')
}

// assertionStart takes in what is being checked when that comes before the word that fails: the
// receiver in mock.assert_called(), or the condition above t.Fatal.
func (s *listing) assertionStart(at int, word string) int {
	n := s.line(at)
	if s.lang.id == golang && n > 0 && startsWithAny(word, "Error", "Fa") && strings.HasSuffix(s.codeLine(n-1), "{") {
		n--
	} else if byteAt(s.code, at-1) != '.' {
		return at
	}
	return s.skip(s.lineStart(n), blank)
}

// shift is how the assertions of the whole change moved.
type shift struct {
	// dropped and gained are kept under each old test that now has fewer assertions.
	dropped, gained map[*test][]assertion
	// arrived holds the keys of the assertions that are new to their test.
	arrived vocabulary
	// checkers are the helpers that assert.
	checkers vocabulary
}

func compareAssertions(files []*file) shift {
	s := shift{map[*test][]assertion{}, map[*test][]assertion{}, vocabulary{}, vocabulary{}}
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
	spare := len(gained)
	for _, a := range dropped {
		values := vocabulary{}.addValues(src, a.span).beyond(usual)
		switch {
		case c.shift.arrived[a.key], vocabulary{}.add(src, a.span).shared(c.retired()) > 0:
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
	found.Title = "Assertions removed from " + count(len(names), "test")
	found.Detail = fmt.Sprintf("This change takes %s out of %s, and puts fewer or none in their place.", count(len(all), "assertion"), list(f, names))
	found.Fix = "Restore the assertions, and fix the code if they fail. If the expected behaviour changed, assert the new behaviour instead."
	f.before.place(&found, f.before.listing().lines(all[0].span))
	return []tiers.Finding{found}
}
