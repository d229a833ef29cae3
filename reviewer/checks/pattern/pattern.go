// Package pattern finds a regular expression in the code, comments or strings
// of a file, however the code is wrapped.
//
// Go's regexp reads some 20 MB a second, and a policy has dozens of patterns. So
// each is tried only where a word stands that all its matches hold.
package pattern

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// ErrTooCostly means that a search gave up rather than take quadratic time.
var ErrTooCostly = errors.New("the pattern reads the same text over and over")

// Pattern is safe for concurrent use.
type Pattern struct {
	original *regexp.Regexp
	in       source.Kind
	clues    []clue
	lead     clue
	// first matches at the start of the text. After one byte of context, here
	// matches at once and onward anywhere. Group 1 is the match.
	first, here, onward func() (*regexp.Regexp, error)
}

// Match is a place in a file.
type Match struct {
	Start, End int

	text   string
	groups []int
}

// New makes ^ and $ mean the ends of a line.
func New(re *regexp.Regexp, in source.Kind) *Pattern {
	p := &Pattern{original: re, in: in}
	tree, err := syntax.Parse(re.String(), syntax.Perl&^syntax.OneLine)
	if err == nil {
		p.clues = cluesOf(tree.Simplify())
		p.lead = best(p.clues)
	}
	around := func(before string) func() (*regexp.Regexp, error) {
		return sync.OnceValues(func() (*regexp.Regexp, error) {
			wrapped, err := regexp.Compile(before + "((?m)" + re.String() + ")")
			if err != nil {
				// A \Q that runs to the end has swallowed the bracket.
				return regexp.Compile(before + "((?m)" + re.String() + `\E)`)
			}
			return wrapped, nil
		})
	}
	p.first, p.here, p.onward = around(`\A`), around(`\A(?s:.)`), around(`(?s:.)`)
	return p
}

// Expand fills a template's $1 and ${name} from a match.
func (p *Pattern) Expand(template string, m Match) string {
	return string(p.original.ExpandString(nil, template, m.text, m.groups))
}

// Find returns the matches in order. They do not overlap.
func (p *Pattern) Find(t *Text) ([]Match, error) {
	if !t.mayFit(p.clues) {
		return nil, nil
	}
	tried := []view{bare}
	if p.in&source.Comment != 0 {
		tried = []view{written}
	}
	if p.in&source.Code != 0 {
		tried = append(tried, folded)
	}
	var all []Match
	for _, v := range tried {
		if in, lowered := t.as(v); in != nil {
			s := search{Pattern: p, file: t.file, view: in, lowered: lowered, meter: meter{text: in.Text}}
			found, err := s.all(t)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	slices.SortStableFunc(all, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	distinct := all[:0]
	for _, m := range all {
		if len(distinct) == 0 || m.Start >= distinct[len(distinct)-1].End {
			distinct = append(distinct, m)
		}
	}
	return distinct, nil
}

// search is one pattern's pass over one view.
type search struct {
	*Pattern
	file    *source.File
	view    *source.View
	lowered string
	meter   meter
	// upcoming is where each word of the lead next stands.
	upcoming map[string]int
}

func (s *search) all(t *Text) (found []Match, err error) {
	s.upcoming = map[string]int{}
	for _, word := range s.lead.words {
		if t.mayHold(word) {
			s.upcoming[word] = -1
		}
	}
	text := s.view.Text
	for at := 0; at < len(text); {
		if s.meter.read > 8*len(text)+1<<20 {
			return nil, ErrTooCostly
		}
		groups, err := s.next(at)
		if groups == nil {
			return found, err
		}
		at = groups[0] + 1
		if groups[0] == groups[1] {
			continue
		}
		m := Match{s.view.Offset(groups[0]), s.view.Offset(groups[1]-1) + 1, text, groups}
		// A refused match gives back its text, which may hold one that counts.
		if s.counts(m) {
			found, at = append(found, m), groups[1]
		}
	}
	return found, nil
}

// counts judges a match by where its first visible byte stands.
func (s *search) counts(m Match) bool {
	first := m.groups[0]
	for first < m.groups[1]-1 && source.IsSpace(m.text[first]) {
		first++
	}
	region := s.file.At(s.view.Offset(first))
	if region.Kind != source.Quote {
		return region.Kind&s.in != 0
	}
	// A quote belongs to its string, and to the code if the match gets out of that string.
	inside := s.file.At(region.End)
	return s.in&source.String != 0 || s.in&source.Code != 0 && (inside.Kind != source.String || m.End > inside.End)
}

// next returns the groups of the first match from an offset on.
func (s *search) next(from int) ([]int, error) {
	if from == 0 {
		if groups, err := s.run(s.first, 0); groups != nil || err != nil {
			return groups, err
		}
		from++
	}
	for len(s.lead.words) > 0 {
		word := s.nextWord(from)
		if word == len(s.lowered) {
			return nil, nil
		}
		start := word
		for start > from && s.lead.before[s.lowered[start-1]] {
			start--
		}
		s.meter.read += word - start
		for from = start; from <= word; from++ {
			// Trying place after place pays only until it has cost as much as one plain pass.
			if s.meter.read > len(s.lowered)+1<<10 {
				return s.run(s.onward, from)
			}
			if groups, err := s.run(s.here, from); groups != nil || err != nil {
				return groups, err
			}
		}
	}
	return s.run(s.onward, from)
}

func (s *search) nextWord(from int) int {
	nearest := len(s.lowered)
	for word, at := range s.upcoming {
		if at < from {
			at = len(s.lowered)
			if n := strings.Index(s.lowered[from:], word); n >= 0 {
				at = from + n
			}
			s.upcoming[word] = at
		}
		nearest = min(nearest, at)
	}
	return nearest
}

func (s *search) run(compiled func() (*regexp.Regexp, error), from int) ([]int, error) {
	re, err := compiled()
	if err != nil {
		return nil, err
	}
	for from > 0 && from < len(s.view.Text) && !utf8.RuneStart(s.view.Text[from]) {
		from++
	}
	s.meter.at, s.meter.early = from, from > 0
	groups := re.FindReaderSubmatchIndex(&s.meter)
	if groups == nil {
		return nil, nil
	}
	for i, at := range groups {
		if at >= 0 {
			groups[i] = max(from-1, 0) + at
		}
	}
	return groups[2:], nil
}
