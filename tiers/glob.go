package tiers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob is a path pattern from the repository's root. A pattern that names a
// folder covers all that is in it, and a leading "!" negates it within a list.
type Glob string

// UnmarshalText accepts "/docs", "./docs" and "docs/" for "docs".
func (g *Glob) UnmarshalText(text []byte) error {
	pattern, negated := strings.CutPrefix(strings.TrimSpace(string(text)), "!")
	if strings.HasSuffix(pattern, "/") && !strings.HasSuffix(pattern, "**/") && strings.ContainsAny(path.Base(pattern), "*?") {
		pattern += "**"
	}
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a valid path pattern", text)
	}
	// Matching tries every combination of alternatives.
	ways := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		if ways *= strings.Count(group, ",") + 1; ways > 1000 {
			return fmt.Errorf("%.60q has too many {a,b} alternatives; write several patterns", text)
		}
	}
	if negated {
		pattern = "!" + pattern
	}
	*g = Glob(pattern)
	return nil
}

// Negated reports whether the pattern carves paths out of its list.
func (g Glob) Negated() bool { return strings.HasPrefix(string(g), "!") }

// Matches reports whether the pattern, without its "!", covers path. Brackets
// match themselves as well as a class, for folders named like app/[id].
func (g Glob) Matches(path string) bool {
	pattern := strings.TrimPrefix(string(g), "!")
	return covers(pattern, path) || strings.Contains(pattern, "[") && strings.Contains(path, "[") && covers(strings.ReplaceAll(pattern, "[", `\[`), path)
}

func covers(pattern, path string) bool {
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

// admit is Match for a list that narrows: one that names no path, or only
// carves some out, starts from every path.
func (gs Globs) admit(path string) bool {
	if gs.namesPaths() {
		return gs.Match(path)
	}
	return !slices.ContainsFunc(gs, func(g Glob) bool { return g.Matches(path) })
}

func (gs Globs) namesPaths() bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return !g.Negated() })
}
