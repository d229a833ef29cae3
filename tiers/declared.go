package tiers

import (
	"regexp"
	"strings"
)

// declaration allows for the bullets, bold and backticks that people put on it.
var declaration = regexp.MustCompile("(?im)^[ \t>#*_`+\ufeff-]*(?:delivery )?tier[*_` \t]*:[*_`\"' \t]*(t[0-3])(?:[^0-9a-z]|$)")

// hidden is where a pull request template keeps its examples.
var hidden = regexp.MustCompile(`(?s)<!--.*?-->`)

// Declared finds a "Tier: T2" line in an author's text. Of several it returns
// the strictest, and of none the empty tier.
func Declared(text string) Tier {
	var declared Tier
	for _, match := range declaration.FindAllStringSubmatch(hidden.ReplaceAllString(text, ""), -1) {
		declared = Stricter(declared, Tier(strings.ToUpper(match[1])))
	}
	return declared
}

// Stricter returns the stricter of two tiers, either of which may be empty.
func Stricter(a, b Tier) Tier {
	if a == "" || b == "" {
		return a + b
	}
	return min(a, b)
}
