package checks

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// batchBytes is how much of a tree a sweep hands to the checks at once.
const batchBytes = 4 << 20

// Swept is all the debt in a tree.
type Swept struct {
	Findings []tiers.Finding
	Stops    []tiers.Stop
	// Files and Bytes count the text that was read.
	Files, Bytes int
}

// TierOf gives a path's tier, and why. The policy alone cannot, since rule files are T0.
type TierOf func(path string) (tiers.Tier, string)

// Sweep reports every violation in some paths of a tree, or in all if paths is
// nil. A require_changed check is about a change, so it finds nothing here.
func Sweep(ctx context.Context, policy *tiers.Policy, tierOf TierOf, tree, trusted *git.Tree, paths []string) (Swept, error) {
	if paths == nil {
		paths = tree.Paths()
	}
	s := newSuite(policy, trusted)
	layout := layoutOf(ctx, func() (*git.Tree, error) { return tree, nil }, nil)

	var swept Swept
	var reported []*[]tiers.Finding
	var batch []*file
	held := 0
	// Two batches run at once, so that one's last large file does not leave cores idle.
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(2)
	flush := func() {
		files, list := batch, new([]tiers.Finding)
		batch, held, reported = nil, 0, append(reported, list)
		g.Go(func() error {
			violations, err := s.scan(running, s.checks, files)
			*list = findings(violations, files)
			return err
		})
	}
	readErr := tree.Each(running, paths, func(path string, text git.Text) error {
		tier, _ := tierOf(path)
		batch = append(batch, &file{path: path, tier: tier, Text: text, layout: layout})
		if !text.Binary && !text.TooLarge {
			swept.Files, swept.Bytes, held = swept.Files+1, swept.Bytes+text.Bytes, held+text.Bytes
		}
		if held >= batchBytes {
			flush()
		}
		return nil
	})
	flush()
	if err := g.Wait(); err != nil {
		return Swept{}, err
	}
	if readErr != nil {
		return Swept{}, readErr
	}
	for _, list := range reported {
		swept.Findings = append(swept.Findings, *list...)
	}
	sortFindings(swept.Findings)
	swept.Stops = s.stops.list()
	return swept, nil
}
