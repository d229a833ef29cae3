// Package workspace reads a repository that has no policy yet, and proposes one.
// A path is put below T0 only for a reason that the proposal can state, and only
// if nothing stricter uses it.
package workspace

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/imports"
	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// area is a package, or a top folder that is known by its name. The root is the
// area of every other file.
type area struct {
	dir       string
	manifests []manifest
	entry     bool
	// uses has, for each area that this one needs, a file that shows it.
	uses map[*area]string

	tier   tiers.Tier
	reason string
}

func (a *area) use(other *area, file string) { a.uses[other] = cmp.Or(a.uses[other], file) }

// areas are by folder.
type areas map[string]*area

func (all areas) holding(file string) *area {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if a := all[dir]; a != nil {
			return a
		}
	}
	return all["."]
}

func (all areas) sorted() []*area {
	return slices.SortedFunc(maps.Values(all), func(a, b *area) int { return strings.Compare(a.dir, b.dir) })
}

func (all areas) at(dir string) *area {
	if all[dir] == nil {
		all[dir] = &area{dir: dir, uses: map[*area]string{}}
	}
	return all[dir]
}

var (
	// foreign files are copies and samples, whose manifests describe no package of the team's.
	foreign  = regexp.MustCompile(`(?i)(^|/)(node_modules|vendor|testdata|_*fixtures_*)/|^\.`)
	testFile = regexp.MustCompile(`(?i)(^|/)(__tests__/|test_[^/]*\.py$|conftest\.py$)|(_test|\.test|\.spec)\.\w+$`)
	pathWord = regexp.MustCompile(`[\w.@/-]+`)
)

// findAreas lists the areas, and joins them by what their manifests need.
func findAreas(ctx context.Context, tree *git.Tree) (areas, error) {
	all := areas{}
	all.at(".")
	var manifests []string
	for _, file := range tree.Paths() {
		dir, name := path.Dir(file), path.Base(file)
		switch top, _, nested := strings.Cut(file, "/"); {
		case foreign.MatchString(file):
			continue
		case nested && (is(top, developmentFolders) || is(top, testFolders) || is(top, docsFolders)):
			all.at(top)
		case name == "main.go" && path.Base(path.Dir(dir)) == "cmd":
			all.at(dir)
		}
		if manifestReaders[name] != nil {
			manifests = append(manifests, file)
		}
	}
	byName := map[string][]*area{}
	err := tree.Each(ctx, manifests, func(file string, text git.Text) error {
		a, m := all.at(path.Dir(file)), manifestReaders[path.Base(file)](text.String())
		m.path = file
		a.manifests, byName[m.name] = append(a.manifests, m), append(byName[m.name], a)
		return nil
	})
	for _, a := range all {
		for _, m := range a.manifests {
			for _, name := range m.needs {
				for _, used := range byName[name] {
					a.use(used, m.path)
				}
			}
		}
	}
	for _, file := range tree.Paths() {
		if isEntry(file) {
			all.holding(file).entry = true
		}
	}
	return all, err
}

// followFiles adds the uses that no manifest declares: imports by path or alias,
// and the scripts that an image is built with.
func (all areas) followFiles(ctx context.Context, tree *git.Tree) error {
	layout := imports.NewLayout(tree.Paths(), func(paths ...string) (map[string]string, error) {
		texts := map[string]string{}
		return texts, tree.Each(ctx, paths, func(file string, text git.Text) error {
			texts[file] = text.String()
			return nil
		})
	})
	files := slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool {
		return !isRecipe(file) && !imports.Reads(file) || foreign.MatchString(file) || testFile.MatchString(file)
	})
	return tree.Each(ctx, files, func(file string, text git.Text) error {
		user := all.holding(file)
		if ships(file) {
			user = all["."]
		}
		if !imports.Reads(file) {
			for _, word := range pathWord.FindAllString(text.String(), -1) {
				// An image copies every package's manifest just to install, so only plain folders count.
				if used := all.holding(path.Clean(word) + "/_"); len(used.manifests) == 0 && is(used.dir, developmentFolders) {
					user.use(used, file)
				}
			}
			return nil
		}
		for _, i := range imports.Of(source.New(file, text.String())) {
			resolved, err := layout.Resolve(file, i)
			if err != nil {
				return err
			}
			if resolved.Target != "" {
				user.use(all.holding(resolved.Target), file)
			}
		}
		return nil
	})
}
