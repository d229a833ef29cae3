// Package backtest holds past changes to today's policy and rules, with the
// engine that would have gated them.
package backtest

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// Trial is a standard to try, and the means.
type Trial struct {
	Repo     *git.Repo
	Standard reviewer.Standard
	// Engine is asked only if it has a Finder.
	Engine   *reviewer.Engine
	Cache    reviewer.Cache
	Progress func(done, total int)
}

// Run replays the changes, and keeps their order.
func (t Trial) Run(ctx context.Context, history []git.Merged) (tiers.Backtest, error) {
	changes := make([]tiers.Replay, len(history))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(min(runtime.GOMAXPROCS(0)+1, 8))
	if t.Engine.Finder != nil {
		g.SetLimit(1) // one review already makes as many calls at once as the operator allows
	}
	var mu sync.Mutex
	done := 0
	for i, merged := range history {
		g.Go(func() (err error) {
			if changes[i], err = t.replay(ctx, merged); err != nil {
				return fmt.Errorf("replay %.10s: %w", merged.Commit, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			t.Progress(done, len(history))
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return tiers.Backtest{}, err
	}
	return tiers.SumUp(t.Standard.Policy, changes, t.Engine.Finder != nil), nil
}

func (t Trial) replay(ctx context.Context, merged git.Merged) (r tiers.Replay, err error) {
	policy := t.Standard.Policy
	// Plans and feature lists are read as they stood then; the rules are today's.
	c, err := reviewer.Load(ctx, t.Repo, reviewer.Request{Base: merged.Parent, Head: merged.Commit, Trusted: merged.Parent, Policy: policy})
	if err != nil {
		return r, err
	}
	c.Standard = t.Standard
	terms := reviewer.Terms{
		ChecksOnly: t.Engine.Finder == nil, Cache: t.Cache, Solo: policy.SaysSolo(), TrustedBot: policy.Trusts(merged.Author),
	}
	assessment, _, err := t.Engine.Assess(ctx, c, terms, ledger.Ledger{})
	if err != nil {
		return r, err
	}
	report := tiers.Decide(assessment, nil, tiers.CI{Absent: true})
	r = tiers.Replay{
		Commit: merged.Commit, Title: secrets.MaskText(merged.Title), When: merged.When, Tier: report.Tier, Verdict: report.Verdict,
		Files: map[tiers.Tier]int{}, Findings: report.Findings, Usage: report.Usage,
		// Past CI cannot be read from git, so waiting for it says nothing of the policy.
		Stops: slices.DeleteFunc(report.Stops, func(s tiers.Stop) bool { return s.Reason == tiers.EvidencePending }),
	}
	if r.Verdict == tiers.Pending {
		r.Verdict = tiers.Passed
	}
	for _, f := range report.Files {
		r.Files[f.Tier]++
	}
	if r.Tokens, err = t.Engine.Estimate(ctx, c, terms); err != nil || r.Files[tiers.T0] == len(report.Files) {
		r.TokensAtT0 = r.Tokens
		return r, err
	}
	terms.Declared = tiers.T0
	r.TokensAtT0, err = t.Engine.Estimate(ctx, c, terms)
	return r, err
}
