// Package source tells code from comments and strings.
//
// It is a small scanner rather than a syntax highlighter, whose lexers take
// longer to load than a whole review may. Whatever it cannot make sense of, such
// as a string that never closes, is code, so doubt never hides a violation.
package source

import (
	"sort"
	"strings"
)

// Kind is a set of the things that text can be.
type Kind uint8

// The kinds. A Quote opens or closes a string.
const (
	Code Kind = 1 << iota
	Comment
	String
	Quote
)

// Region is the bytes from Start up to End.
type Region struct {
	Start, End int
	Kind       Kind
}

// File is a text whose views are worked out when first asked for. It is not
// safe for concurrent use.
type File struct {
	Path, Text string

	language *language
	scanned  bool
	regions  []Region
	starts   []int
	bare     string
	folded   *View
}

// New takes the language from the path.
func New(path, text string) *File { return &File{Path: path, Text: text, language: languageOf(path)} }

// IsProgram reports whether a path is named like the source of a program.
func IsProgram(path string) bool {
	l := languageOf(path)
	return l != nil && !l.data
}

// Regions lists all that is not code, in order.
func (f *File) Regions() []Region {
	if !f.scanned && f.language != nil {
		f.regions, f.scanned = scan(f.language, f.Text), true
	}
	return f.regions
}

// At returns the region that holds an offset. In a data file all but the
// comments is both code and string, and a file of no known language is all three.
func (f *File) At(offset int) Region {
	regions := f.Regions()
	i := sort.Search(len(regions), func(i int) bool { return regions[i].End > offset })
	r := Region{0, len(f.Text), Code}
	if i > 0 {
		r.Start = regions[i-1].End
	}
	if i < len(regions) {
		if r.End = regions[i].Start; offset >= r.End {
			r = regions[i]
		}
	}
	switch {
	case f.language == nil:
		r.Kind = Code | Comment | String
	case f.language.data && r.Kind != Comment:
		r.Kind = Code | String
	}
	return r
}

// Blank returns the text with fill for each byte of some kinds but the line ends.
func (f *File) Blank(kinds Kind, fill byte) string {
	text := []byte(f.Text)
	for _, r := range f.Regions() {
		for i := r.Start; r.Kind&kinds != 0 && i < r.End; i++ {
			if text[i] != '\n' {
				text[i] = fill
			}
		}
	}
	return string(text)
}

// Bare is the text with NUL bytes over its comments. Spaces would make a
// pattern about spaces match.
func (f *File) Bare() string {
	if f.bare == "" {
		f.bare = f.Blank(Comment, 0)
	}
	return f.bare
}

func (f *File) lineStarts() []int {
	if f.starts == nil {
		f.starts = make([]int, 0, strings.Count(f.Text, "\n")+2)
		at := 0
		for line := range strings.SplitSeq(f.Text, "\n") {
			f.starts = append(f.starts, at)
			at += len(line) + 1
		}
		f.starts = append(f.starts, at)
	}
	return f.starts
}

// Line is the line that holds an offset, counted from 0.
func (f *File) Line(offset int) int { return sort.SearchInts(f.lineStarts(), offset+1) - 1 }

// Bounds are the offsets of the lines from first up to end, less the last line end.
func (f *File) Bounds(first, end int) (from, to int) {
	starts := f.lineStarts()
	return starts[first], starts[end] - 1
}

// IsWord reports whether c can be part of a name.
func IsWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// IsSpace reports whether c is white space, or a comment's byte in Bare.
func IsSpace(c byte) bool { return c <= ' ' }

// LastWord returns the name that text ends with, if any.
func LastWord(text string) string {
	i := len(text)
	for i > 0 && IsWord(text[i-1]) {
		i--
	}
	return text[i:]
}
