package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type reviewCmd struct {
	changeFlags `embed:""`
	repoFlags   `embed:""`
	ChecksOnly  bool     `help:"Run only the machine checks, and pass if they do."`
	Format      string   `enum:"text,json,markdown,sarif" default:"text" help:"One of ${enum}."`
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

var exitCodes = map[tiers.Verdict]exitCode{tiers.Blocked: 1, tiers.Incomplete: 3, tiers.NeedsOwner: 4, tiers.Pending: 4}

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
	case "json":
		err = printJSON(report)
	case "markdown":
		_, err = fmt.Print(templates.Page{Report: report}.Full(math.MaxInt))
	case "sarif":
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
	// Locally there is no "next push" for new rules to wait for.
	terms := reviewer.Terms{ChecksOnly: c.ChecksOnly, Refresh: true, Solo: change.Policy.Solo != nil && *change.Policy.Solo}
	if terms.Linters, err = c.linters(repo.Root); err != nil {
		return report, err
	}
	if c.ChecksOnly {
		assessment, _, err := new(reviewer.Engine).Assess(ctx, change, terms, ledger.Ledger{})
		if err != nil {
			return report, err
		}
		return tiers.Decide(assessment, nil, tiers.CI{Absent: true}), nil
	}
	return c.withModel(ctx, repo, change, terms)
}

// withModel reviews what this line of work's ledger does not yet cover.
func (c reviewCmd) withModel(ctx context.Context, repo *git.Local, change *reviewer.Case, terms reviewer.Terms) (report tiers.Report, err error) {
	engine, err := c.engine()
	if err != nil {
		return report, err
	}
	folder, err := c.folder(repo)
	if err != nil {
		return report, err
	}
	line := c.line(ctx, repo)
	prior, err := folder.Ledger(ctx, line)
	if err != nil {
		return report, err
	}
	if len(change.Change.Files) == 0 {
		prior = ledger.Ledger{} // the work was merged or dropped
	}
	// A change that shares no file with the last is other work, such as the next patch on standard input.
	goesOn := slices.ContainsFunc(change.Change.Files, func(f *git.File) bool { _, seen := prior.Files[f.Path]; return seen })
	if c.Continue || !goesOn {
		prior.Rounds, prior.Spent = nil, tiers.Usage{}
	}

	show, erase := progress("Model calls")
	terms.Cache, terms.Progress = folder, show
	assessment, next, err := engine.Assess(ctx, change, terms, prior)
	erase()
	if err == nil {
		// Even where no file needs one, a missing model must not go unnoticed in a script.
		if engine.Finder == nil && !slices.Contains(assessment.Stops, reviewer.NoModel) {
			assessment.Stops = append(assessment.Stops, reviewer.NoModel)
		}
		report = tiers.Decide(assessment, nil, tiers.CI{Absent: true})
		next.Rounds = report.Rounds
		if len(report.Blockers()) == 0 && len(report.Covered(tiers.Unread)) == 0 {
			next.Rounds, next.Spent = nil, tiers.Usage{} // a branch may live for years; the limits are for one stuck change
		}
		report.Notes = append(report.Notes, tiers.Promotions(report.Findings)...)
		// What was fixed before this run is no news.
		report.Findings = slices.DeleteFunc(report.Findings, func(f tiers.Finding) bool {
			return f.Status == tiers.Fixed && !slices.ContainsFunc(prior.Entries, func(e ledger.Entry) bool { return e.ID == f.ID && e.Status == tiers.Open })
		})
		localRemedies(report.Stops)
	}
	const month = 30 * 24 * time.Hour
	return report, errors.Join(err, folder.SaveLedger(ctx, line, next), folder.Prune(ctx, month))
}

func localRemedies(stops []tiers.Stop) {
	for i, s := range stops {
		switch s.Reason {
		case tiers.RoundLimit, tiers.OverBudget:
			stops[i].Remedy = "Stop and fetch a person, who can run this again with `--continue`."
		case tiers.ModelFailed:
			stops[i].Remedy = "Run this again; what was answered is kept."
		}
	}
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
