package pattern

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// search is one pattern's pass over one view.
type search struct {
	*Pattern
	file    *source.File
	view    *source.View
	lowered string
	meter   meter
	leads   []lead
}

// lead is a word that a match may be found at. A match that holds its next
// occurrence starts between start and at.
type lead struct {
	word      string
	before    *alphabet
	start, at int
}

func (s *search) all() (found []Match, err error) {
	text := s.view.Text
	for at := 0; at < len(text); {
		if s.meter.read > 8*len(text)+1<<20 {
			return nil, errTooCostly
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
	for s.leads[0].word != "" {
		nearest := s.nearestLead(from)
		if nearest.at == len(s.lowered) {
			return nil, nil
		}
		for from = max(from, nearest.start); from <= nearest.at; from++ {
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

func (s *search) nearestLead(from int) lead {
	for i := range s.leads {
		l := &s.leads[i]
		if l.at >= from {
			continue
		}
		l.start, l.at = len(s.lowered), len(s.lowered)
		if n := strings.Index(s.lowered[from:], l.word); n >= 0 {
			l.at = from + n
			for l.start = l.at; l.start > from && l.before[s.lowered[l.start-1]]; {
				l.start--
			}
		}
	}
	return slices.MinFunc(s.leads, func(a, b lead) int { return a.start - b.start })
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
