package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How far a quote may stray from the text, in words. It may never add one.
const (
	shortestQuote  = 3
	shortestElided = 5
	// silentGap may be skipped without a mark, and markedGap at an ellipsis.
	silentGap = 4
	markedGap = 40
)

// word is a run of letters and digits, in lower case.
type word struct {
	text   string
	offset int
	// opens is set at the start of a sentence or list item, and elided after an ellipsis.
	opens, elided bool
}

// Locate finds where a rule that a model quoted begins. Case, spacing,
// punctuation and Markdown do not count, and a few words may be left out; but
// every word of the quote must be there, in order.
func Locate(docs []*Doc, quote string) (path string, line int, ok bool) {
	wanted := words(quote)
	if len(wanted) < 2 {
		return "", 0, false
	}
	// The answer must not hang on the order of a call's files.
	docs = slices.Compact(slices.SortedFunc(slices.Values(docs), byRank))
	for _, matches := range []func(text, quote []word) bool{exactly, withGaps} {
		for _, doc := range docs {
			if doc.body.missing != "" {
				continue
			}
			text := doc.body.words()
			for i, w := range text {
				if w.text == wanted[0].text && matches(text[i:], wanted) {
					return doc.Path, doc.body.line(w.offset), true
				}
			}
		}
	}
	return "", 0, false
}

func exactly(text, quote []word) bool {
	if !begins(text, quote) {
		return false
	}
	// Two words meet by chance, unless they are all of a sentence: "Avoid enums."
	return len(quote) >= shortestQuote || text[0].opens && (len(text) == len(quote) || text[len(quote)].opens)
}

func begins(text, quote []word) bool {
	return len(text) >= len(quote) && slices.EqualFunc(text[:len(quote)], quote, func(a, b word) bool { return a.text == b.text })
}

func withGaps(text, quote []word) bool {
	if len(quote) < shortestElided {
		return false
	}
	spare := max(2, len(quote)/3)
	for i, w := range quote {
		// After an ellipsis, one common word would match anywhere.
		next, reach := quote[i:i+1], min(silentGap, spare)
		if w.elided {
			next, reach = quote[i:min(i+2, len(quote))], markedGap
		}
		gap := 0
		for gap <= reach && gap < len(text) && !begins(text[gap:], next) {
			gap++
		}
		if gap > reach || gap == len(text) || gap <= silentGap && slices.ContainsFunc(text[:gap], negates) {
			return false
		}
		if !w.elided {
			// Unmarked, the halves of two sentences would make a rule that nobody wrote.
			if gap > 0 && slices.ContainsFunc(text[:gap+1], func(w word) bool { return w.opens }) && !quote[i].opens {
				return false
			}
			spare -= gap
		}
		text = text[gap+1:]
	}
	return true
}

// negates is true of a word whose omission turns a rule round.
func negates(w word) bool {
	switch w.text {
	case "not", "no", "never", "dont", "cannot", "without", "avoid", "except", "unless":
		return true
	}
	return false
}

func words(text string) []word {
	var all []word
	end := 0
	for at := 0; at < len(text); {
		if strings.HasPrefix(text[at:], "](") {
			// A reader sees a link's text and not its address.
			if n := strings.IndexAny(text[at+2:min(len(text), at+1024)], ") \n"); n >= 0 && text[at+2+n] == ')' {
				at += n + 3
				end = at
				continue
			}
		}
		n := wordLength(text[at:])
		if n == 0 {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		between := text[end:at]
		all = append(all, word{
			text: strings.Map(plain, text[at:at+n]), offset: at,
			opens:  len(all) == 0 || opensSentence(between),
			elided: strings.Contains(between, "...") || strings.Contains(between, "…"),
		})
		at += n
		end = at
	}
	return all
}

// opensSentence takes a bare line end for wrapping, but not one with a list mark
// or an empty line after it.
func opensSentence(between string) bool {
	_, nextLine, _ := strings.Cut(between, "\n")
	return strings.ContainsAny(nextLine, "\n-+#|") || strings.Contains(nextLine, "* ") ||
		strings.ContainsAny(between, ".!?:") && strings.ContainsAny(between, " \n") || strings.Contains(between, "。")
}

// wordLength counts each character as a word in scripts that have no spaces.
func wordLength(text string) int {
	for i, r := range text {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			if i == 0 {
				return utf8.RuneLen(r)
			}
			return i
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || plain(r) >= 0):
			return i
		}
	}
	return len(text)
}

// plain drops apostrophes, which come in several shapes.
func plain(r rune) rune {
	if r == '\'' || r == '’' {
		return -1
	}
	return unicode.ToLower(r)
}
