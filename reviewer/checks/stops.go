package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// obstacle is why a check could not read a file, and the way out.
type obstacle struct{ why, remedy string }

var (
	tooLarge = obstacle{
		fmt.Sprintf("a file over %d MiB is not read", git.MaxFileBytes>>20),
		"Split the file or keep it in Git LFS, or ask an owner to override.",
	}
	tooLong = obstacle{
		"ast-grep does not read a file of over 200,000 lines",
		"Split the file, or ask an owner to take it out of the check's `paths`.",
	}
	notText = obstacle{
		"it is named like source code but holds binary data",
		"Save the file as UTF-8 text, or ask an owner to override.",
	}
	tooCostly = obstacle{
		"the pattern would take too long on it",
		"Break up the file's long lines, or ask an owner to narrow the check's `paths` or bound its `.*`.",
	}
)

// stops gathers one stop per obstacle, however many checks and files meet it.
type stops struct {
	mu  sync.Mutex
	met map[obstacle]*blocked
}

type blocked struct{ checks, paths map[string]bool }

// add leaves out the old side of a change: what is not read there excuses nothing.
func (s *stops) add(o obstacle, c *check, f *file) {
	if f.old {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.met == nil {
		s.met = map[obstacle]*blocked{}
	}
	if s.met[o] == nil {
		s.met[o] = &blocked{map[string]bool{}, map[string]bool{}}
	}
	s.met[o].checks[c.ID], s.met[o].paths[f.path] = true, true
}

func (s *stops) list() (list []tiers.Stop) {
	some := func(names map[string]bool) string { return tiers.Some(slices.Sorted(maps.Keys(names))) }
	for o, b := range s.met {
		detail := fmt.Sprintf("%s could not check %s: %s.", some(b.checks), some(b.paths), o.why)
		list = append(list, tiers.Stop{Reason: tiers.CheckFailed, Detail: secrets.MaskText(detail), Remedy: o.remedy})
	}
	slices.SortFunc(list, func(a, b tiers.Stop) int { return cmp.Compare(a.Detail, b.Detail) })
	return list
}
