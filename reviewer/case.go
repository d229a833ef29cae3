package reviewer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/tiers"
)

// Request says which change to load.
type Request struct {
	// Base is the merge base, Head a commit or tree, and Trusted the commit that
	// gives the policy and the rules.
	Base, Head, Trusted string
	// Policy, if set, is used in place of the trusted one.
	Policy *tiers.Policy
	// Inherit, if set, gives the policy of a repository that has none.
	Inherit Inherit
	// Body is the author's description. Only its "Plan:" line is read.
	Body string
}

// Case is a change together with the standard that it is held to.
type Case struct {
	Standard
	Change *git.Change

	head     func(context.Context) (*git.Tree, error)
	inherit  Inherit
	sources  []*ledger.Source
	contract *contract.Contract
	tooLarge bool
	refusal  string
}

// Standard is what the trusted tree demands.
type Standard struct {
	Trusted *git.Tree
	// Policy is the built-in one while Fault is set.
	Policy *tiers.Policy
	Fault  *tiers.PolicyError
	Rules  *rules.Book
}

// Load reads all that a review needs from git, in as few fetches as it can.
func Load(ctx context.Context, repo *git.Repo, req Request) (*Case, error) {
	trusted, err := repo.Tree(ctx, req.Trusted)
	if err != nil {
		return nil, err
	}
	trusted.Want(slices.Concat(tiers.PolicyPaths, tiers.CodeOwnersPaths, rules.Likely(trusted.Paths()))...)

	c := &Case{head: lazyTree(repo, req.Head), inherit: req.Inherit}
	if c.Change, err = repo.Diff(ctx, req.Base, req.Head); errors.Is(err, git.ErrTooLarge) {
		c.Change, c.tooLarge, c.refusal = &git.Change{Base: req.Base, Head: req.Head}, true, err.Error()
	} else if err != nil {
		return nil, err
	}

	var g errgroup.Group
	g.Go(func() error {
		for _, f := range c.Change.Files {
			c.sources = append(c.sources, ledger.NewSource(f))
		}
		return nil
	})
	g.Go(func() (err error) {
		if c.Standard, err = loadStandard(ctx, trusted, req.Policy, req.Inherit); err == nil {
			c.contract, err = contract.Read(ctx, contract.Input{Policy: c.Policy, Change: c.Change, Trusted: trusted, Head: c.head, Body: req.Body})
		}
		return err
	})
	return c, g.Wait()
}

func lazyTree(repo *git.Repo, rev string) func(context.Context) (*git.Tree, error) {
	var mu sync.Mutex
	var tree *git.Tree
	return func(ctx context.Context) (_ *git.Tree, err error) {
		mu.Lock()
		defer mu.Unlock()
		if tree == nil {
			tree, err = repo.Tree(ctx, rev)
		}
		return tree, err
	}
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

// Patches gives each changed file's path and patch digest, which is what
// people's decisions bind to.
func (c *Case) Patches() []tiers.File {
	files := make([]tiers.File, len(c.sources))
	for i, s := range c.sources {
		files[i] = tiers.File{Path: s.Path, Patch: s.Patch}
		if s.Renamed() {
			files[i].OldPath = s.Old.Path
		}
	}
	return files
}
