package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/sweep"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type sweepCmd struct {
	Head       string   `placeholder:"REF" xor:"tree" help:"Sweep this commit, under its policy. Default: the work tree."`
	Since      string   `placeholder:"REF|DAY" help:"Show the trend from this commit, or from a day such as 2026-01-31."`
	Check      []string `placeholder:"ID" help:"Only these checks."`
	Format     format   `enum:"text,json,sarif,html" default:"text" help:"One of ${enum}."`
	All        bool     `help:"List every violation in the text, not the first few of each check."`
	Fix        bool     `xor:"tree" help:"Fix what can be fixed in the work tree, and report what is left."`
	ModelCalls int      `default:"20" placeholder:"N" help:"The most model calls that --fix makes, 20 by default. With 0 or no model, only mechanical fixes."`

	repoFlags     `embed:""`
	modelSettings `embed:"" group:"Model"`
}

func (sweepCmd) Help() string {
	return `Debt blocks nothing, so this exits 0 whatever it finds, and 3 if something could not be checked.

Examples:

	tiergate sweep --since v1.0 --format html > debt.html
	tiergate sweep --policy draft.yml --all
	tiergate sweep --fix --check no-print`
}

func (c sweepCmd) Validate() error {
	if c.ModelCalls < 0 {
		return errors.New("--model-calls cannot be negative")
	}
	return nil
}

func (c sweepCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	debt, err := c.sweep(ctx, repo)
	if err != nil {
		return err
	}
	switch c.Format {
	case asJSON:
		err = printJSON(debt)
	case asHTML:
		err = templates.DebtPage(filepath.Base(cmp.Or(repo.Root, repo.GitDir)), debt).Write(os.Stdout)
	case asSARIF:
		findings := make([]tiers.Finding, len(debt.Violations))
		for i, v := range debt.Violations {
			findings[i] = v.Finding
		}
		err = templates.SARIF(os.Stdout, findings, debt.Stops)
	default:
		_, err = fmt.Print(pen().Debt(debt, c.All))
	}
	if err != nil || len(debt.Stops) == 0 {
		return err
	}
	return exitIncomplete
}

func (c sweepCmd) sweep(ctx context.Context, repo *git.Local) (debt tiers.Debt, err error) {
	if c.Fix && repo.Root == "" {
		return debt, errors.New("--fix needs a work tree, and this repository has none")
	}
	s := sweep.Sweeper{Repo: repo.Repo, Only: c.Check}
	if s.Standard, err = c.standard(ctx, repo, c.Head); err != nil {
		return debt, err
	}
	known := sweep.Checks(s.Policy)
	for _, name := range c.Check {
		if !slices.Contains(known, name) {
			return debt, fmt.Errorf("--check %q is not a check that a sweep runs; those are %s", name, strings.Join(known, ", "))
		}
	}
	earlier, err := c.earlier(ctx, repo)
	if err != nil {
		return debt, err
	}
	var fixes *tiers.Fixes
	tree := s.Trusted
	if c.Fix {
		if fixes, tree, err = c.fix(ctx, repo, s); err != nil {
			return debt, err
		}
	}
	debt, err = s.Measure(ctx, tree, earlier)
	if debt.Fixes = fixes; c.Head != "" || repo.Root == "" {
		debt.Commit = tree.Rev
	}
	if len(known) == 1 {
		debt.Notes = append(debt.Notes, "The policy has no check that a sweep runs, so only secrets were looked for.")
	}
	return debt, err
}

// earlier picks the trend's commits. Only a chart needs more than the first.
func (c sweepCmd) earlier(ctx context.Context, repo *git.Local) ([]git.Moment, error) {
	const chartPoints = 5
	if c.Since == "" {
		return nil, nil
	}
	head, err := repo.Commit(ctx, cmp.Or(c.Head, "HEAD"))
	if err != nil {
		return nil, err
	}
	timeline, err := repo.Timeline(ctx, c.Since, head)
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	if c.Format == asHTML {
		return sweep.Sample(timeline, chartPoints), nil
	}
	return timeline[:1], nil
}

// fix returns the work tree as it is afterwards.
func (c sweepCmd) fix(ctx context.Context, repo *git.Local, s sweep.Sweeper) (*tiers.Fixes, *git.Tree, error) {
	engine, err := c.engine()
	if err != nil {
		return nil, nil, err
	}
	fixer := sweep.Fixer{Sweeper: s, Author: &sweep.Author{Engine: engine, Calls: c.ModelCalls}}
	if c.Policy != "" {
		own, err := reviewer.LoadStandard(ctx, s.Trusted, nil)
		if err != nil {
			return nil, nil, err
		}
		if own.Fault != nil {
			return nil, nil, fmt.Errorf("--fix needs the repository's own policy, to know what it guards: %w", own.Fault)
		}
		fixer.Own = &own
	}
	debt, err := s.Measure(ctx, s.Trusted, nil)
	if err != nil {
		return nil, nil, err
	}
	asking := fixer.Author.Ready()
	repair, err := fixer.Fix(ctx, s.Trusted, debt.Violations)
	if err != nil {
		return nil, nil, err
	}
	if asking && repair.Usage.ModelCalls == c.ModelCalls {
		fmt.Fprintf(os.Stderr, "Stopped at %s; --model-calls allows more.\n", tiers.Count(c.ModelCalls, "model call"))
	}
	fixes, err := repair.Write(repo.Root)
	if err != nil {
		return nil, nil, err
	}
	tree, err := treeAt(ctx, repo, "")
	return &fixes, tree, err
}
