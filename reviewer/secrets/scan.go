package secrets

import "strings"

// roamWindow is how much text a roaming rule sees at once. Windows overlap by half.
const roamWindow = 4 << 10

type span struct{ start, end int }

// match is a secret's place in the text.
type match struct {
	span
	rule    *rule
	generic bool
}

// file is one text being scanned.
type file struct {
	path, text string
	rules      *ruleSet
	// pathIn remembers whether the path matches a list, known by its first pattern.
	pathIn map[*pattern]bool
}

func scan(path, text string) []match {
	f := file{path: path, text: text, rules: loadRules(), pathIn: map[*pattern]bool{}}
	// No rule reads again what it has matched, which keeps the scan linear.
	resume := make([]int, len(f.rules.Rules))
	var matches []match
	for at, k := range f.rules.keywords.in(text) {
		r := f.rules.Rules[k.rule]
		if at < resume[k.rule] || !worthTrying(r, text, at, at+len(k.word)) {
			continue
		}
		if r.Path != nil && !r.Path.matches(path) {
			resume[k.rule] = len(text)
			continue
		}
		whole, value, ok := r.matchAt(text, at)
		for ok {
			resume[k.rule] = value.end
			if m, ok := f.judge(r, whole, value); ok {
				matches = append(matches, m)
			}
			if !r.roams || value.end >= at+roamWindow/2 {
				break
			}
			whole, value, ok = r.matchAt(text, value.end)
		}
		if r.roams {
			resume[k.rule] = max(resume[k.rule], at+roamWindow/2)
		}
	}
	return matches
}

// worthTrying spares the regular expression most of the keywords in ordinary code.
func worthTrying(r *rule, text string, start, end int) bool {
	switch {
	case r.startsWord:
		return start == 0 || !isWord(text[start-1])
	case r.ID == genericRule:
		return valueFollows(text[end:])
	}
	return true
}

// valueFollows reports whether the generic rule could find a value after its
// keyword: past an operator, ten or more characters that are not all letters.
func valueFollows(rest string) bool {
	// The rule allows 20 bytes of name, 3 of space, 4 of operator and 5 of quoting.
	const reach, longest = 32, 200
	operator := strings.IndexAny(rest[:min(len(rest), reach)], "=>:|,")
	if operator < 0 {
		return false
	}
	run, mixed := 0, false
	for i := operator + 1; i < len(rest) && i-run <= reach; i++ {
		switch c := rest[i]; {
		case '0' <= c && c <= '9', c == '=', c == '+', c == '/':
			run, mixed = run+1, true
		case isName(c):
			run++
		default:
			run, mixed = 0, false
		}
		if run >= 10 && mixed || run > longest {
			return true
		}
	}
	return false
}

// matchAt tries the rule at a keyword, and returns the match and the secret in it.
func (r *rule) matchAt(text string, at int) (whole, value span, ok bool) {
	base, end := at-r.lookBack-1, len(text)
	if r.roams {
		end = min(end, at+roamWindow)
	}
	input := text[max(base, 0):end]
	if base < 0 {
		// The start of the text reads as the start of any other line.
		input = strings.Repeat("\n", -base) + input
	}
	groups := r.compiled().FindStringSubmatchIndex(input)
	if groups == nil {
		return span{}, span{}, false
	}
	group := func(n int) span { return span{max(base+groups[2*n], 0), base + groups[2*n+1]} }
	whole, value = group(1), group(1)
	for n := 1 + max(r.SecretGroup, 1); !r.wholeMatch && 2*n < len(groups); n++ {
		if groups[2*n] < groups[2*n+1] {
			value = group(n)
			break
		}
	}
	// Allowlists judge the whole name, of which the keyword may be the end.
	for limit := max(whole.start-50, 0); r.named && whole.start > limit && isName(text[whole.start-1]); {
		whole.start--
	}
	return whole, value, true
}

func isWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_'
}

func isName(c byte) bool { return isWord(c) || c == '.' || c == '-' }
