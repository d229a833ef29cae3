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

// RepairsPolicy reports whether the change touches the policy and nothing else.
func (c *Case) RepairsPolicy() bool {
	return len(c.sources) > 0 && !slices.ContainsFunc(c.sources, func(s *ledger.Source) bool {
		return slices.ContainsFunc(s.Names(), func(path string) bool { return !tiers.IsPolicy(path) })
	})
}
