package checks

import (
	"context"
	"errors"
	"slices"

	"github.com/tiergate/tiergate/reviewer/checks/imports"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

type ruleFiles struct{ tree *git.Tree }

func layoutOf(context.Context, func() (*git.Tree, error), *git.Change) func() (*imports.Layout, error) {
	return nil
}
func (c *check) deniedImports(*file) ([]*violation, error) { return nil, errors.ErrUnsupported }
func (in Input) unaccompanied(*check, func() (*git.Tree, error)) ([]tiers.Finding, error) {
	return nil, errors.ErrUnsupported
}
func (s *suite) astGrep(_ context.Context, _ []*file, c [][]*check) ([]*violation, error) {
	if len(slices.Concat(c...)) > 0 {
		return nil, errors.ErrUnsupported
	}
	return nil, nil
}

// External is a result of the team's own linter.
type External struct {
	Tool, Rule, Path string
	Line, EndLine    int
	Severity         tiers.Severity
	Dimension        tiers.Dimension
	Message          string
}

// Problem is a fault in a policy's checks.
type Problem struct {
	Line    int
	Message string
}

// ReadSARIF reads a linter's results.
func ReadSARIF([]byte, string) ([]External, error) { return nil, errors.ErrUnsupported }

// Adopt keeps the results that are about a change.
func Adopt(*git.Change, []External) []tiers.Finding { return nil }

// Validate tries a policy's checks.
func Validate(context.Context, *tiers.Policy, *git.Tree) (faults, warnings []Problem, err error) {
	return nil, nil, nil
}
