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
	"sync"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// errTooCostly means that a search gave up rather than take quadratic time.
var errTooCostly = errors.New("the pattern reads the same text over and over")

// Pattern is safe for concurrent use.
type Pattern struct {
	original *regexp.Regexp
	in       source.Kind
	branches []branch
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
	p.branches = []branch{{}}
	if tree, err := syntax.Parse(re.String(), syntax.Perl&^syntax.OneLine); err == nil {
		p.branches = branchesOf(tree.Simplify())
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
	leads := t.leads(p.branches)
	if len(leads) == 0 {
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
			s := search{Pattern: p, file: t.file, view: in, lowered: lowered, meter: meter{text: in.Text}, leads: slices.Clone(leads)}
			found, err := s.all()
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
