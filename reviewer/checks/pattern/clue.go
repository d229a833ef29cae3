package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// clue is a fact about every match: it holds one of some words, and only
// certain bytes come before that word. One without words says nothing.
type clue struct {
	words  []string
	before alphabet
}

// branch is one alternative of a pattern: its best clue, and the words of all its clues.
type branch struct {
	clue
	needs [][]string
}

func branchesOf(re *syntax.Regexp) (branches []branch) {
	if re.Op == syntax.OpAlternate || re.Op == syntax.OpCapture {
		for _, sub := range re.Sub {
			branches = append(branches, branchesOf(sub)...)
		}
		return branches
	}
	clues := cluesOf(re)
	only := branch{clue: best(clues)}
	for _, c := range clues {
		only.needs = append(only.needs, c.words)
	}
	return []branch{only}
}

type alphabet [256]bool

func (a *alphabet) addRange(lo, hi rune) {
	for r := lo; r <= min(hi, utf8.RuneSelf-1); r++ {
		a[unicode.ToLower(r)] = true
	}
	for b := utf8.RuneSelf; hi >= utf8.RuneSelf && b < len(a); b++ {
		a[b] = true
	}
}

func (a *alphabet) addAll(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			a.addRange(r, r)
		}
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			a.addRange(pair[0], pair[1])
		}
	case syntax.OpAnyChar:
		a.addRange(0, unicode.MaxRune)
	case syntax.OpAnyCharNotNL:
		a.addRange(0, '\n'-1)
		a.addRange('\n'+1, unicode.MaxRune)
	}
	for _, sub := range re.Sub {
		a.addAll(sub)
	}
}

// worth guesses how few places the clue points to.
func (c *clue) worth() int {
	if len(c.words) == 0 {
		return 0
	}
	shortest := len(slices.MinFunc(c.words, func(a, b string) int { return len(a) - len(b) }))
	worth := 4*min(shortest, 6) - min(len(c.words), 3)
	// The more that may come before the word, the more places there are to try.
	switch {
	case c.before[';'] && c.before['\n']:
		return 1
	case c.before[';']:
		return max(worth/3, 1)
	}
	return worth
}

func best(clues []clue) (found clue) {
	for _, c := range clues {
		if c.worth() > found.worth() {
			found = c
		}
	}
	return found
}

// cluesOf finds words that survive folding, so they hold for every view of a file.
func cluesOf(re *syntax.Regexp) (clues []clue) {
	var before alphabet
	switch re.Op {
	case syntax.OpLiteral:
		splits := func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune(source.Joints, r) }
		for runes := re.Rune; len(runes) > 0; {
			n := slices.IndexFunc(runes, splits)
			if n < 0 {
				n = len(runes)
			}
			if n > 0 {
				clues = append(clues, clue{[]string{lower(string(runes[:n]))}, before})
			}
			n = min(n+1, len(runes))
			before.addAll(&syntax.Regexp{Op: syntax.OpLiteral, Rune: runes[:n]})
			runes = runes[n:]
		}
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			for _, c := range cluesOf(sub) {
				c.before.join(&before)
				clues = append(clues, c)
			}
			before.addAll(sub)
		}
	case syntax.OpAlternate:
		var either clue
		for _, sub := range re.Sub {
			c := best(cluesOf(sub))
			if len(c.words) == 0 {
				return nil
			}
			either.words = append(either.words, c.words...)
			either.before.join(&c.before)
		}
		slices.Sort(either.words)
		either.words = slices.Compact(either.words)
		return []clue{either}
	}
	return clues
}

func (a *alphabet) join(other *alphabet) {
	for b, in := range other {
		a[b] = a[b] || in
	}
}
