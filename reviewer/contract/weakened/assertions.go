package weakened

import (
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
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
		if key := src.fingerprint(whole); !tautology().MatchString(key) && !src.repeats(found, assertion{whole, key}) {
			found = append(found, assertion{whole, key})
		}
		next = whole.end
	}
	return found
}

// repeats reports whether an assertion is the last one again, with no code between that could change its outcome.
func (s *listing) repeats(earlier []assertion, a assertion) bool {
	if len(earlier) == 0 {
		return false
	}
	last := earlier[len(earlier)-1]
	return last.key == a.key && s.fingerprint(span{min(last.end, a.start), a.start}) == ""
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
