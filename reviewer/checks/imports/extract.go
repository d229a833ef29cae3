// Package imports finds what a Go, Python, JavaScript or TypeScript file
// imports, and which file of the repository each import means.
package imports

import (
	"go/scanner"
	"go/token"
	"path"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// Import is one module that a file names, in the bytes from Start up to End.
type Import struct {
	Name       string
	Start, End int
	// TypesOnly means that the import is gone when the program runs.
	TypesOnly bool
	// member is what Python takes from the module. It may be a module itself.
	member string
}

type language int

const (
	other language = iota
	golang
	python
	script
)

func languageOf(file string) language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return golang
	case ".py", ".pyi":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return script
	}
	return other
}

// Reads reports whether imports are understood in a file of that name.
func Reads(file string) bool { return languageOf(file) != other }

// Of lists a file's imports.
func Of(f *source.File) []Import {
	switch languageOf(f.Path) {
	case golang:
		return goImports(f.Text)
	case python:
		return append(pythonImports(f), quotedImports(f, "import_module(", "__import__(")...)
	case script:
		return quotedImports(f, "from", "import", "import(", "require(")
	}
	return nil
}

// goImports scans rather than parses, so that a syntax error hides none.
func goImports(text string) (found []Import) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, 0)
	for {
		switch pos, kind, literal := s.Scan(); kind {
		case token.EOF, token.FUNC, token.VAR, token.CONST, token.TYPE:
			return found
		case token.STRING:
			start := file.Offset(pos)
			found = append(found, Import{Name: goString(literal), Start: start, End: start + len(literal)})
		}
	}
}

// quotedImports finds the strings that follow one of some keywords or calls.
func quotedImports(f *source.File, leads ...string) (found []Import) {
	regions, bare := f.Regions(), f.Bare()
	for i := 0; i+2 < len(regions); i++ {
		opening, name, closing := regions[i], regions[i+1], regions[i+2]
		if opening.Kind != source.Quote || name.Kind != source.String || closing.Kind != source.Quote ||
			opening.End != name.Start || name.End != closing.Start || bare[opening.Start] == '/' {
			continue
		}
		before, bracket := trimEnd(bare[:opening.Start]), ""
		if rest, ok := strings.CutSuffix(before, "("); ok {
			before, bracket = trimEnd(rest), "("
		}
		word := source.LastWord(before)
		before = before[:len(before)-len(word)]
		for _, lead := range leads {
			if word+bracket == lead && f.At(len(before)).Kind == source.Code {
				found = append(found, Import{
					Name: f.Text[name.Start:name.End], Start: opening.Start, End: closing.End,
					TypesOnly: lead == "from" && importsOnlyTypes(before) || lead == "import(" && source.LastWord(trimEnd(before)) == "typeof",
				})
			}
		}
	}
	return found
}

func trimEnd(text string) string {
	return strings.TrimRightFunc(text, func(r rune) bool { return r <= ' ' })
}

// importsOnlyTypes reads the statement that ends before a "from".
func importsOnlyTypes(before string) bool {
	const longest = 8 << 10
	before = before[max(len(before)-longest, 0):]
	before = before[strings.LastIndexAny(before, `;"'`)+1:]
	words := strings.FieldsFunc(clausePunctuation.Replace(before), func(r rune) bool { return r <= ' ' })
	for i := len(words) - 1; i >= 0; i-- {
		if words[i] == "import" || words[i] == "export" {
			return typesClause(words[i+1:])
		}
	}
	return false
}

var clausePunctuation = strings.NewReplacer("{", " { ", "}", " } ", ",", " , ")

// typesClause accepts `type X`, `type {X}` and `{type X, type Y}`.
func typesClause(words []string) bool {
	if len(words) < 2 || words[0] != "{" {
		return len(words) > 1 && words[0] == "type" && words[1] != ","
	}
	for i, word := range words[:len(words)-1] {
		if (word == "{" || word == "," && words[i+1] != "}") && words[i+1] != "type" {
			return false
		}
	}
	return true
}
