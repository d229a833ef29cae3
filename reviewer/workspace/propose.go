package workspace

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Propose drafts a policy for a tree.
func Propose(ctx context.Context, tree *git.Tree) (p templates.Proposal, err error) {
	all, err := findAreas(ctx, tree)
	if err == nil {
		err = all.followFiles(ctx, tree)
	}
	if err != nil {
		return p, err
	}
	all.assign()
	p.Paths = all.patterns(tree.Paths())
	p.Rules = rules.Likely(tree.Paths())
	p.Guides = slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool { return !guide.MatchString(file) })
	p.Adapter, p.Setup = adapter(tree.Paths()), setup(tree)
	p.Jobs, err = jobs(ctx, tree)
	return p, err
}

var (
	guide    = regexp.MustCompile(`(?i)^(\.github/|docs/)?(contributing|conventions|style(-?guide)?)\.md$`)
	wildcard = regexp.MustCompile(`[\\*?\[\]{}]|^!`)
	shipping = regexp.MustCompile(`(?i)^scripts?/.*(deploy|release|publish|install|migrat|entrypoint|backfill|backup|prod)`)
)

// ships reports whether a script is named as one that acts on production, or on users' machines.
func ships(file string) bool { return shipping.MatchString(file) }

const prose = "*.{md,rst,adoc}"

func literal(path string) string { return wildcard.ReplaceAllString(path, `\$0`) }

func (all areas) patterns(paths []string) []templates.Proposed {
	var list []templates.Proposed
	add := func(t tiers.Tier, pattern, reason string) {
		list = append(list, templates.Proposed{Tier: t, Pattern: pattern, Reason: reason})
	}
	for _, a := range all.sorted() {
		outer := all.holding(a.dir)
		switch {
		case a.dir == ".":
		case outer.dir != "." && !is(outer.dir, docsFolders) && outer.tier <= a.tier:
			// The strictest pattern wins, so the outer one decides.
		case a.reason == "prose":
			// A docs folder may also hold a site's running code.
			if pattern := literal(a.dir) + "/**/*.{md,mdx,rst,adoc}"; slices.ContainsFunc(paths, tiers.Glob(pattern).Matches) {
				add(a.tier, pattern, a.reason)
			}
		default:
			add(a.tier, literal(a.dir)+"/**", a.reason)
		}
	}
	for _, file := range paths {
		if ships(file) && all.holding(file).tier != tiers.T0 {
			add(tiers.T0, literal(file), "its name suggests that it touches production")
		}
	}
	// With no pattern at all, the built-in map would come back, and it is laxer.
	if len(list) == 0 || slices.ContainsFunc(paths, tiers.Glob(prose).Matches) {
		add(tiers.T3, prose, "prose")
	}
	slices.SortStableFunc(list, func(a, b templates.Proposed) int { return strings.Compare(string(a.Tier), string(b.Tier)) })
	return list
}

// adapter names the workflow whose plans the tree holds, if that is not the default one.
func adapter(paths []string) string {
	for _, known := range [][2]string{{"trip", "docs/1-plans/*.plan.md"}, {"exec-plans", "docs/exec-plans/active"}} {
		if slices.ContainsFunc(paths, tiers.Glob(known[1]).Matches) {
			return known[0]
		}
	}
	return ""
}

// setup lists the commands that install what the lock files name.
func setup(tree *git.Tree) (commands []string) {
	for _, known := range [][2]string{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"}, {"package-lock.json", "npm ci"}, {"yarn.lock", "yarn install --frozen-lockfile"},
		{"go.mod", "go mod download"}, {"Cargo.lock", "cargo fetch --locked"}, {"uv.lock", "uv sync --locked"},
	} {
		if _, ok := tree.Entry(known[0]); ok {
			commands = append(commands, known[1])
		}
	}
	return commands
}
