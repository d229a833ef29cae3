package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tiergate/tiergate/reviewer/eval"
	"github.com/tiergate/tiergate/tiers"
)

type evalCmd struct {
	Sources         []string          `arg:"" name:"cases" help:"A JSON list of cases, a txtar case, or a folder of txtar cases."`
	Repo            map[string]string `mapsep:"none" placeholder:"NAME=DIR" help:"The local clone of a repository that cases name. May be repeated."`
	Case            []string          `placeholder:"ID" help:"Run only these cases; * matches any text."`
	Kind            []eval.Kind       `placeholder:"KIND" help:"Run only cases of these kinds: breach, clean, injection, fixed or unfixed."`
	Policy          string            `placeholder:"FILE" help:"Use this policy, not each case's own."`
	Answers         string            `placeholder:"DIR" help:"Call no model: write each request to DIR, and read its answer from there on the next run."`
	BeforeChallenge bool              `help:"Also score the findings as they were before the challenge. Costs no further call."`
	Audit           bool              `help:"Also have the judge rule on whether each finding is real. It may read any file that the policy does not exclude."`
	JudgeModel      string            `env:"TIERGATE_JUDGE_MODEL" placeholder:"NAME" help:"The model, on the same server, that matches findings to labels. Default: the one that reviews."`
	JudgeBatch      int               `default:"12" help:"The most cases in one request to the judge."`
	Format          string            `enum:"text,json" default:"text" help:"One of ${enum}."`
	Verbose         bool              `help:"List each miss, false finding and refuted finding."`

	modelSettings `embed:"" group:"Model"`
}

func (evalCmd) Help() string {
	return `Exits 0 if every case was scored, and 3 if any waits for an answer or its model failed. Bad usage or an invalid answer exits 2.

Examples:

	tiergate eval cases/ --verbose
	tiergate eval cases.json --repo acme/shop=../shop --answers answers/`
}

func (c evalCmd) Run(ctx context.Context) error {
	cases, err := eval.Read(c.Sources...)
	if err != nil {
		return err
	}
	if cases, err = eval.Select(cases, c.Case, c.Kind); err != nil {
		return err
	}
	evaluation, err := c.evaluation()
	if err != nil {
		return err
	}
	// A partial clone would otherwise fetch what it lacks.
	if err := os.Setenv("GIT_NO_LAZY_FETCH", "1"); err != nil {
		return err
	}
	show, erase := progress("Cases")
	evaluation.Progress = show
	report, err := evaluation.Run(ctx, cases)
	if erase(); err != nil {
		return err
	}
	if c.Format == "json" {
		err = printJSON(report)
	} else {
		_, err = fmt.Print(report.Text(c.Verbose))
	}
	if err != nil || report.Complete() {
		return err
	}
	return exitCodes[tiers.Incomplete]
}

func (c evalCmd) evaluation() (*eval.Evaluation, error) {
	switch {
	case c.JudgeBatch < 1:
		return nil, errors.New("--judge-batch must be at least 1")
	case c.Answers != "":
		c.Model = ""
	case c.Model == "":
		return nil, errors.New("set TIERGATE_MODEL, or answer offline with --answers DIR")
	}
	engine, err := c.engine()
	if err != nil {
		return nil, err
	}
	e := &eval.Evaluation{Engine: *engine, JudgeBatch: c.JudgeBatch, Repositories: c.Repo, BeforeChallenge: c.BeforeChallenge, Audit: c.Audit}
	if e.Policy, err = (repoFlags{Policy: c.Policy}).policy(); err != nil {
		return nil, err
	}
	if c.Answers != "" {
		e.UseAnswers(c.Answers)
		return e, nil
	}
	c.Model = cmp.Or(c.JudgeModel, c.Model)
	judging, err := c.engine()
	if err != nil {
		return nil, err
	}
	e.Judge = judging.Finder
	return e, nil
}
