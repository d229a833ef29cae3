package weakened

import (
	"maps"

	"github.com/tiergate/tiergate/reviewer/git"
)

// withdrawnWords lists the product files from which the change takes code, under the
// words that went. A rewrite that does not shrink its file does not count: losing a
// behaviour that way, and then its test, is the very thing to report.
func withdrawnWords(files []*file) map[string][]*file {
	withdrawn := map[string][]*file{}
	// surplus is how many more edits put a word in than take it out, so that moved code is not withdrawn.
	surplus := map[string]int{}
	for _, f := range files {
		if f.before.testing || f.after.testing {
			continue
		}
		cut, all, growth := vocabulary{}, vocabulary{}, 0
		for _, edit := range f.Edits {
			before, after := f.before.productWords(edit.Old), f.after.productWords(edit.New)
			for word := range before {
				surplus[word]--
			}
			for word := range after {
				surplus[word]++
			}
			if len(after) == 0 || after.mostlyIn(before, 0.8) {
				maps.Copy(cut, before)
			}
			if maps.Copy(all, before); len(before)+len(after) > 0 {
				growth += edit.New.Len() - edit.Old.Len()
			}
		}
		if growth < 0 {
			cut = all
		}
		for word := range cut {
			withdrawn[word] = append(withdrawn[word], f)
		}
	}
	maps.DeleteFunc(withdrawn, func(word string, _ []*file) bool { return surplus[word] >= 0 })
	return withdrawn
}

// productWords takes in the comments among the code, which often say what a test's name says.
func (s *side) productWords(lines git.Span) vocabulary {
	words := vocabulary{}
	if s.lang == nil {
		return words
	}
	src, hasCode := s.listing(), false
	for n := lines.Start; n < lines.End; n++ {
		if s.isProduct(src.skip(src.lineStart(n), blank)) {
			words.addText(s.lines[n])
			hasCode = hasCode || src.codeLine(n) != ""
		}
	}
	if !hasCode {
		clear(words)
	}
	return words
}

// wentWithBehaviour reports whether the code taken from one file has words that set a
// lost test or assertion apart from what stays: one of its title, or several others.
func (c *comparison) wentWithBehaviour(title, own, staying vocabulary) bool {
	several := max(2, (len(own)-own.shared(staying))/4)
	shared := map[*file]int{}
	for word := range own {
		if staying[word] {
			continue
		}
		for _, f := range c.withdrawn()[word] {
			if shared[f]++; title[word] || shared[f] == several {
				return true
			}
		}
	}
	return false
}
