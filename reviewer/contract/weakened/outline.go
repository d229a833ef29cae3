package weakened

import (
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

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
func (t *test) text() string { return t.side.listing().text[t.start:t.end] }

// editedLines are the test's lines that the other side of its file lacks.
func (t *test) editedLines() []git.Span {
	own, edited := t.side.listing().lines(t.span), t.side.edited
	var parts []git.Span
	i, _ := slices.BinarySearchFunc(edited, own.Start+1, func(s git.Span, n int) int { return s.End - n })
	for ; i < len(edited) && edited[i].Start < own.End; i++ {
		parts = append(parts, git.Span{Start: max(own.Start, edited[i].Start), End: min(own.End, edited[i].End)})
	}
	return parts
}

// maxHeading bounds how much of a line is searched for a function's name.
const maxHeading = 300

var (
	// function captures the name that a line declares.
	function = pattern(`^(?:(?:pub(?:\(\w+\))?|export|async) +)*(?:func(?: *\([^)]*\))?|def|fn|function) +(\w+)` +
		`|^(?:export )?const (\w+) = (?:async )?(?:\(.*=>|\($|function\b)`)
	method         = pattern(`^(?:(?:public|protected|private|static|final) +)*(?:<.*?> +)?(?:void|[A-Z][\w.<>, \[\]?]*|int|boolean) +(\w+) *\(`)
	testAnnotation = pattern(`@(?:[\w.]+\.)?\w*(?:Test|TestFactory|TestTemplate)\b|#\[(?:\w+::)*(?:test|rstest|test_case)\b`)
)

// findTests reads a file statement by statement. It looks for no others inside a test or helper,
// nor on the line where one ends, so they never overlap and the time stays linear.
func (s *side) findTests() {
	src := s.listing()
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
		at = lineEnd(src.code, t.end)
	}
}

func (s *listing) pastAnnotations(at int) int {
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
	src := t.side.listing()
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
			at = src.seek(at, "(\n")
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
	src := t.side.listing()
	t.body, t.end = min(at, end), end
	if byteAt(src.code, at) == quoted {
		t.body = min(src.seek(at, blank+",)"), end)
	}
	if t.body-at > 2 {
		t.name = src.text[at+1 : t.body-1]
	} else {
		t.name = strings.TrimSpace(src.text[t.head:min(lineEnd(src.text, t.head), end)])
	}
}

// readFunction reads a function if one starts here, and reports whether it is a test.
func (t *test) readFunction() bool {
	src := t.side.listing()
	line := src.code[t.head:min(lineEnd(src.code, t.head), t.head+maxHeading)]
	name, ok := src.declaredName(t.head, line)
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

// declaredName finds the name of the function that a line declares, as a span of that line.
func (s *listing) declaredName(at int, line string) (span, bool) {
	if s.lang.id == java {
		return capture(method(), line)
	}
	switch keyword := s.word(at); keyword {
	case "func", "def", "fn", "function":
		// Nearly every test is spelled this way, and the pattern is far slower.
		start := len(keyword) + 1
		if name := s.word(min(at+start, len(s.code))); name != "" && byteAt(line, len(keyword)) == ' ' && start+len(name) <= len(line) {
			return span{start, start + len(name)}, true
		}
	case "pub", "export", "async", "const":
	default:
		return span{}, false
	}
	return capture(function(), line)
}

func (s *side) isJUnit3() bool {
	// Imports come first, and a bound keeps the time linear.
	code := s.listing().code
	code = code[:min(len(code), 8<<10)]
	return containsAny(code, "junit.framework.TestCase", "TestCase {") && !containsAny(code, "org.junit.Test", "org.junit.jupiter", "org.testng.")
}
