package rules

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// The limits of a book. What lies past one is reported as left out.
const (
	MaxImportDepth = 5
	MaxFiles       = 2000
	MaxFileBytes   = 1 << 20
	maxBytes       = 16 << 20
)

// source is a file that loads, or that should have.
type source struct {
	path  string
	body  *body
	front frontMatter
	refs  []reference
	// followed is set once refs are, or are about to be, turned into edges.
	followed bool
	edges    []edge
	// name and folder are those of the root that first led here. They give a
	// relative reference its second and third meaning.
	name, folder string
}

type edge struct {
	to       *source
	imported bool
}

type loader struct {
	resolver
	book    *Book
	sources map[string]*source
	// originals holds the first body with each text.
	originals map[string]*body
	bytes     int
}

// Load reads the rules of the trusted tree, in one batch for each level of
// imports and one more where symbolic links intervene. A path for which private
// is true never loads, by any route.
func Load(ctx context.Context, tree *git.Tree, policy *tiers.Policy, private func(path string) bool) (*Book, error) {
	book := &Book{places: newPlaces(policy.Rules, private), byFolder: map[string][]*Doc{}, reached: map[string]bool{}, paths: tree.Paths()}
	l := &loader{
		resolver: resolver{tree, private, map[string]git.Text{}, map[string]bool{}, book.reached},
		book:     book, sources: map[string]*source{}, originals: map[string]*body{},
	}
	var roots []root
	found := candidates(tree, book.places)
	if err := l.settle(ctx, func() { roots, book.places.mounts = findRoots(&l.resolver, book.places, found) }); err != nil {
		return nil, fmt.Errorf("load the rule files: %w", err)
	}
	starts, level := l.start(roots)
	for depth := 1; len(level) > 0; depth++ {
		var err error
		if level, err = l.follow(ctx, level, depth); err != nil {
			return nil, fmt.Errorf("load what the rule files import: %w", err)
		}
	}
	book.bind(starts)
	book.notePolicy(policy, roots)
	return book, nil
}

// start is a root with its text.
type start struct {
	root
	source *source
}

func (l *loader) start(roots []root) (starts []start, level []*source) {
	// Unread roots have no bound, so each folder's are reported as one.
	unread := map[string]int{}
	for _, r := range roots {
		if r.target.outcome == pastFiles {
			unread[r.folder]++
		}
	}
	for _, r := range roots {
		var src *source
		if r.target.outcome != pastFiles {
			src = l.arrive(r.target, Warning{Path: r.name, Message: "this rule file"})
		} else if n := unread[r.folder]; n > 0 {
			delete(unread, r.folder)
			src = l.leaveOut(r.name, fmt.Sprintf("past the limit of %d files, which leaves %s for this folder unread", MaxFiles, tiers.Count(n, "rule file")))
		}
		if src == nil {
			continue
		}
		starts = append(starts, start{r, src})
		if !src.followed {
			src.followed, src.name, src.folder = true, r.name, r.folder
			level = append(level, src)
			if r.mayBePage() {
				src.refs = slices.DeleteFunc(src.refs, func(ref reference) bool { return !ref.imported })
			}
		}
	}
	return starts, level
}

// follow turns one level's references into edges and returns the next level.
// A linked file ends the way, or one link would bring in a whole manual.
func (l *loader) follow(ctx context.Context, level []*source, depth int) (next []*source, err error) {
	reach := l.open
	if depth > MaxImportDepth {
		reach = l.resolve
	}
	targets := map[*reference]target{}
	err = l.settle(ctx, func() {
		for _, src := range level {
			for i := range src.refs {
				if ref := &src.refs[i]; ref.loads {
					targets[ref] = l.first(ref.meanings(src), reach)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, src := range level {
		for i := range src.refs {
			ref := &src.refs[i]
			to := l.reach(src, ref, targets[ref], depth)
			if to == nil {
				continue
			}
			src.edges = append(src.edges, edge{to, ref.imported})
			if ref.imported && !to.followed {
				to.followed, to.name, to.folder = true, to.path, src.folder
				next = append(next, to)
			}
		}
	}
	return next, nil
}

func (l *loader) reach(from *source, ref *reference, t target, depth int) *source {
	at := Warning{Path: from.path, Line: ref.line, Message: ref.String()}
	switch {
	case !ref.loads:
		if !ref.doubtful && !slices.ContainsFunc(ref.meanings(from), l.mayExist) {
			l.book.warn(at.Path, at.Line, "%s leads to no file", at.Message)
		}
		return nil
	case ref.doubtful && (t.outcome == toNothing || t.outcome == toFolder), !ref.imported && t.outcome == toNote:
		return nil
	case t.outcome == toFile && depth > MaxImportDepth && l.sources[t.path] == nil:
		return l.leaveOut(t.path, fmt.Sprintf("past the limit of %d levels of imports", MaxImportDepth))
	}
	return l.arrive(t, at)
}

// arrive returns the source at a target. Where there is no text to miss, it
// returns nil and completes the warning.
func (l *loader) arrive(t target, w Warning) *source {
	fault := "leads to no file"
	switch t.outcome {
	case toFile:
		if l.sources[t.path] == nil {
			l.sources[t.path] = l.parse(t.path, l.texts[t.path])
		}
		return l.sources[t.path]
	case pastFiles:
		return l.leaveOut(t.path, fmt.Sprintf("past the limit of %d files", MaxFiles))
	case pastHops:
		return l.leaveOut(t.path, fmt.Sprintf("behind more than %d symbolic links", maxHops))
	case toSubmodule:
		return l.leaveOut(t.path, "in a submodule")
	case toFolder:
		fault = "leads to a folder; name its files, or list it under rules in the policy"
	case toOutside:
		fault = "leads outside the repository and is not loaded"
	case toNote:
		fault = "leads to an author's note, which the reviewer never sees"
	}
	l.book.warn(w.Path, w.Line, "%s %s", w.Message, fault)
	return nil
}

func (l *loader) leaveOut(file, why string) *source {
	l.book.warn(file, 0, "not loaded: %s", why)
	return &source{path: file, body: l.intern(&body{missing: why, id: tiers.Digest(file, why)})}
}

func (l *loader) parse(file string, text git.Text) *source {
	switch {
	case text.Binary:
		return l.leaveOut(file, "not text")
	case text.Bytes > MaxFileBytes:
		return l.leaveOut(file, fmt.Sprintf("past the limit of %d MiB for one file", MaxFileBytes>>20))
	case l.bytes+text.Bytes > maxBytes:
		return l.leaveOut(file, fmt.Sprintf("past the limit of %d MiB for all rule files", maxBytes>>20))
	}
	l.bytes += text.Bytes
	prose := isProse(file) || slices.Contains([]string{"", ".txt", ".cursorrules"}, fold(path.Ext(file)))
	if prose {
		text = text.AsProse()
	}
	// Masking comes first, so that no scope or warning can hold a secret either.
	lines := secrets.Mask(file, text.Lines)
	src := &source{path: file}
	if prose {
		src.front = readFrontMatter(lines)
	}
	src.body = l.intern(newBody(lines, src.front.lines, prose))
	if prose {
		src.refs = references(src.body)
	}
	return src
}

func (l *loader) intern(b *body) *body {
	if l.originals[b.id] == nil {
		l.originals[b.id] = b
	}
	b.original = l.originals[b.id]
	return b
}
