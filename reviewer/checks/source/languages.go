package source

import (
	"path"
	"strings"
	"sync"
)

// literal is one way to write a string.
type literal struct {
	open, close string
	// raw means that a backslash escapes nothing.
	multiline, raw bool
	// holes open code inside the string, which runs to the matching bracket.
	holes []string
}

type language struct {
	lineComments []string
	blockComment [2]string
	nests        bool
	// spaced comments start only after white space, as in `echo $#` or a URL.
	spaced bool
	// literals are tried in order, so a longer opener comes first.
	literals []literal
	// special reads what the table cannot describe, at one of its bytes.
	special      func(s *scanner, at int) (end int, ok bool)
	specialBytes string
	data         bool

	opens [256]bool
}

var languages = sync.OnceValue(func() map[string]*language {
	quoted := func(q string, holes ...string) literal { return literal{open: q, close: q, holes: holes} }
	long := func(q string, holes ...string) literal {
		return literal{open: q, close: q, multiline: true, holes: holes}
	}
	raw := func(l literal) literal { l.raw = true; return l }
	opened := func(open string, l literal) literal { l.open = open; return l }
	likeC := func(literals ...literal) language {
		return language{
			lineComments: []string{"//"}, blockComment: [2]string{"/*", "*/"}, literals: literals,
			special: (*scanner).character, specialBytes: "'",
		}
	}
	with := func(l language, bytes string, special func(*scanner, int) (int, bool)) language {
		l.special, l.specialBytes = special, bytes
		return l
	}
	nesting := func(l language) language { l.nests = true; return l }
	hashed := func(literals ...literal) language {
		return language{lineComments: []string{"#"}, spaced: true, literals: literals}
	}
	data := func(l language) language { l.data = true; return l }
	double, single := quoted(`"`), quoted(`'`)
	script := likeC(double, single, long("`", "${"))

	table := map[string]language{
		"go":                       likeC(double, raw(long("`"))),
		"ts mts cts":               with(script, "/", (*scanner).script),
		"js jsx mjs cjs tsx":       with(script, "/<", (*scanner).script),
		"py pyi pyw bzl":           {lineComments: []string{"#"}, special: (*scanner).python, specialBytes: `"'`},
		"c h cc cpp cxx hpp hh mm": with(likeC(double), `"'`, (*scanner).cpp),
		"java":                     likeC(long(`"""`), double),
		"kt kts scala":             nesting(likeC(raw(long(`"""`, "${")), quoted(`"`, "${"))),
		"swift":                    nesting(likeC(long(`"""`, `\(`), quoted(`"`, `\(`))),
		"rs":                       with(nesting(likeC(long(`"`))), `"'`, (*scanner).rust),
		"cs": likeC(opened(`$"""`, raw(long(`"""`, "{"))), raw(long(`"""`)), opened(`$@"`, raw(long(`"`, "{"))),
			opened(`@$"`, raw(long(`"`, "{"))), opened(`@"`, raw(long(`"`))), opened(`$"`, quoted(`"`, "{")), double),
		"dart groovy gradle": with(likeC(long(`"""`, "${"), long(`'''`, "${"), quoted(`"`, "${"), quoted(`'`, "${")), "", nil),
		"php proto":          with(likeC(quoted(`"`, "{$"), single), "", nil),
		// Here-documents are not followed, so a quote in one must not reach past its line.
		"rb rake ex exs":   hashed(quoted(`"`, "#{"), single),
		"sh bash zsh":      hashed(quoted(`"`, "$(", "${"), raw(single)),
		"sql":              {lineComments: []string{"--"}, blockComment: [2]string{"/*", "*/"}, literals: []literal{raw(single)}},
		"lua":              {lineComments: []string{"--"}, blockComment: [2]string{"--[[", "]]"}, literals: []literal{double, single}},
		"css":              data(language{blockComment: [2]string{"/*", "*/"}, literals: []literal{double, single}}),
		"json jsonc json5": data(with(likeC(double, single), "", nil)),
		"yml yaml toml tf hcl dockerfile makefile mk": data(hashed(double, raw(single))),
		"html htm xml svg vue svelte":                 data(language{blockComment: [2]string{"<!--", "-->"}, literals: []literal{double}}),
	}
	byType := map[string]*language{}
	for types, l := range table {
		firsts := l.specialBytes + `(){}\`
		for _, opener := range append([]string{l.blockComment[0]}, l.lineComments...) {
			firsts += opener[:min(len(opener), 1)]
		}
		for _, form := range l.literals {
			firsts += form.open[:1]
		}
		for _, c := range []byte(firsts) {
			l.opens[c] = true
		}
		for name := range strings.FieldsSeq(types) {
			byType[name] = &l
		}
	}
	return byType
})

func languageOf(file string) *language {
	name := strings.ToLower(path.Base(file))
	if !strings.Contains(name, ".") && !strings.HasSuffix(name, "file") {
		return nil
	}
	return languages()[name[strings.LastIndexByte(name, '.')+1:]]
}
