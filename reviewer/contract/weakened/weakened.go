// Package weakened finds the ways in which a change makes its own tests easier to pass.
package weakened

import (
	"context"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Find reports Go test files that a change deletes while their subject stays.
func Find(ctx context.Context, change *git.Change, head func(context.Context) (*git.Tree, error)) ([]tiers.Finding, error) {
	var found []tiers.Finding
	for _, f := range change.Files {
		stem, isTest := strings.CutSuffix(f.Path, "_test.go")
		if !isTest || !f.Deleted() {
			continue
		}
		tree, err := head(ctx)
		if err != nil {
			return nil, err
		}
		if _, stays := tree.Entry(stem + ".go"); stays {
			found = append(found, tiers.Finding{
				Source: "contract", Rule: "weakened-tests/deleted", Path: f.Path, Code: tiers.Digest(f.Old.Blob),
				Dimension: tiers.Reliability, Severity: tiers.Major, Status: tiers.Open,
				Title: "Test file deleted", Detail: "The code that it tested stays.", Fix: "Restore the file.",
			})
		}
	}
	return found, nil
}
