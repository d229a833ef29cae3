// Package contract reads what a change promises, from its feature lists, plans,
// todos and progress notes, and finds where it breaks the rules of those files.
// It runs nothing and decides nothing: tiers.Decide weighs what it finds.
package contract

import (
	"context"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Input is a change and the trees around it.
type Input struct {
	Policy  *tiers.Policy
	Change  *git.Change
	Trusted *git.Tree
	// Head is called only for a named plan that neither Change nor Trusted holds.
	Head func(context.Context) (*git.Tree, error)
	// Body is the pull request's body, read only for its "Plan:" line.
	Body string
}

// Contract is the delivery contract as one change stands to it.
type Contract struct {
	in       Input
	claims   []*Item
	plans    []*boundPlan
	findings []tiers.Finding
	// lists are the changed files that proved to be feature lists.
	lists map[string]bool
	// hasList and hasTodo are what a policy may require.
	hasList, hasTodo bool
	masked           map[*git.Side][]string
}

// Read reads the contract. A change that touches none of its files, names no
// plan and is required to have no feature list costs no read at all.
func Read(ctx context.Context, in Input) (*Contract, error) {
	c := &Contract{in: in, lists: map[string]bool{}, masked: map[*git.Side][]string{}}
	c.compareFeatures()
	if err := c.compareTodos(ctx); err != nil {
		return nil, err
	}
	nameItems(c.claims)
	if err := c.bindPlans(ctx); err != nil {
		return nil, err
	}
	if err := c.findList(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Declared is the strictest tier that a binding plan declares, or empty.
func (c *Contract) Declared() tiers.Tier {
	var declared tiers.Tier
	for _, p := range c.plans {
		declared = tiers.Stricter(declared, p.tier)
	}
	return declared
}

// Claimed lists what the change calls done, with the steps that verify it.
func (c *Contract) Claimed() []*Item {
	return slices.DeleteFunc(slices.Clone(c.claims), func(item *Item) bool { return !item.Done })
}

// Examine holds the change against the contract. The files carry their final tiers.
func (c *Contract) Examine(files []tiers.File) (tiers.Contract, []tiers.Finding) {
	var promised tiers.Contract
	for _, item := range c.claims {
		promised.Claims = append(promised.Claims, item.Claim())
	}
	work := slices.DeleteFunc(slices.Clone(files), func(f tiers.File) bool {
		return c.paperwork(f.Path) && (f.OldPath == "" || c.paperwork(f.OldPath))
	})
	promised.Plans, promised.Outside = c.terms(work), c.outside(work)
	return promised, slices.Concat(c.findings, c.missingParts(work))
}

// paperwork is the contract's own files, which every plan may change.
func (c *Contract) paperwork(path string) bool { return c.lists[path] || c.in.Policy.Private(path) }
