package main

import (
	"context"
	"fmt"

	"github.com/tiergate/tiergate/reviewer/contract/verify"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

type statusCmd struct {
	Base       string `placeholder:"REF" help:"The --base that this branch is reviewed with, if any."`
	Format     format `enum:"text,json" default:"text" help:"One of ${enum}."`
	repoFlags  `embed:""`
	cacheFlags `embed:""`
}

func (statusCmd) Help() string {
	return "Reads the plans, todos, progress notes and feature lists, and what the last `tiergate review` with a model left open. Runs nothing."
}

func (c statusCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	policy, err := c.contractPolicy(ctx, repo, c.Base)
	if err != nil {
		return err
	}
	tree, err := treeAt(ctx, repo, "")
	if err != nil {
		return err
	}
	handover, err := verify.HandOver(ctx, policy, tree)
	if err != nil {
		return err
	}
	folder, err := c.folder(repo)
	if err != nil {
		return err
	}
	reviewed, err := folder.Ledger(ctx, changeFlags{Base: c.Base}.line(ctx, repo))
	if err != nil {
		return err
	}
	handover.Recall(reviewed, tree.Rev)
	if c.Format == asJSON {
		return printJSON(struct {
			Version int `json:"version"`
			verify.Handover
		}{tiers.ReportVersion, handover})
	}
	_, err = fmt.Print(handover.Text(pen()))
	return err
}
