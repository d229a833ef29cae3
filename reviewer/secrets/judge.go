package secrets

import (
	"math"
	"slices"
	"strings"
)

type allowlist struct {
	Condition, RegexTarget string
	Paths, Regexes         []pattern
	StopWords              []string
}

var (
	lockFiles  = []pattern{lazily(`(?:[.-]lock(?:\.json|\.ya?ml|\.hcl|file)?|\.resolved|go\.(?:work\.)?sum|shrinkwrap\.json)$`)}
	digest     = lazily(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
	identifier = lazily(`^[A-Za-z_.-]+$`)
	// credential is a name that ends by saying what its value is, with the operator after it.
	credential = lazily(`(?i)(?:(?:api|access|secret|private|auth|admin|license|signing|app|application|sdk)[_. -]?key|token|secret|passw(?:or)?d)[^a-z]*$`)
	// branded is a value that carries its provider's mark, whatever it is called.
	branded     = lazily(`^(?:ATATT3|dnkey-|sl\.|live_|key-|NR(?:II|AK)-|access-(?:sandbox|development|production)-|tfp_|AQVN|t1\.|sq[upa]_|\d{5,16}:A)|A{10}|-us\d\d$`)
	keyMaterial = lazily(`(?:[A-Za-z0-9+/]{16,}(?:[\s"',+]|\\[nr])*){3}`)
)

// judge decides whether a match is a secret. The author chooses paths and
// comments, so no comment excuses anything and a path excuses only heuristics.
func (f *file) judge(r *rule, whole, value span) (match, bool) {
	secret := f.text[value.start:value.end]
	m := match{span: value, rule: r, generic: r.generic}
	if r.ID == privateKeyRule {
		// No allowlist here: a word from one would fit in the key's comment header.
		return m, keyMaterial.matches(secret)
	}
	if r.Entropy > 0 && entropy(secret) <= r.Entropy {
		return m, false
	}
	for _, list := range r.Allowlists {
		if f.allows(list, whole, value) {
			return m, false
		}
	}
	if f.allows(f.rules.Allowlist, whole, value) {
		return m, false
	}
	if r.generic && (f.at(lockFiles) || f.at(f.rules.Allowlist.Paths)) {
		return m, false
	}
	// A lock file lists `ProviderName: checksum`, just as a setting would.
	if r.named && f.at(lockFiles) && digest.matches(secret) {
		return m, false
	}
	// A provider's name also stands beside its request ids, checksums and variables.
	if r.named && !branded.matches(secret) {
		m.generic = m.generic || identifier.matches(secret) || !credential.matches(f.text[whole.start:value.start])
	}
	if inner := strings.Trim(secret, `"`); len(inner) == len(secret)-2 && secret[0] == '"' && inner != "" {
		m.span = span{value.start + 1, value.end - 1}
	}
	return m, true
}

// allows reports whether a list excuses a match. A path alone never does.
func (f *file) allows(list allowlist, whole, value span) bool {
	if list.Condition == "AND" && !f.at(list.Paths) {
		return false
	}
	secret := f.text[value.start:value.end]
	lower := strings.ToLower(secret)
	if slices.ContainsFunc(list.StopWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return true
	}
	switch list.RegexTarget {
	case "match":
		return anyMatches(list.Regexes, f.text[whole.start:whole.end])
	case "line":
		return anyMatches(list.Regexes, f.lineAround(whole))
	}
	return anyMatches(list.Regexes, secret)
}

func (f *file) at(paths []pattern) bool {
	if len(paths) == 0 {
		return false
	}
	in, known := f.pathIn[&paths[0]]
	if !known {
		in = anyMatches(paths, f.path)
		f.pathIn[&paths[0]] = in
	}
	return in
}

// lineAround is clipped, since one minified line may hold thousands of matches.
func (f *file) lineAround(s span) string {
	const reach = 256
	start := max(s.start-reach, 0)
	start += strings.LastIndexByte(f.text[start:s.start], '\n') + 1
	after, _, _ := strings.Cut(f.text[s.end-1:min(s.end+reach, len(f.text))], "\n")
	return f.text[start : s.end-1+len(after)]
}

func anyMatches(patterns []pattern, s string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(s) })
}

// entropy is Shannon's, in bits per byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	bits := 0.0
	for _, n := range counts {
		if n > 0 {
			share := float64(n) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
