package pattern

import (
	"io"
	"slices"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

const tripleBits = 16

// Text is a file made ready for many patterns. It is not safe for concurrent use.
type Text struct {
	file *source.File
	// triples has a bit for every three bytes in a row, whatever their case. One
	// pass fills it, and then most patterns are ruled out without reading the file.
	triples [1 << tripleBits / 64]uint64
	lowered [views]string
}

// view is a form of a file that a pattern is tried on.
type view int

const (
	written view = iota
	bare
	folded
	views
)

// Index reads a file once.
func Index(file *source.File) *Text {
	t := &Text{file: file}
	var window uint32
	for i := range len(file.Text) {
		window = window<<8 | uint32(file.Text[i])
		bit := triple(window)
		t.triples[bit/64] |= 1 << (bit % 64)
	}
	return t
}

func triple(window uint32) uint32 { return (window<<8 | 0x20202000) * 0x9E3779B1 >> (32 - tripleBits) }

func (t *Text) mayHold(word string) bool {
	var window uint32
	for i := range len(word) {
		window = window<<8 | uint32(word[i])
		if bit := triple(window); i >= 2 && t.triples[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}

// leads lists the words worth looking for here. If a branch without any may
// match, there is one empty lead, and the whole text must be searched.
func (t *Text) leads(branches []branch) (leads []lead) {
	for i := range branches {
		b := &branches[i]
		if slices.ContainsFunc(b.needs, func(words []string) bool { return !slices.ContainsFunc(words, t.mayHold) }) {
			continue
		}
		if len(b.words) == 0 {
			return []lead{{}}
		}
		for _, word := range b.words {
			if t.mayHold(word) {
				leads = append(leads, lead{word: word, before: &b.before})
			}
		}
	}
	return leads
}

// as returns a view, and the same in lower case.
func (t *Text) as(v view) (in *source.View, lowered string) {
	switch v {
	case written:
		in = &source.View{Text: t.file.Text}
	case bare:
		in = &source.View{Text: t.file.Bare()}
	default:
		in = t.file.Folded()
	}
	if in != nil && t.lowered[v] == "" {
		t.lowered[v] = lower(in.Text)
	}
	return in, t.lowered[v]
}

// lower changes only ASCII, so that offsets stay as they are.
func lower(text string) string {
	lowered := []byte(text)
	for i, c := range lowered {
		if 'A' <= c && c <= 'Z' {
			lowered[i] = c | 0x20
		}
	}
	return string(lowered)
}

// meter feeds a regular expression and counts what it reads. It can start one
// byte early, so that ^ and \b see what came before.
type meter struct {
	text     string
	at, read int
	early    bool
}

func (m *meter) ReadRune() (r rune, size int, err error) {
	switch {
	case m.early:
		r, size = rune(m.text[m.at-1]), 1
	case m.at == len(m.text):
		return 0, 0, io.EOF
	default:
		r, size = utf8.DecodeRuneInString(m.text[m.at:])
		m.at += size
	}
	m.early, m.read = false, m.read+size
	return r, size, nil
}
