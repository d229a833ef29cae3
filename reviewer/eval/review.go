package eval

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// review runs one case through the engine, head by head, and then the audit.
func (e *Evaluation) review(ctx context.Context, c Case) (*Result, error) {
	repo, steps, err := e.open(ctx, c)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	engine := e.Engine
	t := &tape{engine: &engine, replies: map[string]reply{}}
	engine.Finder, engine.Challenger = taped{e.Engine.Finder, t}, taped{cmp.Or(e.Engine.Challenger, e.Engine.Finder), t}

	result := &Result{ID: c.ID, Kind: c.Kind, Status: Scored, labels: c.Labels}
	var change *reviewer.Case
	var posted tiers.Report
	var before, after progress
	for i, step := range steps {
		if i > 0 && posted.Verdict != tiers.Blocked {
			result.fail("Nothing blocked before the push, so there was no fix to judge.")
			return result, nil
		}
		if change, err = reviewer.Load(ctx, repo, step); err != nil {
			return nil, err
		}
		if change.Fault != nil {
			return nil, change.Fault
		}
		before = after
		if posted, after, err = before.advance(ctx, &engine, change); err != nil {
			return nil, err
		}
		if result.note(posted, t); result.Status != Scored {
			return result, nil
		}
	}
	t.replay = true
	proposed, _, err := before.advance(ctx, &engine, change)
	if err != nil {
		return nil, err
	}
	result.Verdict, result.Findings = posted.Verdict, fates(proposed.Findings, posted.Findings)
	if e.Audit && len(result.Findings) > 0 {
		err = e.audit(ctx, repo, change, result)
	}
	return result, err
}

// note records what a review cost, and whether it waits or failed.
func (r *Result) note(report tiers.Report, t *tape) {
	r.Tier, r.Tokens = report.Tier, t.tokens
	if len(t.waiting) > 0 {
		r.wait(t.waiting...)
		return
	}
	for _, stop := range report.Stops {
		if stop.Reason == tiers.ModelFailed || stop.Reason == tiers.OverBudget {
			r.fail(stop.Detail)
		}
	}
}

// progress is what the engine remembers of a case between its heads.
type progress struct {
	ledger ledger.Ledger
	cached map[string][]byte
}

// advance leaves p as it is, so that the same step can be taken twice.
func (p progress) advance(ctx context.Context, engine *reviewer.Engine, change *reviewer.Case) (tiers.Report, progress, error) {
	cache := &memory{values: map[string][]byte{}}
	maps.Copy(cache.values, p.cached)
	assessment, next, err := engine.Assess(ctx, change, reviewer.Terms{Cache: cache}, p.ledger)
	if err != nil {
		return tiers.Report{}, p, err
	}
	return tiers.Decide(assessment, nil, tiers.CI{Absent: true}), progress{next, cache.values}, nil
}

// memory is a reviewer.Cache that lasts for one review.
type memory struct {
	mu     sync.Mutex
	values map[string][]byte
}

func (m *memory) Get(_ context.Context, keys []string) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found := map[string][]byte{}
	for _, key := range keys {
		if value, ok := m.values[key]; ok {
			found[key] = value
		}
	}
	return found, nil
}

func (m *memory) Put(_ context.Context, values map[string][]byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.values, values)
	return nil
}

// fates marks what the challenge took away. The order does not depend on that,
// so a judge cannot tell, and its answer holds for any challenger.
func fates(proposed, posted []tiers.Finding) (all []Finding) {
	for _, f := range proposed {
		if f.Status != tiers.Fixed {
			all = append(all, Finding{Finding: f, Refuted: !slices.ContainsFunc(posted, func(p tiers.Finding) bool { return p.ID == f.ID })})
		}
	}
	return all
}
