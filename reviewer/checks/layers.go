package checks

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/checks/imports"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// layout is the tree that a file's imports resolve in.
type layout struct {
	modules func() (*imports.Layout, error)
	// becomes maps a path from before a change to its name after it.
	becomes map[string]string
}

// layoutOf lays out a tree, as it was before a change if one is given.
func layoutOf(ctx context.Context, tree func() (*git.Tree, error), undone *git.Change) *layout {
	l := &layout{becomes: map[string]string{}}
	was, isNew := map[string]git.Text{}, map[string]bool{}
	var oldPaths []string
	if undone != nil {
		for _, f := range undone.Files {
			isNew[f.New.Path] = true
			if !f.Added() {
				was[f.Old.Path], l.becomes[f.Old.Path], oldPaths = f.Old.Text, f.Path, append(oldPaths, f.Old.Path)
			}
		}
	}
	l.modules = sync.OnceValues(func() (*imports.Layout, error) {
		t, err := tree()
		if err != nil {
			return nil, err
		}
		paths := append(slices.DeleteFunc(slices.Clone(t.Paths()), func(p string) bool { return isNew[p] }), oldPaths...)
		slices.Sort(paths)
		return imports.NewLayout(paths, func(paths ...string) (map[string]string, error) {
			read, err := t.Read(ctx, paths...)
			texts := map[string]string{}
			for _, p := range paths {
				text, changed := was[p]
				if !changed {
					text = read[p]
				}
				texts[p] = text.String()
			}
			return texts, err
		}), nil
	})
	return l
}

// now is what an import's module is called after the change.
func (l *layout) now(i imports.Resolved) string {
	target := cmp.Or(l.becomes[i.Target], i.Target)
	if i.Module != i.Target {
		return path.Dir(target)
	}
	return target
}

func (f *file) resolvedImports() ([]imports.Resolved, error) {
	if f.imports != nil {
		return f.imports, nil
	}
	resolved := []imports.Resolved{}
	for _, i := range imports.Of(f.code()) {
		modules, err := f.layout.modules()
		if err != nil {
			return nil, err
		}
		r, err := modules.Resolve(f.path, i)
		if err != nil {
			return nil, err
		}
		resolved = append(resolved, r)
	}
	f.imports = resolved
	return resolved, nil
}

func (c *check) deniedImports(f *file) (violations []*violation, err error) {
	all, err := f.resolvedImports()
	type statement struct {
		start   int
		subject string
	}
	seen := map[statement]bool{}
	for _, i := range all {
		from, to := c.crossing(f.path, i)
		if to == "" || c.IgnoreTypes && i.TypesOnly {
			continue
		}
		// The layers are part of it, so debt does not follow a file into another one.
		subject := strings.Join([]string{string(from), string(to), cmp.Or(f.layout.now(i), i.Name)}, "\x00")
		if seen[statement{i.Start, subject}] {
			continue
		}
		seen[statement{i.Start, subject}] = true
		detail := fmt.Sprintf("Code in `%s` may not import `%s`.", from, to)
		if i.Target != "" {
			detail = fmt.Sprintf("`%s` is `%s`. %s", i.Name, i.Module, detail)
		}
		violations = append(violations, &violation{
			check: c, file: f, lines: f.linesOf(i.Start, i.End), subject: subject,
			title: fmt.Sprintf("Import of `%s` is not allowed here", i.Name), detail: detail,
			fix: c.advice("Remove this import. Move what is needed to a place that this file may import, or have the caller pass it in."),
		})
	}
	return violations, err
}

// crossing names the two sides of the boundary that an import crosses. If it crosses none, to is empty.
func (c *check) crossing(importer string, i imports.Resolved) (from, to tiers.Glob) {
	if c.Kind() == tiers.LayersCheck {
		own, other := c.Layer(importer), c.Layer(i.Target)
		if i.Target == "" || other < 0 || other >= own {
			return "", ""
		}
		from, _ = c.Layers[own].Find(importer)
		to, _ = c.Layers[other].Find(i.Target)
		return from, to
	}
	rule := c.Imports
	from, _ = rule.From.Find(importer)
	if i.Target != "" && !rule.Allow.Match(i.Target) {
		to, _ = rule.Deny.Find(i.Target)
	}
	if to == "" && !strings.HasPrefix(i.Name, ".") {
		to, _ = rule.DenyPackages.Find(i.Package)
	}
	return cmp.Or(from, "**"), to
}
