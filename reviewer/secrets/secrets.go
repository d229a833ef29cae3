// Package secrets finds and masks credentials, by the rules of gitleaks.
//
// It takes the rule data and not the detector, which compiles every rule at
// start-up and runs each over the whole text. Here a rule is compiled when one
// of its keywords first occurs, and is tried only where a keyword stands.
//
// Masking hides nothing but what Find reports and repeats of it, so code cannot
// be kept from the reviewer without a finding. Everything is safe for
// concurrent use.
package secrets

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

// A shorter value recurs by chance. A longer one is no credential, and looking
// for it everywhere would cost its length at every position.
const minRepeat, maxRepeat = 8, 16 << 10

// Secret is one credential in a file.
type Secret struct {
	Rule, Description string
	// Line and EndLine are 1-based and inclusive. A change to any line between
	// them touches the secret.
	Line, EndLine int
	Value         string
	// Generic is set when only a heuristic matched, not a provider's format.
	Generic bool
}

// Find returns the secrets in a file, in order. The lines have no line ends.
// Matches that overlap are one secret, named after the most specific rule.
func Find(path string, lines []string) []Secret {
	text := strings.Join(lines, "\n")
	matches := merge(scan(path, text))
	if len(matches) == 0 {
		return nil
	}
	starts := lineStarts(lines)
	found := make([]Secret, len(matches))
	for i, m := range matches {
		found[i] = Secret{
			Rule:        m.rule.ID,
			Description: m.rule.Description,
			Line:        sort.SearchInts(starts, m.start+1),
			EndLine:     sort.SearchInts(starts, m.end),
			Value:       strings.Clone(text[m.start:m.end]),
			Generic:     m.generic,
		}
	}
	return found
}

// Mask returns as many lines as it is given, with Placeholder for each secret
// and for each repeat of its value. It returns its input when that is clean,
// and never changes it.
func Mask(path string, lines []string) []string {
	text := strings.Join(lines, "\n")
	matches := scan(path, text)
	if len(matches) == 0 {
		return lines
	}
	values := make([]string, len(matches))
	for i, m := range matches {
		values[i] = text[m.start:m.end]
	}
	repeats := Repeats(values)
	matches = merge(matches)
	masked := make([]string, len(lines))
	for i, at := range lineStarts(lines) {
		end := at + len(lines[i])
		line := ""
		if len(matches) > 0 && matches[0].start < end {
			var b strings.Builder
			for len(matches) > 0 && matches[0].start < end {
				m := matches[0]
				b.WriteString(repeats.Replace(text[at:max(at, m.start)]))
				b.WriteString(Placeholder)
				at = min(max(at, m.end), end)
				if m.end > end {
					break
				}
				matches = matches[1:]
			}
			line = b.String()
		}
		masked[i] = line + repeats.Replace(text[at:end])
	}
	return masked
}

// MaskText masks text that belongs to no file: model output, errors and logs.
func MaskText(text string) string {
	return strings.Join(Mask("", strings.Split(text, "\n")), "\n")
}

func lineStarts(lines []string) []int {
	starts := make([]int, len(lines))
	at := 0
	for i, line := range lines {
		starts[i] = at
		at += len(line) + 1
	}
	return starts
}

// Repeats masks the values of known secrets wherever they recur, even without
// the context that gave them away.
func Repeats(values []string) *strings.Replacer {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(value) < minRepeat || len(value) > maxRepeat })
	// The replacer prefers earlier pairs, and one value may begin another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	var pairs []string
	for _, value := range slices.Compact(values) {
		pairs = append(pairs, value, Placeholder)
	}
	return strings.NewReplacer(pairs...)
}

// merge sorts matches and joins those that overlap, in place.
func merge(matches []match) []match {
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	merged := matches[:0]
	for _, m := range matches {
		if len(merged) == 0 || m.start >= merged[len(merged)-1].end {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		last.end = max(last.end, m.end)
		if last.generic && !m.generic {
			last.rule, last.generic = m.rule, false
		}
	}
	return merged
}
