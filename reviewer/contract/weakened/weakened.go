// Package weakened finds the ways in which a change makes its own checks easier to pass: deleted
// and skipped tests, removed assertions, new suppressions and lowered coverage thresholds.
//
// It compares tests and not lines. Each old test is paired with what it became, anywhere in the
// change, so moving, renaming and reformatting leave nothing to report. Where the evidence is
// mixed it stays quiet, since a check that fires on ordinary refactors gets switched off.
package weakened

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// comparison is what is known about a change as a whole. The functions do their work on first
// use, and most changes never need them.
type comparison struct {
	shift                    shift
	looseSkips, suppressions map[*file][]mark
	thresholds               map[*file][]lowering

	added          func() additions
	survivors      func() map[string][]survivor
	newcomers      func() map[*file]*newcomers
	withdrawn      func() map[string][]*file
	retired        func() vocabulary
	retiredHelpers map[*side]vocabulary
	edited         func() survey
	deleted        func() survey
	staying        func() (survey, error)
}

// Find returns at most one finding per file and rule, in the order of the change's files. It calls
// head only to learn whether a folder that lost both tests and code has any code left.
func Find(ctx context.Context, change *git.Change, head func(context.Context) (*git.Tree, error)) ([]tiers.Finding, error) {
	files := readFiles(change)
	pairTests(files)
	c := &comparison{
		shift:          compareAssertions(files),
		looseSkips:     newMarks(files, looseSkips),
		suppressions:   newMarks(files, suppressions),
		thresholds:     loweredThresholds(files),
		added:          sync.OnceValue(func() additions { return addedToTests(files) }),
		survivors:      sync.OnceValue(func() map[string][]survivor { return indexSurvivors(files) }),
		retired:        sync.OnceValue(func() vocabulary { return retiredNames(files) }),
		newcomers:      sync.OnceValue(func() map[*file]*newcomers { return newcomersByFile(files) }),
		withdrawn:      sync.OnceValue(func() map[string][]*file { return withdrawnWords(files) }),
		retiredHelpers: map[*side]vocabulary{},
		edited:         sync.OnceValue(func() survey { return newSurvey(pathsOf(change.Files, isEdited)) }),
		deleted:        sync.OnceValue(func() survey { return newSurvey(pathsOf(change.Files, (*git.File).Deleted)) }),
		staying: sync.OnceValues(func() (survey, error) {
			tree, err := head(ctx)
			if err != nil {
				return survey{}, fmt.Errorf("list the head's files, to see whether deleted tests still have a subject: %w", err)
			}
			return newSurvey(tree.Paths()), nil
		}),
	}
	var found []tiers.Finding
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gone, err := c.deletedTests(f)
		if err != nil {
			return nil, err
		}
		lowered, err := c.loweredCoverage(f)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.Concat(gone, c.skippedTests(f), c.removedAssertions(f), c.newSuppressions(f), lowered)...)
	}
	return found, nil
}
