package main

import (
	"context"
	"errors"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// contractPolicy is the policy that the server would use. The work tree's
// stands in where that one cannot be found, as in a shallow clone, or is broken,
// so that the change which repairs it can be verified.
func (f repoFlags) contractPolicy(ctx context.Context, repo *git.Local, base string) (*tiers.Policy, error) {
	if repo.Root == "" {
		return nil, errors.New("this repository has no work tree")
	}
	if f.Policy != "" {
		return f.policy()
	}
	tip, err := repo.DefaultBranch(ctx)
	if base != "" {
		tip, err = repo.Commit(ctx, base)
	}
	if err == nil {
		policy, err := policyAt(ctx, repo, tip)
		if _, broken := errors.AsType[*tiers.PolicyError](err); !broken {
			return policy, err
		}
	}
	work, err := repo.WorkTree(ctx)
	if err != nil {
		return nil, err
	}
	return policyAt(ctx, repo, work)
}

func policyAt(ctx context.Context, repo *git.Local, rev string) (*tiers.Policy, error) {
	tree, err := repo.Tree(ctx, rev)
	if err != nil {
		return nil, err
	}
	return reviewer.ReadPolicy(ctx, tree)
}
