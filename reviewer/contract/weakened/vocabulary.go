package weakened

import (
	"strings"
	"sync"
	"unicode"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// boilerplate is in every test, and would make any two short ones look alike.
var boilerplate = sync.OnceValue(func() vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(`func fn def function public void throws Exception async await const let var mut new
		if else for in range with as do end return try catch is not self this t T testing Test test it err nil got want
		Error Errorf Fatal Fatalf require assert expect to eq Equal NoError toBe toEqual toStrictEqual assertEqual assertEquals
		assertTrue assertThat isEqualTo assert_eq assert_equal pytest unwrap`) {
		v[word] = true
	}
	return v
})

// vocabulary is a set of tokens. It outlives the reshaping of code, where lines do not.
type vocabulary map[string]bool

func (v vocabulary) add(src *listing, of span) vocabulary {
	common := boilerplate()
	for _, token := range src.tokens(of) {
		if !common[token] {
			v[token] = true
		}
	}
	return v
}

// addValues takes what code is about and leaves how: no called names, and strings word by word.
func (v vocabulary) addValues(src *listing, of span) vocabulary {
	for at, token := range src.tokens(of) {
		if src.code[at] == quoted {
			for word := range strings.FieldsFuncSeq(token, isNotWord) {
				v[word] = true
			}
		} else if !boilerplate()[token] && byteAt(src.code, at+len(token)) != '(' {
			v[token] = true
		}
	}
	return v
}

func isNotWord(r rune) bool { return r < unicode.MaxASCII && !source.IsWord(byte(r)) }

func (t *test) vocabulary() vocabulary { return vocabulary{}.add(t.side.listing(), t.span) }

// content leaves out the name, which a rename changes.
func (t *test) content() vocabulary { return vocabulary{}.add(t.side.listing(), t.inside()) }

var (
	// word matches one word of a name or a sentence, however the words are joined.
	word = pattern(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pL+|\d+`)
	// joined matches a name such as x-api-key, whose words say little one by one.
	joined = pattern(`\b[\pL\d]{1,3}(?:[-_][\pL\d]{1,3})+\b`)
)

// addText takes the words of some text in lower case, less those too short to mean much.
func (v vocabulary) addText(text string) vocabulary {
	for _, compound := range joined().FindAllString(text, -1) {
		v[strings.ToLower(compound)] = true
	}
	for _, w := range word().FindAllString(text, -1) {
		if w = strings.ToLower(w); len(w) > 3 && w != "should" && !boilerplate()[w] {
			v[w] = true
		}
	}
	return v
}

// words takes tokens apart, so that badRequest meets bad_request and "Bad request".
func (v vocabulary) words() vocabulary {
	words := vocabulary{}
	for token := range v {
		words.addText(token)
	}
	return words
}

func (t *test) words() vocabulary { return t.vocabulary().words() }

// nameWords leaves a name in camel case whole, since its parts are mostly those of its siblings.
func (t *test) nameWords() vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsFuncSeq(t.name, func(r rune) bool { return r == '_' || isNotWord(r) }) {
		if len(word) > 3 && word != "test" && word != "should" {
			v[word] = true
		}
	}
	return v
}

func (t *test) title() vocabulary { return vocabulary{}.addText(t.name) }

func (v vocabulary) shared(other vocabulary) int {
	if len(other) < len(v) {
		v, other = other, v
	}
	n := 0
	for token := range v {
		if other[token] {
			n++
		}
	}
	return n
}

func (v vocabulary) likeness(other vocabulary) float64 {
	return 2 * float64(v.shared(other)) / float64(max(1, len(v)+len(other)))
}

// mostlyIn reports whether other has at least the given share of v.
func (v vocabulary) mostlyIn(other vocabulary, share float64) bool {
	return len(v) > 0 && float64(v.shared(other)) >= share*float64(len(v))
}

// beyond returns what sets v apart from the usual tokens, or all of v if nothing does.
func (v vocabulary) beyond(usual vocabulary) vocabulary {
	rest := vocabulary{}
	for token := range v {
		if !usual[token] {
			rest[token] = true
		}
	}
	if len(rest) == 0 {
		return v
	}
	return rest
}

// additions are the tokens on the lines that a change adds to tests and their support code.
type additions struct {
	byFile map[*file]vocabulary
	all    vocabulary
}

func addedToTests(files []*file) additions {
	added := additions{map[*file]vocabulary{}, vocabulary{}}
	for _, f := range files {
		if !f.after.testing && !f.after.collected {
			continue
		}
		src, own := f.after.listing(), vocabulary{}
		for _, lines := range f.after.edited {
			for at, token := range src.tokens(src.bytes(lines)) {
				if !f.after.isProduct(at) {
					own[token], added.all[token] = true, true
				}
			}
		}
		added.byFile[f] = own
	}
	return added
}

// carry reports whether removed code lives on in another shape: split, merged or as rows of a
// table. The whole change has more tokens to match by chance than one file, so it needs more.
func (a additions) carry(f *file, removed vocabulary) bool {
	return removed.mostlyIn(a.byFile[f], 0.65) || removed.mostlyIn(a.all, 0.85)
}
