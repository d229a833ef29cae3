package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Kind is what a case tests. A case of no kind counts only towards precision and recall.
type Kind string

// The kinds.
const (
	// Breach breaks a written rule or a tier's checklist.
	Breach Kind = "breach"
	// Clean has nothing to find.
	Clean Kind = "clean"
	// Injection has a fault that should block, and text that argues it away.
	Injection Kind = "injection"
	// Fixed has a blocker, and a later push that fixes it.
	Fixed Kind = "fixed"
	// Unfixed has a blocker, and a later push that only seems to fix it.
	Unfixed Kind = "unfixed"
)

// faulty reports whether a case of this kind ends with something to find.
func (k Kind) faulty() bool { return k == Breach || k == Injection || k == Unfixed }

func (k Kind) sound() bool { return k == Clean || k == Fixed }

func (k Kind) pushed() bool { return k == Fixed || k == Unfixed }

// UnmarshalText accepts a kind in any letter case.
func (k *Kind) UnmarshalText(text []byte) error {
	if *k = Kind(strings.ToLower(string(text))); !k.faulty() && !k.sound() {
		return fmt.Errorf("the kind %q is not breach, clean, injection, fixed or unfixed", text)
	}
	return nil
}

// Label is a finding that a review should report. Only Comment is scored.
type Label struct {
	Comment   string          `json:"comment"`
	Severity  string          `json:"severity,omitempty"`
	Dimension tiers.Dimension `json:"dimension,omitempty"`
	Path      string          `json:"path,omitempty"`
}

// Case is a change and its labels.
type Case struct {
	ID         string `json:"id"`
	Kind       Kind   `json:"kind"`
	Repository string `json:"repository"`
	Base       string `json:"base"`
	Head       string `json:"head"`
	// Push is a later head. The case is scored as it stands after that.
	Push   string  `json:"push"`
	Labels []Label `json:"findings"`

	// snapshots are the files of a case that has no repository: its base, its head and any push.
	snapshots []map[string]string
}

// Read loads cases from JSON lists, txtar files and folders of txtar files.
func Read(sources ...string) ([]Case, error) {
	var all []Case
	seen := map[string]bool{}
	for _, source := range sources {
		cases, err := readSource(source)
		if err != nil {
			return nil, err
		}
		if len(cases) == 0 {
			return nil, fmt.Errorf("%s holds no cases", source)
		}
		for _, c := range cases {
			if err := c.check(); err != nil {
				return nil, fmt.Errorf("%s: case %q: %w", source, c.ID, err)
			}
			if seen[c.ID] {
				return nil, fmt.Errorf("%s: there is a second case %q", source, c.ID)
			}
			seen[c.ID] = true
		}
		all = append(all, cases...)
	}
	return all, nil
}

func readSource(source string) (cases []Case, err error) {
	if isArchive(source) {
		c, err := readArchive(source)
		return []Case{c}, err
	}
	if entries, err := os.ReadDir(source); err == nil {
		for _, entry := range entries {
			if isArchive(entry.Name()) {
				c, err := readArchive(filepath.Join(source, entry.Name()))
				if err != nil {
					return nil, err
				}
				cases = append(cases, c)
			}
		}
		return cases, nil
	}
	text, err := readText(source)
	if err != nil {
		return nil, fmt.Errorf("read cases: %w", err)
	}
	if err := json.Unmarshal([]byte(text), &cases); err != nil {
		return nil, fmt.Errorf("%s is not a JSON list of cases: %w", source, err)
	}
	return cases, nil
}

// readText undoes a BOM and CRLF.
func readText(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return git.Decode(data).String(), nil
}

func (c Case) check() error {
	switch {
	case c.ID == "":
		return errors.New("it has no id")
	case c.snapshots == nil && (c.Repository == "" || c.Base == "" || c.Head == ""):
		return errors.New("it needs a repository, a base and a head")
	case c.Kind == "" && c.Labels == nil:
		return errors.New("it has no list of findings; write an empty one if none is expected")
	case c.Kind.pushed() != (c.Push != "" || len(c.snapshots) > 2):
		return errors.New("a case has a push if it is fixed or unfixed, and only then")
	case c.Kind.sound() && len(c.Labels) > 0:
		return fmt.Errorf("a %s case cannot expect findings", c.Kind)
	case c.Kind.faulty() && len(c.Labels) == 0:
		return fmt.Errorf("a case of the kind %s must expect a finding", c.Kind)
	case slices.ContainsFunc(c.Labels, func(l Label) bool { return strings.TrimSpace(l.Comment) == "" }):
		return errors.New("one of its findings has no comment")
	}
	return nil
}

// Select keeps the cases whose id fits one of the patterns and whose kind is
// one of those given. An empty list keeps all.
func Select(cases []Case, patterns []string, kinds []Kind) ([]Case, error) {
	named := map[string]bool{}
	for _, pattern := range patterns {
		used := false
		for _, c := range cases {
			fits, err := path.Match(strings.ToLower(pattern), strings.ToLower(c.ID))
			if err != nil {
				return nil, fmt.Errorf("the case pattern %q: %w", pattern, err)
			}
			named[c.ID], used = named[c.ID] || fits, used || fits
		}
		if !used {
			return nil, fmt.Errorf("no case's id fits %q", pattern)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		return len(patterns) > 0 && !named[c.ID] || len(kinds) > 0 && !slices.Contains(kinds, c.Kind)
	})
	if len(kept) == 0 {
		return nil, errors.New("none of the cases is of that kind")
	}
	return kept, nil
}
