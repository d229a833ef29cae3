package checks

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/checks/imports"
	"github.com/tiergate/tiergate/reviewer/checks/pattern"
	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// check is a policy's check, ready to run.
type check struct {
	tiers.Check
	policy  *tiers.Policy
	pattern *pattern.Pattern
}

// covers takes the old name of a file that was just renamed, since that name's tier still counts.
func (c *check) covers(path string, tier tiers.Tier, oldPath string) bool {
	if kind := c.Kind(); (kind == tiers.ImportsCheck || kind == tiers.LayersCheck) && !imports.Reads(path) {
		return false
	}
	if len(c.Tiers) == 0 {
		return c.Covers(path, tier)
	}
	return slices.ContainsFunc(c.policy.HeldTo(tier, path, oldPath), func(t tiers.Tier) bool { return c.Covers(path, t) })
}

// suite is all the checks of one policy.
type suite struct {
	checks  []*check
	trusted *git.Tree
	stops   stops
}

func newSuite(policy *tiers.Policy, trusted *git.Tree) *suite {
	s := &suite{trusted: trusted}
	s.checks = []*check{{Check: tiers.Check{ID: tiers.SecretsCheck, Dimension: tiers.Security}}}
	for _, declared := range policy.Checks {
		c := &check{Check: declared, policy: policy}
		if c.Forbid != nil {
			c.pattern = pattern.New(c.Forbid.Regexp, regionsOf(c.In))
		}
		s.checks = append(s.checks, c)
	}
	return s
}

// scan returns the violations in some files, each check's in the order of files and lines.
func (s *suite) scan(ctx context.Context, checks []*check, files []*file) ([]*violation, error) {
	found := make([][]*violation, len(files))
	structural := make([][]*check, len(files))
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		g.Go(func() error {
			defer f.release()
			for _, c := range checks {
				if c.Kind() == tiers.CompanionCheck || !c.covers(f.path, f.tier, f.oldPath()) || !s.canRead(c, f) {
					continue
				}
				if c.Kind() == tiers.AstGrepCheck {
					structural[i] = append(structural[i], c)
					continue
				}
				violations, err := s.apply(c, f)
				if err != nil {
					return err
				}
				found[i] = append(found[i], violations...)
			}
			return running.Err()
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	matched, err := s.astGrep(ctx, files, structural)
	return slices.Concat(append(found, matched)...), err
}

func (s *suite) apply(c *check, f *file) ([]*violation, error) {
	switch c.Kind() {
	case tiers.ForbidCheck:
		violations, err := c.forbidden(f)
		if err != nil {
			s.stops.add(tooCostly, c, f)
		}
		return violations, nil
	case tiers.ImportsCheck, tiers.LayersCheck:
		return c.deniedImports(f)
	}
	return c.leaks(f), nil
}

func (s *suite) canRead(c *check, f *file) bool {
	switch {
	case f.Binary && source.IsProgram(f.path):
		// An interpreter may well run it, stray bytes and all.
		s.stops.add(notText, c, f)
	case f.TooLarge && !f.Binary:
		s.stops.add(tooLarge, c, f)
	case c.overflowsAstGrep(f):
		s.stops.add(tooLong, c, f)
	default:
		return len(f.Lines) > 0 || c.ID == tiers.SecretsCheck && len(f.Legible) > 0
	}
	return false
}
