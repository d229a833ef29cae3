package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

// root is a file that is a rule file by its own name, where others load only
// because one names them.
type root struct {
	// name is the path in the rule file's place, which may lead through links.
	name string
	place
	target target
}

// mayBePage is true of "guide/review.md", which lies in no folder that isPage knows
// and may still be a page of a manual. It loads, but not the pages it links to.
func (r root) mayBePage() bool {
	base := path.Base(r.name)
	return r.kind == entryFile && r.folder == path.Dir(r.name) && path.Ext(base) == ".md" && base == strings.ToLower(base)
}

// survey is the roots of a tree, as far as its links have been read.
type survey struct {
	*resolver
	places *places
	roots  []root
	mounts []mount
}

// findRoots lists the roots, the most general first, and asks for their text.
// If there are too many, it is the most specific that go unread.
func findRoots(r *resolver, p *places, candidates []string) ([]root, []mount) {
	s := survey{resolver: r, places: p}
	for _, file := range candidates {
		s.visit(file, file, map[entrance]bool{})
	}
	slices.SortStableFunc(s.roots, func(a, b root) int {
		return cmp.Or(cmp.Compare(depth(a.folder), depth(b.folder)), cmp.Compare(a.kind, b.kind), strings.Compare(a.name, b.name))
	})
	for i, root := range s.roots {
		s.roots[i].target = r.open(root.name)
	}
	return s.roots, s.mounts
}

// candidates spares the repeated surveys the rest of the tree.
func candidates(tree *git.Tree, p *places) []string {
	var found []string
	for _, file := range tree.Paths() {
		if _, ok := p.of(file); ok || standsIn(tree, file) && p.leadsToRules(file) {
			found = append(found, file)
		}
	}
	return found
}

func standsIn(tree *git.Tree, file string) bool {
	entry, _ := tree.Entry(file)
	return entry.Mode == git.Symlink || entry.Mode == git.Submodule
}

// visit considers a file under the name by which it was come upon. entered
// holds the folders already seen on this way, since links can form circles.
func (s *survey) visit(name, file string, entered map[entrance]bool) {
	at, isRule := s.places.of(name)
	if standsIn(s.tree, file) && s.places.leadsToRules(name) {
		switch t := s.resolve(file); t.outcome {
		case toFolder:
			s.enter(mount{name, t.path}, entered)
			return
		case toNothing:
			s.mounts = append(s.mounts, mount{name, t.path})
		case toSubmodule, pastHops, pastFiles:
			// A folder that cannot be listed is reported if it is surely one of rules.
			if inside, ok := s.places.of(name + "/*.md"); ok && !isRule {
				at, isRule = inside, true
			}
		}
	}
	if isRule {
		s.roots = append(s.roots, root{name: name, place: at})
	}
}

// entrance is a linked folder and what its files are when seen through the link.
type entrance struct {
	folder     string
	as         place
	holdsRules bool
}

func (s *survey) enter(m mount, entered map[entrance]bool) {
	e := entrance{folder: m.target}
	e.as, e.holdsRules = s.places.of(m.link + "/*.md")
	if entered[e] {
		return
	}
	entered[e] = true
	s.mounts = append(s.mounts, m)
	for _, file := range s.under(m.target) {
		s.visit(m.link+"/"+below(m.target, file), file, entered)
	}
}
