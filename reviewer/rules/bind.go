package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// entryLines is about where agents start to overlook an entry file's rules.
const entryLines = 200

// rule is a root with the scope that its place and front matter give it.
type rule struct {
	start
	scope *scope
}

// binder makes docs of rules and of all that they bring in.
type binder struct {
	*Book
	// selfScoped are the files that load by their own name.
	selfScoped map[*source]bool
	// own is the scope in the front matter of a file that is brought in.
	own  map[*source]*scope
	made map[docKey]bool
}

type docKey struct {
	text  *body
	scope string
}

func (b *Book) bind(starts []start) {
	bd := binder{Book: b, selfScoped: map[*source]bool{}, own: map[*source]*scope{}, made: map[docKey]bool{}}
	var rules []rule
	var manual []*source
	for _, s := range starts {
		if s.kind == cursorFile && s.source.front.manual() {
			manual = append(manual, s.source)
			continue
		}
		r := rule{s, &scope{}}
		if s.kind != roleFile {
			r.scope = b.readScope(s.source, s.folder)
			r.scope.topic = s.source.front.topic(s.kind)
		}
		if n := s.source.body.lastLine(); s.kind == entryFile && n > entryLines {
			b.warn(s.source.path, entryLines+1, "this entry file has %d lines; keep it to about %d and move the rest into scoped rule files", n, entryLines)
		}
		rules = append(rules, r)
		bd.selfScoped[s.source], bd.own[s.source] = true, r.scope.conditions()
	}
	slices.SortStableFunc(rules, func(a, b rule) int {
		return cmp.Or(cmp.Compare(depth(a.folder), depth(b.folder)), cmp.Compare(a.scope.narrowness(), b.scope.narrowness()))
	})
	for _, r := range rules {
		bd.spread(r)
	}
	for _, src := range manual {
		if bd.own[src] == nil {
			b.warn(src.path, 1, "not loaded: Cursor applies this rule only by hand; give it globs, a description or alwaysApply: true")
		}
	}
}

// spread adds a rule's own text, then whatever it imports or links to.
func (b *binder) spread(r rule) {
	switch {
	case r.kind != roleFile || r.source.body.missing != "":
		b.add(r.source, "", r.scope)
	case onlyImports(r.source):
	case b.role == "" || r.name == rolePath:
		b.role = r.source.body.text
	}
	shown, opened := map[*source]bool{r.source: true}, map[*source]bool{r.source: true}
	for queue := []*source{r.source}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, e := range from.edges {
			how := "imported by "
			if !e.imported {
				// An index points at the rules of other folders without making them everyone's.
				if b.selfScoped[e.to] {
					continue
				}
				how = "linked from "
			}
			if !shown[e.to] {
				shown[e.to] = true
				b.add(e.to, how+from.path, r.scope, b.ownScope(e.to))
			}
			if e.imported && !opened[e.to] {
				opened[e.to] = true
				queue = append(queue, e.to)
			}
		}
	}
}

func (b *binder) ownScope(src *source) *scope {
	if b.own[src] == nil {
		b.own[src] = b.readScope(src, src.folder).conditions()
	}
	return b.own[src]
}

func (b *binder) add(src *source, via string, scopes ...*scope) {
	if src.body.missing == "" && onlyImports(src) {
		return
	}
	why := scopes[0].String()
	if len(scopes) > 1 && scopes[1].narrowness() > 0 {
		why += ", and of those " + scopes[1].String()
	}
	key := docKey{src.body.original, why}
	if b.made[key] {
		return
	}
	b.made[key] = true
	if via != "" {
		why += " (" + via + ")"
	}
	folder := scopes[0].folder
	b.byFolder[folder] = append(b.byFolder[folder], &Doc{
		Path: src.path, Scope: why, Digest: tiers.Digest(src.body.id, why), Tokens: src.body.tokens,
		body: src.body, rank: len(b.made), scopes: scopes,
	})
}

// onlyImports is true of a file that says nothing itself, an empty one too.
func onlyImports(src *source) bool {
	words := 0
	for word := range strings.FieldsSeq(src.body.text) {
		if words++; word[0] != '@' {
			return false
		}
	}
	return words <= len(src.refs)
}
