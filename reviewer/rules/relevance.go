package rules

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
)

// byRelevance orders pieces by the rare words they share with the diff, for
// their size. Ties keep the book's order.
func byRelevance(pieces []*piece, diff string) []*piece {
	terms := make([][]string, len(pieces))
	spread := map[string]int{}
	for i, p := range pieces {
		terms[i] = slices.Compact(slices.Sorted(termsOf(p.lead + p.text)))
		for _, term := range terms[i] {
			spread[term]++
		}
	}
	shared := map[string]float64{}
	for term := range termsOf(diff) {
		if n := spread[term]; n > 0 && shared[term] == 0 {
			shared[term] = math.Log(1 + float64(len(pieces))/float64(n))
		}
	}
	scores := make(map[*piece]float64, len(pieces))
	for i, p := range pieces {
		score := 0.0
		for _, term := range terms[i] {
			score += shared[term]
			// A diff that breaks a rule by omission shares no word with it. Terms lack a final "s".
			if term == "must" || term == "never" || term == "alway" {
				score++
			}
		}
		// The constant keeps a tiny section from winning by one chance word.
		scores[p] = p.chapter.weight() * score / math.Sqrt(float64(p.tokens+50))
	}
	return slices.SortedStableFunc(slices.Values(pieces), func(a, b *piece) int { return cmp.Compare(scores[b], scores[a]) })
}

// weight favours rules that were aimed at these files over general ones, and
// those over rules that may not apply at all.
func (c *chapter) weight() float64 {
	weight := 0.5
	for _, doc := range c.docs {
		if s := doc.scopes[0]; s.topic == "" && (s.folder != "" || s.narrowness() > 0) {
			return 1.5
		} else if s.topic == "" {
			weight = 1
		}
	}
	return weight
}

// termsOf splits identifiers too, so that "softDelete" meets "soft deletes".
func termsOf(text string) iter.Seq[string] {
	const shortest = 3
	return func(yield func(string) bool) {
		emit := func(term string) bool {
			return len(term) < shortest || yield(strings.TrimSuffix(strings.ToLower(term), "s"))
		}
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			start, afterLower := 0, false
			for i, r := range name {
				if afterLower && unicode.IsUpper(r) {
					if !emit(name[start:i]) {
						return
					}
					start = i
				}
				afterLower = unicode.IsLower(r)
			}
			if !emit(name[start:]) {
				return
			}
		}
	}
}
