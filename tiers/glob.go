package tiers

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob is a path pattern from the repository's root. A pattern that names a
// folder covers all that is in it, and a leading "!" negates it within a list.
type Glob string

// UnmarshalText accepts "/docs", "./docs" and "docs/" for "docs".
func (g *Glob) UnmarshalText(text []byte) error {
	pattern, negated := strings.CutPrefix(strings.TrimSpace(string(text)), "!")
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a valid path pattern", text)
	}
	if negated {
		pattern = "!" + pattern
	}
	*g = Glob(pattern)
	return nil
}

// Negated reports whether the pattern carves paths out of its list.
func (g Glob) Negated() bool { return strings.HasPrefix(string(g), "!") }

// Matches reports whether the pattern, without its "!", covers path.
func (g Glob) Matches(path string) bool {
	pattern := strings.TrimPrefix(string(g), "!")
	if doublestar.MatchUnvalidated(pattern, path) {
		return true
	}
	// Only a literal last segment names a folder: "docs/*" stops at one level.
	last := pattern[strings.LastIndexByte(pattern, '/')+1:]
	return !strings.ContainsAny(last, "*?") && doublestar.MatchUnvalidated(pattern+"/**", path)
}

// Globs is a list of patterns in which a negated one always wins.
type Globs []Glob

// Find returns the first pattern that covers path, unless one carves it out.
func (gs Globs) Find(path string) (Glob, bool) {
	var found Glob
	for _, g := range gs {
		switch {
		case g.Negated() && g.Matches(path):
			return "", false
		case found == "" && !g.Negated() && g.Matches(path):
			found = g
		}
	}
	return found, found != ""
}

// Match reports whether the list covers path.
func (gs Globs) Match(path string) bool {
	_, ok := gs.Find(path)
	return ok
}
