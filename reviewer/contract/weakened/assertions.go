package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

type assertion struct {
	span
	key string
}

// tautology matches the fingerprint of an assertion that cannot fail.
var tautology = pattern(`^(?i:(?:assert|expect|require)[._!]?(?:ok|true|equals?|eq|that)?!?t?(?:true|1)(?:\.to\w*)?(?:==)?(?:true|1)?)$`)

func (t *test) assertions() []assertion {
	src := t.side.source()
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

func (s *source) asserts(at int, word string) bool {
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
		return s.lang.id == golang && dotted && byteAt(s.code, at-2) == 't' && !isWord(byteAt(s.code, at-3))
	case "raises", "warns":
		return s.lang.id == python && dotted
	case "should", "should_not":
		return s.lang.id == ruby || dotted
	case "verify", "fail":
		return called && !dotted
	}
	return called && startsWithAny(word, "assert", "Assert", "refute_", "must_", "wont_", "expectTypeOf", "verifyNo")
}

// assertionStart takes in what is being checked when that comes before the word that fails: the
// receiver in mock.assert_called(), or the condition above t.Fatal.
func (s *source) assertionStart(at int, word string) int {
	n := s.line(at)
	if s.lang.id == golang && n > 0 && startsWithAny(word, "Error", "Fa") && strings.HasSuffix(s.codeLine(n-1), "{") {
		n--
	} else if byteAt(s.code, at-1) != '.' {
		return at
	}
	return s.skip(s.lineStarts[n], blank)
}

// shift is how the assertions of the whole change moved.
type shift struct {
	// dropped and gained are kept under the old test.
	dropped map[*test][]assertion
	gained  map[*test]int
	// arrived counts the assertions that are new to their test, by key.
	arrived map[string]int
	// checkers are the helpers that assert.
	checkers vocabulary
}

func compareAssertions(files []*file) shift {
	s := shift{map[*test][]assertion{}, map[*test]int{}, map[string]int{}, vocabulary{}}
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
				s.arrived[a.key]++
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
	left := map[string]int{}
	for _, a := range after.assertions() {
		left[a.key]++
	}
	for _, a := range before.assertions() {
		if left[a.key] > 0 {
			left[a.key]--
		} else {
			s.dropped[before] = append(s.dropped[before], a)
		}
	}
	for key, n := range left {
		s.arrived[key] += n
		s.gained[before] += n
	}
}

// lostAssertions returns what a test no longer checks, if it now checks less than it did.
func (c *comparison) lostAssertions(t *test) []assertion {
	dropped, gained := c.shift.dropped[t], c.shift.gained[t]
	if len(dropped) <= gained {
		return nil
	}
	before, after := t.vocabulary(), t.partner.vocabulary()
	for token := range after {
		if !before[token] && c.shift.checkers[token] {
			return nil
		}
	}
	src := t.side.source()
	usual := vocabulary{}
	for _, a := range t.partner.assertions() {
		usual.add(t.partner.side.source(), a.span)
	}
	var lost []assertion
	for _, a := range dropped {
		own := vocabulary{}.add(src, a.span)
		moved := c.shift.arrived[a.key] > 0
		reshaped := gained > 0 && own.beyond(usual).mostlyIn(c.added().byFile[t.partner.side.file], 0.65)
		if !moved && !reshaped && own.shared(c.retired()) == 0 {
			lost = append(lost, a)
		}
	}
	if len(lost) <= gained {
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
	f.before.place(&found, f.before.source().lines(all[0].span))
	return []tiers.Finding{found}
}
