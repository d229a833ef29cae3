package reviewer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Inherit returns the policy for a tree that has none, or nil for the built-in
// one. It is called only if it matters, so its failure harms no other review.
type Inherit func() (*tiers.Policy, error)

func hasPolicy(tree *git.Tree) bool { return slices.ContainsFunc(tree.Paths(), tiers.IsPolicy) }

// HasOwnPolicy reports whether the trusted tree holds a policy, valid or not.
func (s Standard) HasOwnPolicy() bool { return hasPolicy(s.Trusted) }

func (inherit Inherit) policyOf(ctx context.Context, tree *git.Tree) (*tiers.Policy, error) {
	if inherit == nil || hasPolicy(tree) {
		return ReadPolicy(ctx, tree)
	}
	return inherit()
}

// Applicable turns the outcome of reading a policy into the one to work with. For
// none, or a broken one, that is the built-in one; each fault has its own digest.
func Applicable(policy *tiers.Policy, err error) (*tiers.Policy, *tiers.PolicyError, error) {
	if fault, broken := errors.AsType[*tiers.PolicyError](err); broken {
		policy = tiers.DefaultPolicy()
		policy.Digest = tiers.Digest(fault.Error())
		return policy, fault, nil
	}
	if policy == nil && err == nil {
		policy = tiers.DefaultPolicy()
	}
	return policy, nil, err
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
