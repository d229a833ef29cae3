package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// repoFlags name a local repository and, if not its own, the policy to use.
type repoFlags struct {
	Repo   string `default:"." placeholder:"DIR" help:"The repository."`
	Policy string `placeholder:"FILE" help:"Use this policy, not the repository's."`
}

// policy is nil unless a file was named.
func (f repoFlags) policy() (*tiers.Policy, error) {
	if f.Policy == "" {
		return nil, nil
	}
	data, err := os.ReadFile(f.Policy)
	if err != nil {
		return nil, fmt.Errorf("read the policy: %w", err)
	}
	return reviewer.ParsePolicy(f.Policy, git.Decode(data))
}

// standard reads the policy and rules of a revision or, given none, of the work
// tree. A broken policy is an error.
func (f repoFlags) standard(ctx context.Context, repo *git.Local, rev string) (s reviewer.Standard, err error) {
	policy, err := f.policy()
	if err != nil {
		return s, err
	}
	tree, err := treeAt(ctx, repo, rev)
	if err != nil {
		return s, err
	}
	if s, err = reviewer.LoadStandard(ctx, tree, policy); err == nil && s.Fault != nil {
		err = s.Fault
	}
	return s, err
}

// contractPolicy is the policy that the server would use. The work tree's stands
// in where there is no default branch, as in a shallow clone, or its policy is
// broken, so that the change which repairs it can be verified.
func (f repoFlags) contractPolicy(ctx context.Context, repo *git.Local, base string) (*tiers.Policy, error) {
	if repo.Root == "" {
		return nil, errors.New("this repository has no work tree")
	}
	if f.Policy != "" {
		return f.policy()
	}
	switch tip, err := baseCommit(ctx, repo, base); {
	case err == nil:
		policy, err := policyAt(ctx, repo, tip)
		if _, broken := errors.AsType[*tiers.PolicyError](err); !broken {
			return policy, err
		}
	case base != "":
		return nil, err
	}
	return policyAt(ctx, repo, "")
}

func policyAt(ctx context.Context, repo *git.Local, rev string) (*tiers.Policy, error) {
	tree, err := treeAt(ctx, repo, rev)
	if err != nil {
		return nil, err
	}
	return reviewer.ReadPolicy(ctx, tree)
}

// baseCommit resolves a --base, which if left out is the default branch.
func baseCommit(ctx context.Context, repo *git.Local, base string) (string, error) {
	if base == "" {
		return repo.DefaultBranch(ctx)
	}
	return repo.Commit(ctx, base)
}

// treeAt is the files of a revision or, given none, of the work tree. A bare repository's HEAD stands in for that.
func treeAt(ctx context.Context, repo *git.Local, rev string) (_ *git.Tree, err error) {
	if rev == "" && repo.Root != "" {
		rev, err = repo.WorkTree(ctx)
	} else {
		rev, err = repo.Commit(ctx, cmp.Or(rev, "HEAD"))
	}
	if err != nil {
		return nil, err
	}
	return repo.Tree(ctx, rev)
}
