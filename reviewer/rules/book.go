// Package rules finds a team's written rules in the trusted tree, says which
// apply to a changed file, and fits them into a prompt.
//
// Two things hold throughout. Whatever could change the text that loads is
// guarded. And doubt loads: a scope that cannot be read is no scope, and a file
// that cannot be loaded is still a Doc, which Pack reports as left out.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Book is the rules of one tree. It is safe for concurrent use.
type Book struct {
	places *places
	// byFolder holds each doc under the folder that it is confined to.
	byFolder map[string][]*Doc
	role     string
	// reached is every path, folded, that loading went through or looked for.
	reached map[string]bool

	warnings []Warning
	patterns []written
	paths    []string
}

// Doc is one rule text with one reason to apply. A file that is reached in
// several ways is several docs.
type Doc struct {
	// Path is the file that holds the text, never a symbolic link to it.
	Path string
	// Scope says why it applies.
	Scope string
	// Digest changes with the text or the scope.
	Digest string
	Tokens int

	body *body
	// rank is the place in the book, general before specific.
	rank int
	// A file must meet all the scopes: the rule file's, and an imported file's own.
	scopes []*scope
}

// Role is the team's text for the reviewer's role, or empty.
func (b *Book) Role() string { return b.role }

// Guards reports whether adding, changing or deleting path could change the
// rules or the role.
func (b *Book) Guards(path string) bool {
	return b.reached[fold(path)] || b.places.guards(path)
}

// For returns the rules for one changed file, which has two names if it moved.
// General rules come before specific ones, and no text comes twice.
func (b *Book) For(names []string, tier tiers.Tier, dims []tiers.Dimension) []*Doc {
	var docs []*Doc
	for _, name := range names {
		for end := 0; end >= 0; end = nextSlash(name, end) {
			for _, doc := range b.byFolder[name[:end]] {
				if !slices.ContainsFunc(doc.scopes, func(s *scope) bool { return !s.covers(name, tier, dims) }) {
					docs = append(docs, doc)
				}
			}
		}
	}
	slices.SortFunc(docs, byRank)
	docs = slices.Compact(docs)
	kept := make(map[*body]*Doc, len(docs))
	for _, doc := range docs {
		if first := kept[doc.body.original]; first == nil || first.hedged() && !doc.hedged() {
			kept[doc.body.original] = doc
		}
	}
	return slices.DeleteFunc(docs, func(doc *Doc) bool { return kept[doc.body.original] != doc })
}

// hedged is true of a doc whose scope lets the model set it aside. It must not
// displace the same text with no such condition.
func (d *Doc) hedged() bool {
	return slices.ContainsFunc(d.scopes, func(s *scope) bool { return s.topic != "" || len(s.dims) > 0 })
}

func byRank(a, b *Doc) int { return cmp.Compare(a.rank, b.rank) }

func nextSlash(path string, after int) int {
	if after < len(path) {
		if i := strings.IndexByte(path[after+1:], '/'); i >= 0 {
			return after + 1 + i
		}
	}
	return -1
}
