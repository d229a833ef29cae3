package reviewer

import (
	"cmp"
	"context"
	"errors"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Inherit returns the policy for a tree that has none, or nil for the built-in
// one. It is called only if it matters, so its failure harms no other review.
type Inherit func() (*tiers.Policy, error)

func (inherit Inherit) policyOf(ctx context.Context, tree *git.Tree) (*tiers.Policy, error) {
	if inherit == nil || hasPolicy(tree) {
		return ReadPolicy(ctx, tree)
	}
	return inherit()
}

// PolicyAfter is the policy that will apply once head is merged. A change that
// deletes the policy is answerable for the one that takes its place.
func (c *Case) PolicyAfter(ctx context.Context, head *git.Tree) (*tiers.Policy, error) {
	policy, err := c.inherit.policyOf(ctx, head)
	if fault, broken := errors.AsType[*tiers.PolicyError](err); broken && !hasPolicy(head) {
		return nil, &tiers.PolicyError{Path: cmp.Or(c.Policy.Path, tiers.PolicyPaths[0]), Line: 1, Message: "without this file the default applies, and that is broken: " + fault.Error()}
	} else if err != nil {
		return nil, err
	}
	return cmp.Or(policy, tiers.DefaultPolicy()), nil
}
