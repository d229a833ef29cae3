package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/local"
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
		texts[i] = pen().Explanation(local.Explain(standard, path))
	}
	_, err = fmt.Print(strings.Join(texts, "\n"))
	return err
}
