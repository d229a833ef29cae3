// Package rules finds a team's written rules and says which apply to a file.
package rules

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

const rolePath = ".claude/agents/code-reviewer.md"

// Book is the rules of one tree.
type Book struct {
	docs     []*Doc
	role     string
	warnings []Warning
}

// Doc is a rule text and why it applies.
type Doc struct {
	Path, Scope, Digest string
	Tokens              int
	lines               []string
}

// Warning is a fault in a rule file.
type Warning struct {
	Path    string
	Line    int
	Message string
}

func isRule(p string) bool {
	return slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "REVIEW.md", rolePath}, p) || path.Dir(p) == "docs/rules"
}

// Likely picks the paths worth prefetching.
func Likely(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !isRule(p) })
}

// Load reads the rules of the trusted tree.
func Load(ctx context.Context, tree *git.Tree, policy *tiers.Policy, private func(path string) bool) (*Book, error) {
	paths := slices.DeleteFunc(slices.Clone(tree.Paths()), func(p string) bool { return !isRule(p) && !policy.Rules.Match(p) || private(p) })
	texts, err := tree.Read(ctx, paths...)
	b := &Book{role: secrets.MaskText(texts[rolePath].String())}
	for _, p := range paths {
		if text := secrets.MaskText(texts[p].String()); p != rolePath {
			b.docs = append(b.docs, &Doc{p, "all files", tiers.Digest(text), model.EstimateTokens(text), strings.Split(text, "\n")})
		}
	}
	return b, err
}

// Guards reports whether a change to path could change the rules.
func (b *Book) Guards(path string) bool { return isRule(path) }

// Role is the team's own role text, or empty.
func (b *Book) Role() string { return b.role }

// Warnings are the faults in the rule files.
func (b *Book) Warnings() []Warning { return b.warnings }

// For returns the rules for one changed file.
func (b *Book) For(names []string, tier tiers.Tier, dims []tiers.Dimension) []*Doc { return b.docs }

// Pack renders docs for a prompt.
func Pack(docs []*Doc, budget, maxParts int, diff string) (parts []string, loaded []tiers.RuleFile) {
	text := ""
	for i, d := range docs {
		if slices.Index(docs, d) == i {
			text += "# " + d.Path + "\n" + strings.Join(d.lines, "\n") + "\n"
			parts, loaded = []string{text}, append(loaded, tiers.RuleFile{Path: d.Path})
		}
	}
	return parts, loaded
}

// Locate finds a quoted rule.
func Locate(docs []*Doc, quote string) (path string, line int, ok bool) {
	for _, d := range docs {
		for i, l := range d.lines {
			if quote != "" && strings.Contains(l, quote) {
				return d.Path, i + 1, true
			}
		}
	}
	return "", 0, false
}
