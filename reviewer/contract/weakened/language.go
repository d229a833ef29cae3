package weakened

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern compiles on first use: most changes need few patterns, and most commands none.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

type languageID int

const (
	golang languageID = iota
	python
	javascript
	ruby
	java
	rust
)

// language is how tests and marks are spelled in one language.
type language struct {
	id         languageID
	extensions []string
	// testFile matches the names that test runners collect, and captures the subject's name.
	testFile func() *regexp.Regexp
	// skip and suppression match a line of code, and directive the start of a comment. Each is
	// tried only on lines with one of the hints, and captures the mark.
	skip, suppression, directive func() *regexp.Regexp
	skipHints, suppressionHints  []string
}

var languages = []*language{
	{
		id: golang, extensions: []string{".go"},
		testFile:         pattern(`^(.*?)(?:_internal)?_test$`),
		skipHints:        []string{"Skip", "Describe(", "Context(", "It("},
		skip:             pattern(`(?:\b(?:t|tb|f|tt)|\.T\(\))\.(Skip(?:f|Now)?)\(|^\s*([FPX](?:It|Describe|Context)|Skip)\(`),
		suppressionHints: []string{"nolint", "lint:", "nosec", "revive:"},
		directive:        pattern(`^(nolint\b(?::[\w,-]+)?|lint:(?:file-)?ignore \S+|#nosec\b(?: G\d+)*|revive:disable\S*)`),
	},
	{
		id: python, extensions: []string{".py", ".pyi"},
		testFile:  pattern(`^(?:test_(.*)|(.*)_tests?|tests?)$`),
		skipHints: []string{"skip", "Skip", "xfail", "expectedFailure", "__test__"},
		skip: pattern(`\b(?:mark|pytest|unittest|self)\.(skip(?:if|If|Unless|Test)?|importorskip|xfail|expectedFailure)\b` +
			`|@(skip(?:If|Unless)?|expectedFailure)\b|\braise (?:\w+\.)?(SkipTest)\b|\b(__test__) *= *False`),
		suppressionHints: []string{"noqa", "NOQA", "ignore", "disable", "nosec", "pragma"},
		directive: pattern(`^((?:(?:ruff|flake8): *)?(?i:noqa)\b(?:: *[A-Z]+\d+(?:, *[A-Z]+\d+)*)?|(?:type|pyright|ty): *ignore\b(?:\[[^\]]*\])?` +
			`|mypy: *(?:ignore-errors|disable-error-code\S*)|pylint: *disable(?:-next)? *=[\w, -]+|nosec\b|pragma: *no cover)`),
	},
	{
		id: javascript, extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
		testFile:  pattern(`^([^.]*)(?:\..*)?[._-](?:test|spec|cy|e2e)$`),
		skipHints: []string{"skip", "only", "fail", "fixme", "todo", "runIf", "xit", "xtest", "fit", "xdescribe", "fdescribe", "xcontext"},
		skip: pattern(`\b(?:it|test|describe|suite|context|specify|\w+Test)(?:\.\w+)*?\.(skip(?:If)?|runIf|only|fails?|failing|fixme|todo)\b` +
			`|\b(?:this|t|ctx)\.(skip)\(|^\s*(x(?:it|test|describe|context)|f(?:it|describe))(?:\.each)?\(\s*(?:["\[]|$)` +
			`|^\s*(?:it|test|describe)\("+, *\{.*\b(skip|only|todo): *(?:true|")`),
		suppressionHints: []string{"lint-", "@ts-", "ignore"},
		directive: pattern(`^((?:es|ox)lint-disable(?:-next-line|-line)?(?: +[\w@][\w@/-]*(?:, *[\w@/-]+)*)?|@ts-(?:ignore|nocheck|expect-error)` +
			`|biome-ignore(?:-all|-start)? lint[\w/]*|deno-lint-ignore\S*|(?:istanbul|c8|v8) ignore (?:next|start|file|if|else))`),
	},
	{
		id: ruby, extensions: []string{".rb"},
		testFile:  pattern(`^(?:(.*)_(?:test|spec)|(?:test|spec)_(.*))$`),
		skipHints: []string{"skip", "pending", "omit", "focus", "xit", "fit", "xspecify", "xscenario", "describe", "context"},
		skip: pattern(`(?:^|\{)\s*(skip|pending|omit)(?:\s*$|\s*[("]|\s+(?:if|unless)\b)` +
			`|^\s*(?:RSpec\.)?(x(?:it|specify|scenario|describe|context)|f(?:it|describe|context))\s*[("{A-Z]` +
			`|^\s*(?:RSpec\.)?(?:it|specify|scenario|describe|context)\b.*, *:?(skip|pending|focus)\b`),
		suppressionHints: []string{"rubocop", "standard:", "steep:", "typed:", ":nocov:"},
		directive:        pattern(`^((?:rubocop|standard) *: *(?:disable|todo) +[\w/]+(?:, *[\w/]+)*|steep:ignore|typed: *ignore|:nocov:)`),
	},
	{
		id: java, extensions: []string{".java"},
		testFile:         pattern(`^(?:(.*?)(?:Tests?|TestCase|IT)|Test([A-Z].*))$`),
		skipHints:        []string{"Disabled", "Ignore", "nabled", "assume"},
		skip:             pattern(`@(?:[\w.]+\.)?(Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b|@Test\(.*\b(enabled *= *false)|\b(assume(?:True|False|That|NotNull))\(`),
		suppressionHints: []string{"@Suppress", "NOSONAR", "NOPMD", "CHECKSTYLE"},
		suppression:      pattern(`(@Suppress(?:FB)?Warnings\b(?:\([^)]*\)?)?)`),
		directive:        pattern(`^(NOSONAR|NOPMD|CHECKSTYLE[:. ]OFF)`),
	},
	{
		id: rust, extensions: []string{".rs"},
		testFile:         pattern(`^(?:(.*)_tests?|tests?)$`),
		skipHints:        []string{"ignore", "should_panic"},
		skip:             pattern(`#\[(ignore|should_panic)\b|#\[(cfg_attr\(.*\bignore)\b`),
		suppressionHints: []string{"allow(", "expect("},
		suppression:      pattern(`#!?\[(?:cfg_attr\(.*?)?((?:allow|expect)\([^)]*\)?)`),
	},
}

