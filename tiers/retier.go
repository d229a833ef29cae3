package tiers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// standing is how a policy treats a path.
type standing struct {
	tier     Tier
	excluded bool
}

func (p *Policy) standingOf(path string) standing {
	if p.Guard(path) != "" {
		return standing{tier: T0}
	}
	tier, _ := p.TierOf(path)
	return standing{tier, p.Exclusion(path, IsAsset(path)) != ""}
}

// PolicyNotes say which of the paths change tier, or leave or enter the model's
// sight, when one policy replaces another. What gets laxer comes first. The
// caller leaves out rule files, which are T0 under both.
func PolicyNotes(before, after *Policy, paths []string) []string {
	type move struct{ from, to Tier }
	moved := map[move][]string{}
	var hidden, shown []string
	for _, path := range paths {
		was, now := before.standingOf(path), after.standingOf(path)
		if m := (move{was.tier, now.tier}); m.from != m.to {
			moved[m] = append(moved[m], path)
		}
		if now.excluded && !was.excluded {
			hidden = append(hidden, path)
		} else if was.excluded && !now.excluded {
			shown = append(shown, path)
		}
	}

	var notes []string
	say := func(paths []string, format string) {
		if len(paths) > 0 {
			notes = append(notes, "The new policy "+fmt.Sprintf(format, Count(len(paths), "file"))+": "+Some(paths)+".")
		}
	}
	say(hidden, "keeps %s from the model")
	for _, m := range slices.SortedFunc(maps.Keys(moved), func(a, b move) int {
		return cmp.Or(falseFirst(a.to < a.from, b.to < b.from), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	}) {
		verb := "lowers"
		if m.to < m.from {
			verb = "raises"
		}
		say(moved[m], verb+" %s from "+string(m.from)+" to "+string(m.to))
	}
	say(shown, "stops excluding %s")
	if len(moved) == 0 {
		notes = append(notes, "No file changes tier under the new policy.")
	}
	return notes
}
