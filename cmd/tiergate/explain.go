package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type explainCmd struct {
	Paths     []string `arg:"" name:"path" help:"Files, which need not exist yet."`
	Base      string   `placeholder:"REF" help:"Take the policy and rules from this commit, not the work tree."`
	repoFlags `embed:""`
}

func (explainCmd) Help() string {
	return "Example:\n\n\ttiergate explain apps/web/checkout.ts scripts/seed.py"
}

func (c explainCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	standard, err := c.standard(ctx, repo, c.Base)
	if err != nil {
		return err
	}
	texts := make([]string, len(c.Paths))
	for i, given := range c.Paths {
		path, err := repo.Relative(given)
		if err != nil {
			return err
		}
		if _, isFile := standard.Trusted.Entry(path); !isFile && isFolder(standard.Trusted, path) {
			path = filepath.ToSlash(filepath.Join(path, "*"))
		}
		texts[i] = pen().Explanation(explain(standard, path))
	}
	_, err = fmt.Print(strings.Join(texts, "\n"))
	return err
}

func isFolder(tree *git.Tree, path string) bool {
	for _, file := range tree.Paths() {
		if path == "." || strings.HasPrefix(file, path+"/") {
			return true
		}
	}
	return false
}

func explain(s reviewer.Standard, path string) templates.Explanation {
	at := s.Place(path, tiers.IsAsset(path))
	e := templates.Explanation{Path: path, Policy: s.Policy, Tier: at.Tier, Reason: at.Reason, Guarded: at.Guarded, Unseen: at.Excluded}
	if at.Private {
		e.Unseen = "the author's notes"
	}
	if asked := s.Policy.Asked(at.Tier); e.Unseen == "" && len(asked) > 0 {
		for _, doc := range s.Rules.For([]string{path}, at.Tier, asked) {
			e.Rules = append(e.Rules, templates.Applied{Name: doc.Path, Why: fmt.Sprintf("%s, about %d tokens", doc.Scope, doc.Tokens)})
		}
	}
	e.Checks = []templates.Applied{{Name: "secrets", Why: "built in"}}
	for _, check := range checks.Applying(s.Policy, path, at.Tier) {
		weight := "advises"
		if s.Policy.Level(at.Tier, check.Dimension).Blocks(check.Severity) {
			weight = "blocks"
		}
		e.Checks = append(e.Checks, templates.Applied{Name: check.ID, Why: fmt.Sprintf("%s, %s %s, %s", check.Kind(), check.Severity, check.Dimension, weight)})
	}
	for _, evidence := range s.Policy.Required([]tiers.File{{Path: path, Tier: at.Tier}}) {
		e.Evidence = append(e.Evidence, templates.Applied{Name: evidence.Check, Why: "from " + evidence.App})
	}
	return e
}