// role is what a path says about its file. The zero role is a file in no known language.
type role struct {
	lang *language
	// testing covers tests and their support code. Everything else is the product.
	testing bool
	// collected means that a test runner would look for tests in the file.
	collected bool
	// subject is the name that the tested file has by convention, or a product file's own.
	subject string
}

var (
	testFolders = []string{"test", "tests", "__tests__", "spec", "e2e", "testing"}
	// foreignFolders hold code that the team does not write, or that only stands in for code.
	foreignFolders = []string{"vendor", "node_modules", "third_party", "testdata", "fixtures", "__fixtures__", "generated", "__generated__"}
)

func inFolder(name string, folders ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(folders, folder) {
			return true
		}
	}
	return false
}

func roleOf(name string) role {
	ext := path.Ext(name)
	i := slices.IndexFunc(languages, func(l *language) bool { return slices.Contains(l.extensions, ext) })
	if i < 0 || inFolder(name, foreignFolders...) || containsAny(path.Base(name), ".min.", ".pb.", "_pb2", ".gen.", ".generated.") {
		return role{}
	}
	r := role{lang: languages[i], testing: inFolder(name, testFolders...), subject: strings.TrimSuffix(path.Base(name), ext)}
	if containsAny(r.subject, "test", "Test", "spec", "IT", "cy", "e2e") {
		if m := r.lang.testFile().FindStringSubmatch(r.subject); m != nil {
			r.testing, r.collected, r.subject = true, true, strings.Join(m[1:], "")
		}
	}
	switch r.lang.id {
	case rust:
		r.collected = true
	case javascript, java:
		r.collected = r.testing
	}
	return r
}
