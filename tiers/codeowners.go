package tiers

import (
	"slices"
	"strings"
)

// CodeOwnerRules are the lines of a CODEOWNERS file.
type CodeOwnerRules []codeOwnerRule

type codeOwnerRule struct {
	glob   Glob
	owners []Owner
}

// ParseCodeOwners reads a CODEOWNERS file, skipping the lines that GitHub skips.
// An e-mail address cannot be matched to a login, so it names nobody.
func ParseCodeOwners(lines []string) CodeOwnerRules {
	const space = "\x00"
	var rules CodeOwnerRules
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(strings.ReplaceAll(line, `\ `, space))
		if len(words) == 0 || strings.HasPrefix(words[0], "!") {
			continue
		}
		// Brackets and braces are plain characters here.
		pattern := strings.NewReplacer(space, " ", "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(words[0])
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		rule := codeOwnerRule{glob: Glob(strings.TrimPrefix(pattern, "/"))}
		for _, word := range words[1:] {
			var owner Owner
			if strings.HasPrefix(word, "@") && owner.UnmarshalText([]byte(word)) == nil {
				rule.owners = append(rule.owners, owner)
			}
		}
		if !slices.ContainsFunc(words[1:], func(word string) bool { return !strings.Contains(word, "@") }) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Of returns a path's owners. The last line that matches decides.
func (rules CodeOwnerRules) Of(path string) []Owner {
	for _, rule := range slices.Backward(rules) {
		if path != "" && rule.glob.Matches(path) {
			return rule.owners
		}
	}
	return nil
}
