package reviewer

import (
	"context"
	"errors"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/tiers"
)

// Standard is what the trusted tree demands.
type Standard struct {
	Trusted *git.Tree
	// Policy is the built-in one while Fault is set.
	Policy *tiers.Policy
	Fault  *tiers.PolicyError
	Rules  *rules.Book
}

// LoadStandard reads the policy, unless one is given, and the rule files.
func LoadStandard(ctx context.Context, trusted *git.Tree, policy *tiers.Policy) (Standard, error) {
	return loadStandard(ctx, trusted, policy, nil)
}

func loadStandard(ctx context.Context, trusted *git.Tree, policy *tiers.Policy, inherit Inherit) (s Standard, err error) {
	s.Trusted, s.Policy = trusted, policy
	if policy == nil {
		if s.Policy, s.Fault, err = Applicable(inherit.policyOf(ctx, trusted)); err != nil {
			return s, err
		}
	}
	s.Rules, err = rules.Load(ctx, trusted, s.Policy, s.Policy.Private)
	return s, err
}

// ReadPolicy returns a tree's policy, or the built-in one if it has none. A
// fault in the file is a *tiers.PolicyError.
func ReadPolicy(ctx context.Context, tree *git.Tree) (*tiers.Policy, error) {
	found := slices.DeleteFunc(slices.Clone(tree.Paths()), func(path string) bool { return !tiers.IsPolicy(path) })
	if len(found) == 0 {
		return tiers.DefaultPolicy(), nil
	}
	path := found[0]
	if len(found) > 1 {
		return nil, &tiers.PolicyError{Path: path, Line: 1, Message: "there is a second policy, " + found[1] + "; keep one"}
	}
	if entry, _ := tree.Entry(path); entry.Mode == git.Symlink || entry.Mode == git.Submodule {
		// Its target would not be guarded.
		return nil, &tiers.PolicyError{Path: path, Line: 1, Message: "the policy must be a file, not a link"}
	}
	texts, err := tree.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	return ParsePolicy(path, texts[path])
}

// ParsePolicy parses a policy file's content.
func ParsePolicy(path string, text git.Text) (*tiers.Policy, error) {
	if text.Binary || text.TooLarge {
		return nil, &tiers.PolicyError{Path: path, Line: 1, Message: "the policy is binary or far too large"}
	}
	return tiers.ParsePolicy(path, text.Lines)
}

// Placement is where the standard puts a path.
type Placement struct {
	Tier   tiers.Tier
	Reason string
	// Guarded paths are always T0 and need an owner.
	Guarded bool
	// Excluded is the reason for which the model is not shown the path, if any.
	Excluded string
	// Private paths are the author's own notes.
	Private bool
}

// Place classifies one path.
func (s Standard) Place(path string, binary bool) Placement {
	guard := s.Policy.Guard(path)
	if guard == "" && s.Rules.Guards(path) {
		guard = "a rule file"
	}
	if guard != "" {
		return Placement{Tier: tiers.T0, Reason: "guarded: " + guard, Guarded: true, Private: s.Policy.Private(path)}
	}
	p := Placement{Excluded: s.Policy.Exclusion(path, binary), Private: s.Policy.Private(path)}
	p.Tier, p.Reason = s.Policy.TierOf(path)
	return p
}

// TierOf is the policy's TierOf, but with guarded paths at T0.
func (s Standard) TierOf(path string) (tiers.Tier, string) {
	p := s.Place(path, false)
	return p.Tier, p.Reason
}

func hasPolicy(tree *git.Tree) bool { return slices.ContainsFunc(tree.Paths(), tiers.IsPolicy) }

// HasOwnPolicy reports whether the trusted tree holds a policy, valid or not.
func (s Standard) HasOwnPolicy() bool { return hasPolicy(s.Trusted) }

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
