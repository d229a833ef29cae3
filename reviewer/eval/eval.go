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

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer"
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
	// Audit also has the judge, with the whole repository to read, rule on each finding.
	Audit bool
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
		if c.snapshots == nil {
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
	report.Judge = report.Judge.Plus(judging)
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
