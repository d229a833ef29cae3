// Package local is the engine as the command line uses it: with no owner's
// decisions, no CI to read, and the ledger in a folder.
package local

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/disk"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// keepAnswers is how long an answer that is not used stays in the folder.
const keepAnswers = 30 * 24 * time.Hour

// Review is one run over a change.
type Review struct {
	Change  *reviewer.Case
	Linters []checks.External
	// Continue counts rounds and tokens afresh.
	Continue bool
	Progress func(done, total int)
}

func (r Review) terms() reviewer.Terms {
	// Locally there is no "next push" for new rules to wait for.
	return reviewer.Terms{Refresh: true, Solo: r.Change.Policy.SaysSolo(), Linters: r.Linters, Progress: r.Progress}
}

// ChecksOnly runs the machine checks, and reads and keeps no ledger.
func (r Review) ChecksOnly(ctx context.Context) (tiers.Report, error) {
	terms := r.terms()
	terms.ChecksOnly = true
	assessment, _, err := new(reviewer.Engine).Assess(ctx, r.Change, terms, ledger.Ledger{})
	if err != nil {
		return tiers.Report{}, err
	}
	return tiers.Decide(assessment, nil, tiers.CI{Absent: true}), nil
}

// WithModel reviews what the ledger of a line of work does not yet cover. The
// ledger is saved after an error too, so that what was answered is kept.
func (r Review) WithModel(ctx context.Context, engine *reviewer.Engine, folder disk.Folder, line string) (report tiers.Report, err error) {
	prior, err := folder.Ledger(ctx, line)
	if err != nil {
		return report, err
	}
	prior = r.resume(prior)
	terms := r.terms()
	terms.Cache = folder
	assessment, next, err := engine.Assess(ctx, r.Change, terms, prior)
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
		retell(&report, prior)
	}
	return report, errors.Join(err, folder.SaveLedger(ctx, line, next), folder.Prune(ctx, keepAnswers))
}

// resume keeps what still holds of the last run's ledger.
func (r Review) resume(prior ledger.Ledger) ledger.Ledger {
	files := r.Change.Change.Files
	if len(files) == 0 {
		return ledger.Ledger{} // the work was merged or dropped
	}
	// A change that shares no file with the last is other work, such as the next patch on standard input.
	goesOn := slices.ContainsFunc(files, func(f *git.File) bool { _, seen := prior.Files[f.Path]; return seen })
	if r.Continue || !goesOn {
		prior.Rounds, prior.Spent = nil, tiers.Usage{}
	}
	return prior
}

// retell fits a report to a reader who has no pull request to comment on.
func retell(report *tiers.Report, prior ledger.Ledger) {
	report.Notes = append(report.Notes, tiers.Promotions(report.Findings)...)
	// What was fixed before this run is no news.
	report.Findings = slices.DeleteFunc(report.Findings, func(f tiers.Finding) bool {
		return f.Status == tiers.Fixed && !slices.ContainsFunc(prior.Entries, func(e ledger.Entry) bool { return e.ID == f.ID && e.Status == tiers.Open })
	})
	for i, s := range report.Stops {
		switch s.Reason {
		case tiers.RoundLimit, tiers.OverBudget:
			report.Stops[i].Remedy = "Stop and fetch a person, who can run this again with `--continue`."
		case tiers.ModelFailed:
			report.Stops[i].Remedy = "Run this again; what was answered is kept."
		}
	}
}
