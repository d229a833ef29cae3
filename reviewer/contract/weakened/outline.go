package weakened

import "strings"

// test is one test, from its first annotation on, or a helper of tests.
type test struct {
	side *side
	name string
	span
	// head is where the declaration starts, after any annotations, and body where its name ends.
	head, body int
	// partner is the same test on the other side of the change, in whichever file.
	partner *test
}

func (t *test) inside() span { return span{t.body, t.end} }
func (t *test) text() string { return t.side.source().text[t.start:t.end] }

// maxHeading bounds how much of a line is searched for a function's name.
const maxHeading = 300

var (
	// function captures the name that a line declares.
	function = pattern(`^(?:(?:pub(?:\(\w+\))?|export|async) +)*(?:func(?: *\([^)]*\))?|def|fn|function) +(\w+)` +
		`|^(?:export )?const (\w+) = (?:async )?(?:\(.*=>|\($|function\b)`)
	method         = pattern(`^(?:(?:public|protected|private|static|final) +)*(?:<.*?> +)?(?:void|[A-Z][\w.<>, \[\]?]*|int|boolean) +(\w+) *\(`)
	testAnnotation = pattern(`@(?:[\w.]+\.)?\w*(?:Test|TestFactory|TestTemplate)\b|#\[(?:\w+::)*(?:test|rstest|test_case)\b`)
)

// findTests reads a file statement by statement. It does not look inside a test or helper for
// others, so they never overlap and the time stays linear.
func (s *side) findTests() {
	src := s.source()
	for at := src.skip(0, blank); at < len(src.code); at = src.skip(at, blank) {
		t := test{side: s, span: span{start: at}, head: src.pastAnnotations(at)}
		isTest := t.readCall()
		if !isTest {
			isTest = t.readFunction()
		}
		if t.end == 0 {
			at = lineEnd(src.code, t.head)
			continue
		}
		found := t
		if isTest && s.collected {
			s.tests = append(s.tests, &found)
		} else if s.testing {
			s.helpers = append(s.helpers, &found)
		}
		at = t.end
	}
}

func (s *source) pastAnnotations(at int) int {
	for {
		switch {
		case byteAt(s.code, at) == '@' && (s.lang.id == python || s.lang.id == java):
			at = s.seek(at, blank)
		case strings.HasPrefix(s.code[at:], "#["):
			at = s.step(at + 1)
		default:
			return at
		}
		at = s.skip(at, blank)
	}
}

// readCall reads a test that is declared by a call, as in it("adds", ...).
func (t *test) readCall() bool {
	src := t.side.source()
	word := src.word(t.head)
	if !declaresTest(src.lang.id, word) {
		return false
	}
	at := t.head + len(word)
	if src.lang.id == ruby {
		at = src.skip(at, " (")
		if c := byteAt(src.code, at); c != quoted && c != '{' && src.word(at) != "do" {
			return false
		}
		t.nameBy(at, src.blockEnd(t.head))
		return true
	}
	for byteAt(src.code, at) == '.' {
		modifier := src.word(at + 1)
		if startsWithAny(modifier, "describe", "before", "after", "use", "extend", "step", "set") {
			return false
		}
		at += 1 + len(modifier)
		// The arguments of each(...) and skipIf(...) come before the call that names the test.
		if byteAt(src.code, at) == quoted {
			at = src.skip(at, string(quoted))
		} else if next := src.step(at); byteAt(src.code, at) == '(' && strings.IndexByte("(.", byteAt(src.code, next)) >= 0 {
			at = next
		}
	}
	first := src.skip(at+1, blank)
	if byteAt(src.code, at) != '(' || byteAt(src.code, first) != quoted && word != "it" && word != "test" {
		return false
	}
	t.nameBy(first, src.step(at))
	return true
}

func declaresTest(id languageID, word string) bool {
	switch word {
	case "it", "xit", "fit", "test", "xtest", "specify", "xspecify", "scenario", "xscenario":
		return id == javascript || id == ruby
	case "It", "XIt", "PIt", "FIt":
		return id == golang
	}
	// Fixtures wrap test under names like postgresTest.
	return id == javascript && strings.HasSuffix(word, "Test")
}

// nameBy names a test after the string at an offset, or after its first line if it has none.
func (t *test) nameBy(at, end int) {
	src := t.side.source()
	t.body, t.end = min(src.skip(at, string(quoted)), end), end
	if t.name = strings.Trim(src.text[at:t.body], "\"'`"); t.name == "" {
		t.name = strings.TrimSpace(src.text[t.head:min(lineEnd(src.text, t.head), end)])
	}
}

// readFunction reads a function if one starts here, and reports whether it is a test.
func (t *test) readFunction() bool {
	src := t.side.source()
	line := src.code[t.head:min(lineEnd(src.code, t.head), t.head+maxHeading)]
	declaration := function
	if src.lang.id == java {
		declaration = method
	} else if !startsWithAny(line, "f", "def", "pub", "export", "async", "const") {
		return false
	}
	name, ok := capture(declaration(), line)
	if !ok {
		return false
	}
	t.name, t.body = line[name.start:name.end], t.head+name.end
	switch src.lang.id {
	case python, ruby:
		t.end = src.blockEnd(t.head)
		return strings.HasPrefix(t.name, "test")
	case golang, javascript:
		t.end = src.statementEnd(t.body)
		return src.lang.id == golang && startsWithAny(t.name, "Test", "Fuzz") && t.name != "TestMain"
	}
	t.end = src.step(src.seek(t.body, "{;"))
	annotations := src.code[t.start:t.head]
	// JUnit 3 goes by the name alone. In a later version's file, such a method no longer runs.
	return testAnnotation().MatchString(annotations) ||
		src.lang.id == java && strings.HasPrefix(line, "public void test") && t.side.isJUnit3()
}

func (s *side) isJUnit3() bool {
	// Imports come first, and a bound keeps the time linear.
	code := s.source().code
	code = code[:min(len(code), 8<<10)]
	return !containsAny(code, "org.junit.", "org.testng.") && containsAny(code, "junit.framework", "TestCase")
}
