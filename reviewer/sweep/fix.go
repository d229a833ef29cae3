package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/contract/weakened"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Fixer proposes fixes, and keeps those that the checks accept.
type Fixer struct {
	Sweeper
	// Own is the repository's standard where the Sweeper's is a draft. What either guards is left alone.
	Own *reviewer.Standard
	// Author, if set, is asked where there is no mechanical fix.
	Author *Author
	// MostFiles, if set, bounds how many files are changed.
	MostFiles int
}

// Repair is the fixes that were kept, in the order in which they apply.
type Repair struct {
	Patches []Patch
	Dropped []tiers.Fix
	Usage   tiers.Usage
	// Tree has all the patches.
	Tree *git.Tree
}

// Fix fixes the violations' checks in the violations' files. It writes to no work tree.
func (f Fixer) Fix(ctx context.Context, tree *git.Tree, violations []tiers.Violation) (Repair, error) {
	r := Repair{Tree: tree}
	paths := map[string][]string{}
	for _, v := range violations {
		// Deleting a secret from the code does not revoke it.
		if known := paths[v.Rule]; v.Rule != tiers.SecretsCheck && (len(known) == 0 || known[len(known)-1] != v.Path) {
			paths[v.Rule] = append(known, v.Path)
		}
	}
	for _, byModel := range []bool{false, true} {
		for _, check := range slices.Sorted(maps.Keys(paths)) {
			if byModel && !f.Author.Ready() {
				break
			}
			if err := f.round(ctx, &r, check, paths[check], byModel); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

// full reports whether changing path as well would be one file too many.
func (f Fixer) full(patches []Patch, path string) bool {
	changed := map[string]bool{path: true}
	for _, p := range patches {
		changed[p.Path] = true
	}
	return len(changed) > f.MostFiles
}

// spared says why a file must not be edited, or not by the model.
func (f Fixer) spared(tree *git.Tree, path string, byModel bool) string {
	if entry, _ := tree.Entry(path); entry.Mode != git.Regular && entry.Mode != git.Executable {
		return "it is a link"
	}
	for _, standard := range []*reviewer.Standard{&f.Standard, cmp.Or(f.Own, &f.Standard)} {
		switch place := standard.Place(path, false); {
		case place.Guarded:
			return "the path is " + place.Reason
		case byModel && (place.Private || place.Excluded != ""):
			return "the file is kept from the model"
		}
	}
	return ""
}

// round tries one check's fixes in all its files at once, and judges each file by itself.
func (f Fixer) round(ctx context.Context, r *Repair, check string, paths []string, byModel bool) error {
	before, err := checks.Sweep(ctx, f.Policy, f.TierOf, r.Tree, f.Trusted, paths)
	if err != nil {
		return err
	}
	due := map[string][]tiers.Finding{}
	for _, found := range before.Findings {
		if found.Rule == check && (byModel || found.Suggestion != nil) {
			due[found.Path] = append(due[found.Path], found)
		}
	}
	drop := func(p Patch, reason string) {
		p.Reason = reason
		if !slices.ContainsFunc(r.Dropped, func(d tiers.Fix) bool { return d.Path == p.Path && d.Check == check && d.Reason == reason }) {
			r.Dropped = append(r.Dropped, p.Fix)
		}
	}
	var tried []Patch
	edited := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(due)) {
		p := Patch{Fix: tiers.Fix{Path: path, Check: check, Count: len(due[path]), ByModel: byModel}}
		if byModel && !f.Author.Ready() {
			break
		}
		if f.MostFiles > 0 && f.full(slices.Concat(r.Patches, tried), path) {
			continue
		}
		if why := f.spared(r.Tree, path, byModel); why != "" {
			drop(p, why)
			continue
		}
		data, err := r.Tree.Bytes(ctx, path)
		if err != nil {
			return err
		}
		if p.seen = git.Decode(data).At(path).Lines; byModel {
			err = f.Author.propose(ctx, &p, due[path], &r.Usage)
		} else {
			for _, found := range due[path] {
				p.edits = append(p.edits, replacing(found.Line, found.EndLine, *found.Suggestion))
			}
		}
		if err == nil {
			data, err = p.apply(data)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			drop(p, err.Error())
			continue
		}
		tried, edited[path] = append(tried, p), data
	}
	if len(tried) == 0 {
		return nil
	}

	faults, err := f.try(ctx, r.Tree, edited, tried, before.Findings)
	if err != nil {
		return err
	}
	for _, p := range tried {
		if fault := faults[p.Path]; fault != "" {
			drop(p, fault)
			delete(edited, p.Path)
		} else {
			r.Patches = append(r.Patches, p)
		}
	}
	r.Tree, err = r.Tree.With(ctx, edited)
	return err
}

// try returns what is wrong with each patched file. The sweep shows that the
// violations went, and the review of the change that nothing else came.
func (f Fixer) try(ctx context.Context, tree *git.Tree, edited map[string][]byte, patches []Patch, before []tiers.Finding) (map[string]string, error) {
	patched, err := tree.With(ctx, edited)
	if err != nil {
		return nil, err
	}
	after, err := checks.Sweep(ctx, f.Policy, f.TierOf, patched, f.Trusted, slices.Sorted(maps.Keys(edited)))
	if err != nil {
		return nil, err
	}
	change, err := f.Repo.Diff(ctx, tree.Rev, patched.Rev)
	if err != nil {
		return nil, err
	}
	head := func(context.Context) (*git.Tree, error) { return patched, nil }
	reviewed, err := checks.Run(ctx, checks.Input{Policy: f.Policy, Change: change, Trusted: f.Trusted, Head: head})
	if err != nil {
		return nil, err
	}
	weaker, err := weakened.Find(ctx, change, head)
	if err != nil {
		return nil, err
	}

	faults, allowed, ofTrees := map[string]string{}, map[[2]string]int{}, Checks(f.Policy)
	fails := func(found tiers.Finding) { faults[found.Path] = fmt.Sprintf("`%s` fails after it", found.Rule) }
	for _, found := range before {
		allowed[[2]string{found.Path, found.Rule}]++
	}
	for _, p := range patches {
		allowed[[2]string{p.Path, p.Check}] -= p.Count
		if len(after.Stops) > 0 {
			faults[p.Path] = after.Stops[0].Detail // a check that did not run has not passed
		}
	}
	for _, found := range after.Findings {
		key := [2]string{found.Path, found.Rule}
		if allowed[key]--; allowed[key] < 0 {
			fails(found)
		}
	}
	for _, found := range slices.Concat(weaker, reviewed.Findings) {
		if found.Source != tiers.FromCheck || slices.Contains(ofTrees, found.Rule) {
			fails(found)
		}
	}
	return faults, nil
}
