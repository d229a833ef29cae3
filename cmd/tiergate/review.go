package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/local"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type reviewCmd struct {
	changeFlags `embed:""`
	repoFlags   `embed:""`
	ChecksOnly  bool     `help:"Run only the machine checks, and pass if they do."`
	Format      format   `enum:"text,json,markdown,sarif" default:"text" help:"One of ${enum}."`
	SARIF       []string `name:"sarif" sep:"none" placeholder:"FILE" help:"Add a linter's results for the changed lines. May be repeated."`
	Continue    bool     `help:"Go on after the limit of rounds or tokens."`

	cacheFlags    `embed:""`
	modelSettings `embed:"" group:"Model"`
}

func (reviewCmd) Help() string {
	return `Exits 0 if passed, 1 if blocked, 3 if incomplete, and 4 if only an owner or CI can do more. Bad usage or a bad policy exits 2.

Examples:

	tiergate review
	tiergate review --checks-only
	tiergate review --base main --head feature --format json`
}

var exitCodes = map[tiers.Verdict]exitCode{
	tiers.Blocked: exitFailed, tiers.Incomplete: exitIncomplete, tiers.NeedsOwner: exitWaiting, tiers.Pending: exitWaiting,
}

func (c reviewCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	report, err := c.review(ctx, repo)
	if err != nil {
		return err
	}
	switch c.Format {
	case asJSON:
		err = printJSON(report)
	case asMarkdown:
		_, err = fmt.Print(templates.Page{Report: report}.Full(math.MaxInt))
	case asSARIF:
		err = templates.SARIF(os.Stdout, report.Findings, report.Stops)
	default:
		_, err = fmt.Print(pen().Report(report))
	}
	if err != nil || report.Verdict == tiers.Passed {
		return err
	}
	return exitCodes[report.Verdict]
}

func (c reviewCmd) review(ctx context.Context, repo *git.Local) (report tiers.Report, err error) {
	req, err := c.request(ctx, repo)
	if err != nil {
		return report, err
	}
	if req.Policy, err = c.policy(); err != nil {
		return report, err
	}
	change, err := reviewer.Load(ctx, repo.Repo, req)
	if err != nil {
		return report, err
	}
	if change.Fault != nil && !change.RepairsPolicy() {
		return report, change.Fault
	}
	review := local.Review{Change: change, Continue: c.Continue}
	if review.Linters, err = c.linters(repo.Root); err != nil {
		return report, err
	}
	if c.ChecksOnly {
		report, err = review.ChecksOnly(ctx)
	} else {
		report, err = c.withModel(ctx, repo, review)
	}
	if slices.ContainsFunc(report.Files, func(f tiers.File) bool { return tiers.IsPolicy(f.Path) }) && c.Policy == "" {
		report.Notes = append(report.Notes, "A change is judged by its base's policy, not by its own edits. To try those, add `--policy "+tiers.PolicyPaths[0]+"`.")
	}
	return report, err
}

func (c reviewCmd) withModel(ctx context.Context, repo *git.Local, review local.Review) (report tiers.Report, err error) {
	engine, err := c.engine()
	if err != nil {
		return report, err
	}
	folder, err := c.folder(repo)
	if err != nil {
		return report, err
	}
	show, erase := progress("Model calls")
	defer erase()
	review.Progress = show
	return review.WithModel(ctx, engine, folder, c.line(ctx, repo))
}

func (c reviewCmd) linters(root string) ([]checks.External, error) {
	var all []checks.External
	for _, file := range c.SARIF {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("read a linter's results: %w", err)
		}
		results, err := checks.ReadSARIF(data, root)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all = append(all, results...)
	}
	return all, nil
}
