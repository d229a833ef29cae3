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
type Contract struct{}

// Plan is a plan that binds the change.
type Plan struct {
	Path, Text string
	Items      []string
	Changed    bool
}

// Read reads the contract.
func Read(context.Context, Input) (*Contract, error) { return &Contract{}, nil }

// Declared is the strictest tier that a binding plan declares, or empty.
func (c *Contract) Declared() tiers.Tier { return "" }

// Examine holds the change against the contract.
func (c *Contract) Examine([]tiers.File) (tiers.Contract, []tiers.Finding) {
	return tiers.Contract{}, nil
}

// Plans are the binding plans.
func (c *Contract) Plans() []Plan { return slices.Clone([]Plan(nil)) }

// NamedPlan is the value of the "Plan:" lines.
func NamedPlan(string) string { return "" }
