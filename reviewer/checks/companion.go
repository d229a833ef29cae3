package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

var packageManifests = []string{
	"package.json", "go.mod", "pyproject.toml", "setup.py", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts",
	"composer.json", "Gemfile", "mix.exs",
}

// PackageOf is the folder of the nearest manifest, or "." if there is none. A Go package is its own folder.
func PackageOf(tree *git.Tree, file string) string {
	dir := path.Dir(file)
	holds := func(manifest string) bool {
		_, ok := tree.Entry(path.Join(dir, manifest))
		return ok
	}
	for path.Ext(file) != ".go" && dir != "." && !slices.ContainsFunc(packageManifests, holds) {
		dir = path.Dir(dir)
	}
	return dir
}

// unaccompanied reports the changes that came without their required companion, once per package.
func (in Input) unaccompanied(c *check, head func() (*git.Tree, error)) (list []tiers.Finding, err error) {
	codeOnly := c.CodeOnly != nil && *c.CodeOnly
	var triggers, companions []*git.File
	for _, f := range in.Change.Files {
		was, is := in.covers(c, f, true), in.covers(c, f, false)
		switch {
		case !is && (!was || codeOnly):
			if c.RequireChanged.Match(f.Path) && differs(f, false) {
				companions = append(companions, f)
			}
		// A new name is a change to an API whose routes are files.
		case differs(f, codeOnly), f.Renamed() && (was != is || !codeOnly):
			triggers = append(triggers, f)
		}
	}
	if len(triggers) == 0 {
		return nil, nil
	}
	group := func(*git.File) string { return "." }
	if c.SamePackage != nil && *c.SamePackage {
		tree, err := head()
		if err != nil {
			return nil, err
		}
		group = func(f *git.File) string { return PackageOf(tree, f.Path) }
	}
	written, removed := map[string]bool{}, map[string]bool{}
	for _, f := range companions {
		written[group(f)], removed[group(f)] = written[group(f)] || !f.Deleted(), true
	}
	alone := map[string][]*git.File{}
	for _, f := range triggers {
		// Deleting a companion answers only for a deletion.
		if pkg := group(f); !written[pkg] && (!f.Deleted() || !removed[pkg]) {
			alone[pkg] = append(alone[pkg], f)
		}
	}
	for pkg, files := range alone {
		list = append(list, in.missingCompanion(c, pkg, files))
	}
	return list, nil
}

// differs looks past white space, and past comments too for codeOnly.
func differs(f *git.File, codeOnly bool) bool {
	if f.Old.Blob == f.New.Blob {
		return false
	}
	if f.Old.Binary || f.Old.TooLarge || f.New.Binary || f.New.TooLarge {
		return true
	}
	substance := func(side git.Side) string {
		text := side.String()
		if codeOnly {
			text = source.New(side.Path, text).Blank(source.Comment, ' ')
		}
		return strings.Join(strings.Fields(text), "")
	}
	return substance(f.Old) != substance(f.New)
}

// missingCompanion sits on the file of the strictest tier, which decides whether it blocks.
func (in Input) missingCompanion(c *check, pkg string, files []*git.File) tiers.Finding {
	strictest := slices.MinFunc(files, func(a, b *git.File) int { return strings.Compare(string(in.tier(a, false)), string(in.tier(b, false))) })
	var paths, versions, wanted []string
	for _, f := range files {
		paths, versions = append(paths, f.Path), append(versions, f.Path, f.New.Blob)
	}
	for _, glob := range c.RequireChanged {
		if !glob.Negated() {
			wanted = append(wanted, string(glob))
		}
	}
	where := tiers.Some(wanted)
	if pkg != "." {
		where += fmt.Sprintf(" in the package `%s`", pkg)
	}
	title := fmt.Sprintf("A change that `%s` requires is missing", c.ID)
	switch c.Pack {
	case tiers.TestsWithCode:
		title = "Code changed without a test"
	case tiers.APIDocs:
		title = "API changed without its documentation"
	}
	return tiers.Finding{
		Source: tiers.FromCheck, Rule: c.ID, Path: strictest.Path, Code: tiers.Digest(versions...),
		Dimension: c.Dimension, Severity: c.Severity, Status: tiers.Open, Title: title,
		Detail: secrets.MaskText(fmt.Sprintf("%s changed, but nothing at %s did.", tiers.Some(paths), where)),
		Fix:    secrets.MaskText(c.advice(fmt.Sprintf("Make the matching change at %s.", where))),
	}
}
