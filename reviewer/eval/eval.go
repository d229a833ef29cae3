// Package eval measures review quality: it runs labelled cases through the
// engine, has a judge match the findings to the labels, and counts. Start
// reading at Run. Labels reach the judge and no other model.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// Evaluation is the engine under test and the means to score it.
type Evaluation struct {
	Engine reviewer.Engine
	Judge  reviewer.Model
	// JudgeBatch is how many cases one call of the judge may cover.
	JudgeBatch int
	// Repositories gives the local folder of each repository that a case names.
	Repositories map[string]string
	// Policy, if set, is used in place of each case's own.
	Policy *tiers.Policy
	// BeforeChallenge also scores the findings as they were before the challenge.
	BeforeChallenge bool
	// Progress may be nil.
	Progress func(done, total int)
}

// UseAnswers puts a folder in the place of every model.
func (e *Evaluation) UseAnswers(dir string) {
	e.Engine.Finder, e.Engine.Challenger, e.Judge = Answers(dir), nil, Answers(filepath.Join(dir, "judge"))
	// The order in which answers arrive shapes later requests, which must repeat exactly.
	e.Engine.Parallel = 1
}

// Run reviews, judges and scores the cases.
func (e *Evaluation) Run(ctx context.Context, cases []Case) (Report, error) {
	// A mistake in the last case must show before the first is paid for.
	for _, c := range cases {
		if c.after == nil {
			repo, _, err := e.open(ctx, c)
			if err != nil {
				return Report{}, fmt.Errorf("case %s: %w", c.ID, err)
			}
			repo.Close()
		}
	}
	results := make([]*Result, len(cases))
	if err := e.reviewAll(ctx, cases, results); err != nil {
		return Report{}, err
	}
	judging, err := e.judge(ctx, results)
	if err != nil {
		return Report{}, err
	}
	report := tally(results, e.BeforeChallenge)
	report.Judge = judging
	_, report.Estimated = e.Engine.Finder.(Answers)
	return report, nil
}

// reviewAll goes on after an error, so that one run names every bad answer.
func (e *Evaluation) reviewAll(ctx context.Context, cases []Case, results []*Result) error {
	const casesAtOnce = 4
	errs := make([]error, len(cases))
	var g errgroup.Group
	g.SetLimit(casesAtOnce)
	for i, c := range cases {
		if e.Progress != nil {
			e.Progress(i, len(cases))
		}
		g.Go(func() (err error) {
			if results[i], err = e.review(ctx, c); err != nil {
				errs[i] = fmt.Errorf("case %s: %w", c.ID, err)
			}
			return ctx.Err()
		})
	}
	return cmp.Or(g.Wait(), errors.Join(errs...))
}

func (e *Evaluation) review(ctx context.Context, c Case) (*Result, error) {
	repo, req, err := e.open(ctx, c)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	req.Policy = e.Policy
	change, err := reviewer.Load(ctx, repo, req)
	if err != nil {
		return nil, err
	}
	if change.Fault != nil {
		return nil, change.Fault
	}

	engine := e.Engine
	t := &tape{engine: &engine, replies: map[string]reply{}}
	engine.Finder, engine.Challenger = taped{e.Engine.Finder, t}, taped{cmp.Or(e.Engine.Challenger, e.Engine.Finder), t}
	decide := func() (tiers.Report, error) {
		assessment, _, err := engine.Assess(ctx, change, reviewer.Terms{}, ledger.Ledger{})
		if err != nil {
			return tiers.Report{}, err
		}
		return tiers.Decide(assessment, nil, tiers.CI{Absent: true}), nil
	}
	posted, err := decide()
	if err != nil {
		return nil, err
	}
	result := &Result{ID: c.ID, Kind: c.Kind, Status: Scored, Tier: posted.Tier, Tokens: t.tokens, labels: c.Labels}
	if len(t.waiting) > 0 {
		result.wait(t.waiting...)
		return result, nil
	}
	for _, stop := range posted.Stops {
		if stop.Reason == tiers.ModelFailed || stop.Reason == tiers.OverBudget {
			result.Status, result.Note = Failed, stop.Detail
			return result, nil
		}
	}
	t.replay = true
	proposed, err := decide()
	if err != nil {
		return nil, err
	}
	result.Verdict, result.Findings = posted.Verdict, fates(proposed.Findings, posted.Findings)
	return result, nil
}

// fates lists what was posted, then what the challenge took away.
func fates(proposed, posted []tiers.Finding) []Finding {
	var all []Finding
	for _, f := range posted {
		all = append(all, Finding{Finding: f})
	}
	for _, f := range proposed {
		if !slices.ContainsFunc(posted, func(p tiers.Finding) bool { return p.ID == f.ID }) {
			all = append(all, Finding{Finding: f, Refuted: true})
		}
	}
	return all
}

func (e *Evaluation) open(ctx context.Context, c Case) (_ *git.Repo, req reviewer.Request, err error) {
	if c.after != nil {
		repo, commits, err := git.Build(ctx, c.before, c.after)
		if err != nil {
			return nil, req, err
		}
		return repo, reviewer.Request{Trusted: commits[0], Base: commits[0], Head: commits[1]}, nil
	}
	dir := ""
	for name, folder := range e.Repositories {
		if strings.EqualFold(name, c.Repository) {
			dir = folder
		}
	}
	if dir == "" {
		return nil, req, fmt.Errorf("clone %s and name the clone with --repo %[1]s=DIR", c.Repository)
	}
	local, err := git.Open(ctx, dir)
	if err != nil {
		return nil, req, err
	}
	if req.Trusted, err = local.Commit(ctx, c.Base); err == nil {
		req.Head, err = local.Commit(ctx, c.Head)
	}
	if err == nil {
		req.Base, err = local.MergeBase(ctx, req.Trusted, req.Head)
	}
	if err != nil {
		local.Close()
		return nil, req, fmt.Errorf("%s: %w", dir, err)
	}
	return local.Repo, req, nil
}
