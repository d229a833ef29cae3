package weakened

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// threshold is a number that coverage must reach.
type threshold struct {
	side          *side
	line          int
	name, written string
	// strictness is higher for a threshold that is harder to meet.
	strictness float64
}

// lowering is a threshold and what became of it. One that was removed has no after.
type lowering struct {
	before threshold
	after  *threshold
}

const number = `["']?\s*[:=>( ]\s*(?:(?:line|branch): *)?["']?(-?\d+(?:\.\d+)?)`

var (
	// namedThreshold can mean nothing else, in whichever file.
	namedThreshold = pattern(`(?i)(fail[_-]under(?:-\w+)?|min(?:imum)?[_-]?coverage(?:_by_file)?|coverage[_-]?(?:threshold|min(?:imum)?))` + number)
	// plainThreshold is one only in a file that sets up coverage.
	plainThreshold = pattern(`\b(lines|branch(?:es)?|functions|statements|minimum)` + number)
	yamlThreshold  = pattern(`\b(target|threshold|file|package|total)` + number)
)

func isConfiguration(name string) bool {
	base := path.Base(name)
	switch path.Ext(base) {
	case ".toml", ".cfg", ".ini", ".yml", ".yaml", ".gradle", ".kts", ".sh", ".mk":
		return !strings.Contains(base, "lock") && !inFolder(name, foreignFolders...)
	}
	return !inFolder(name, foreignFolders...) && startsWithAny(base, "package.json", "pom.xml", "Makefile", "Rakefile", "justfile", "noxfile.py",
		".coveragerc", ".nycrc", "nyc.config.", ".c8rc", ".simplecov", "jest.", "vitest.", "vite.config.", "karma.conf.",
		"spec_helper.rb", "rails_helper.rb", "test_helper.rb")
}

func editedThresholds(s *side) []threshold {
	name := s.file.Path
	if len(s.edited) == 0 || !isConfiguration(name) {
		return nil
	}
	patterns := []func() *regexp.Regexp{namedThreshold}
	switch {
	case containsAny(path.Base(name), "codecov", "testcoverage"):
		patterns = append(patterns, yamlThreshold)
	case containsAny(path.Base(name), "nyc", ".c8rc"), slices.ContainsFunc(s.lines, setsUpCoverage):
		patterns = append(patterns, plainThreshold)
	}
	var found []threshold
	for n := range s.hinted(s.edited, strings.Split("0123456789", "")) {
		line, _, _ := strings.Cut(s.lines[n], "#")
		if startsWithAny(strings.TrimSpace(line), "//", "<!--", ";") {
			continue
		}
		for _, p := range patterns {
			for _, m := range p().FindAllStringSubmatch(line, -1) {
				value, _ := strconv.ParseFloat(m[2], 64) // the pattern admits only numbers
				if m[1] == "threshold" {
					// Codecov's threshold is the drop that it tolerates.
					value = -value
				}
				found = append(found, threshold{s, n, m[1], m[2], value})
			}
		}
	}
	return found
}

func setsUpCoverage(line string) bool {
	return containsAny(line, "coverageThreshold", "thresholds", "check-coverage", "coverage:", `"nyc":`, `"c8":`, "jacoco", "minimum_coverage")
}

// kind makes one setting of fail_under in a file and --cov-fail-under on a command line.
func (t threshold) kind() string { return strings.ReplaceAll(strings.ToLower(t.name), "-", "_") }

// loweredThresholds matches each edited threshold with its successor: in its own file if there is
// one, or else wherever the setting moved.
func loweredThresholds(files []*file) map[*file][]lowering {
	var before, after []threshold
	for _, f := range files {
		before, after = append(before, editedThresholds(f.before)...), append(after, editedThresholds(f.after)...)
	}
	inFile := func(t threshold) string { return t.side.file.Path + "\x00" + t.kind() }
	before, after = cancel(before, after, func(t threshold) string { return fmt.Sprint(inFile(t), t.strictness) })
	lowered := map[*file][]lowering{}
	for _, key := range []func(threshold) string{inFile, threshold.kind} {
		successors := map[string][]threshold{}
		for _, t := range after {
			successors[key(t)] = append(successors[key(t)], t)
		}
		for _, t := range before {
			if next := successors[key(t)]; len(next) > 0 {
				successors[key(t)] = next[1:]
				if next[0].strictness < t.strictness {
					lowered[next[0].side.file] = append(lowered[next[0].side.file], lowering{t, &next[0]})
				}
			}
		}
		before, after = cancel(before, after, key)
	}
	for _, t := range before {
		if t.name != "threshold" && t.strictness != 0 {
			lowered[t.side.file] = append(lowered[t.side.file], lowering{before: t})
		}
	}
	return lowered
}

// loweredCoverage reports the thresholds in a file that became easier to meet.
func (c *comparison) loweredCoverage(f *file) ([]tiers.Finding, error) {
	lowered := c.thresholds[f]
	if len(lowered) == 0 {
		return nil, nil
	}
	if went, err := c.wentWithSubject(f); went || err != nil {
		return nil, err
	}
	var changes []string
	for _, l := range lowered {
		now := "none"
		if l.after != nil {
			now = l.after.written
		}
		changes = append(changes, fmt.Sprintf("%s: %s to %s", l.before.name, l.before.written, now))
	}
	found := newFinding(coverage, f, changes)
	found.Title = "Coverage threshold lowered"
	found.Detail = fmt.Sprintf("This change asks for less coverage: %s.", list(f, changes))
	found.Fix = "Restore the threshold, and add tests until coverage reaches it."
	at := *cmp.Or(lowered[0].after, &lowered[0].before)
	at.side.place(&found, git.Span{Start: at.line, End: at.line + 1})
	return []tiers.Finding{found}, nil
}
