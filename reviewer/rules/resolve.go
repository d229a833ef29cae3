package rules

import (
	"context"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

// maxHops bounds the symbolic links on the way to one file, which ends a loop.
const maxHops = 8

// outcome is where a path led.
type outcome int

const (
	toFile outcome = iota
	toFolder
	toNothing
	toOutside
	toSubmodule
	toNote
	pastHops
	pastFiles
	// unsettled means that the answer waits for the next batch of reads.
	unsettled
)

type target struct {
	outcome outcome
	path    string
}

// resolver follows paths as a checkout would, and gathers what it must read
// into batches.
type resolver struct {
	tree    *git.Tree
	private func(path string) bool
	texts   map[string]git.Text
	wanted  map[string]bool
	reached map[string]bool
}

// settle repeats step until it wants nothing more, with one read in between.
// Only the last run's results hold.
func (r *resolver) settle(ctx context.Context, step func()) error {
	for step(); len(r.wanted) > 0; step() {
		texts, err := r.tree.Read(ctx, slices.Sorted(maps.Keys(r.wanted))...)
		if err != nil {
			return err
		}
		for file := range r.wanted {
			r.texts[file] = texts[file]
		}
		clear(r.wanted)
	}
	return nil
}

// want asks for a file's text, and gives toFile once that is there.
func (r *resolver) want(file string) outcome {
	if _, ok := r.texts[file]; ok {
		return toFile
	}
	if !r.wanted[file] && len(r.texts)+len(r.wanted) >= MaxFiles {
		return pastFiles
	}
	r.wanted[file] = true
	return unsettled
}

// open is resolve for a file whose text is needed.
func (r *resolver) open(name string) target {
	t := r.resolve(name)
	if t.outcome == toFile {
		t.outcome = r.want(t.path)
	}
	return t
}

// resolve marks every step of the way as reached, whether or not it exists,
// since a new file or link at any of them changes where the path leads.
func (r *resolver) resolve(name string) target {
	at, rest, hops := "", strings.Split(name, "/"), 0
	for len(rest) > 0 {
		if whole := path.Join(at, strings.Join(rest, "/")); r.private(whole) {
			return target{toNote, whole}
		}
		at, rest = path.Join(at, rest[0]), rest[1:]
		switch at {
		case "..":
			return target{toOutside, name}
		case "", ".":
			at = ""
			continue
		}
		r.reached[fold(at)] = true
		switch entry, _ := r.tree.Entry(at); entry.Mode {
		case git.Submodule:
			return target{toSubmodule, path.Join(at, strings.Join(rest, "/"))}
		case git.Symlink:
			if hops++; hops > maxHops {
				return target{pastHops, at}
			}
			if read := r.want(at); read != toFile {
				return target{read, at}
			}
			to := r.texts[at].String()
			if path.IsAbs(to) {
				return target{toOutside, name}
			}
			at, rest = path.Dir(at), append(strings.Split(to, "/"), rest...)
		}
	}
	if _, ok := r.tree.Entry(at); ok {
		return target{toFile, at}
	}
	if len(r.under(at)) > 0 {
		return target{toFolder, at}
	}
	return target{toNothing, at}
}

// first resolves the first of a reference's possible meanings that exists.
func (r *resolver) first(names []string, resolve func(string) target) target {
	var miss target
	for i, name := range names {
		t := resolve(name)
		if t.outcome != toNothing && t.outcome != toOutside && t.outcome != toFolder {
			return t
		}
		if i == 0 {
			miss = t
		}
	}
	return miss
}

// mayExist is for links that do not load, so it reads and guards nothing, and
// gives the benefit of the doubt to what lies behind a link or a submodule.
func (r *resolver) mayExist(name string) bool {
	name = path.Clean(name)
	if name == "." || len(r.under(name)) > 0 {
		return true
	}
	for at := name; at != "." && at != "/"; at = path.Dir(at) {
		if entry, ok := r.tree.Entry(at); ok {
			return at == name || entry.Mode == git.Symlink || entry.Mode == git.Submodule
		}
	}
	return false
}

func (r *resolver) under(folder string) []string { return under(r.tree.Paths(), folder) }

// under relies on git's order, in which a folder's files stand together.
func under(paths []string, folder string) []string {
	if folder == "" {
		return paths
	}
	const afterSlash = "0"
	return paths[sort.SearchStrings(paths, folder+"/"):sort.SearchStrings(paths, folder+afterSlash)]
}
