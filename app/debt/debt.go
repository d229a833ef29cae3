// Package debt is the server's side of a sweep: for a repository whose policy
// asks for it, one issue that lists the debt, and small pull requests that fix it.
//
// What was proposed and declined is read from GitHub every time. The store holds
// only the schedule, so losing it costs one early sweep that writes nothing new.
package debt

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/sweep"
	"github.com/tiergate/tiergate/tiers"
)

// Result is what Tend did.
type Result struct {
	// Swept is false where the policy asks for no sweep, or none was due.
	Swept bool
	// Opened are the new fix pull requests.
	Opened []int
	// Problems are for the operator, such as a missing permission. They are also logged.
	Problems []string
}

// schedule is what is remembered between calls.
type schedule struct {
	Version int `json:"version"`
	// Tip is the commit whose policy gave Every, which is 0 for never.
	Tip   string        `json:"tip"`
	Every time.Duration `json:"every"`
	// Inherits means that Tip has no policy, so that the schedule can change without it.
	Inherits bool `json:"inherits,omitempty"`
	// Policy is the digest of the policy of the Last sweep.
	Policy string    `json:"policy"`
	Last   time.Time `json:"last"`
}

const (
	scheduleKey     = "sweep/schedule"
	scheduleVersion = 1
)

func (s schedule) due(now time.Time) bool { return s.Every > 0 && now.Sub(s.Last) >= s.Every }

// adopt takes a policy's interval, and reports whether that policy calls for a sweep now.
func (s *schedule) adopt(policy *tiers.Policy, now time.Time) (wanted bool) {
	s.Every = time.Duration(policy.Sweep.Every)
	return s.due(now) || s.Every > 0 && s.Policy != policy.Digest
}

// tending is one call of Tend.
type tending struct {
	*app.App
	app.Session
	job    app.Job
	repo   *github.Repository
	tip    string
	result Result
}

// Tend sweeps a job's repository if its policy, or else its owner's default, asks
// for that and a sweep is due, or that policy has changed since the last. It may be
// called at any interval, and again after an error, but not twice at once for one
// repository. While nothing is due and the default branch stands still, it costs
// two API reads, and one an hour for a default.
func Tend(ctx context.Context, a *app.App, s app.Session, job app.Job, now time.Time) (Result, error) {
	t := &tending{App: a, Session: s, job: job}
	if err := t.tend(ctx, now); err != nil {
		return t.result, fmt.Errorf("sweep %s/%s: %w", job.Owner, job.Repo, err)
	}
	return t.result, nil
}

func (t *tending) tend(ctx context.Context, now time.Time) (err error) {
	if t.repo, _, err = t.REST.Repositories.Get(ctx, t.job.Owner, t.job.Repo); err != nil || t.repo.GetArchived() {
		return err
	}
	if t.tip, err = t.branch(ctx, t.repo.GetDefaultBranch()); err != nil || t.tip == "" {
		return err
	}
	plan, err := app.Recall[schedule](ctx, t.Store, scheduleKey, scheduleVersion)
	if err != nil {
		return err
	}
	if idle, err := t.idle(ctx, plan, now); err != nil || idle {
		return err
	}

	repo, err := t.fetch(ctx, t.tip)
	if err != nil {
		return err
	}
	defer repo.Close()
	tree, err := repo.Tree(ctx, t.tip)
	if err != nil {
		return err
	}
	policy, err := reviewer.ReadPolicy(ctx, tree)
	if plan.Inherits = err == nil && policy.Path == ""; plan.Inherits {
		policy, err = app.DefaultPolicy(ctx, t.Session, t.job)
	}
	// A broken policy asks for no sweep. Every pull request already says that it is broken.
	if policy, _, err = reviewer.Applicable(policy, err); err != nil {
		return err
	}
	if plan.adopt(policy, now) {
		if err := t.sweep(ctx, repo, policy); err != nil {
			return err
		}
		plan.Last, plan.Policy, t.result.Swept = now, policy.Digest, true
	}
	plan.Version, plan.Tip = scheduleVersion, t.tip
	return app.Remember(ctx, t.Store, scheduleKey, plan)
}

// idle reports whether it is known, with no fetch, that there is nothing to do.
func (t *tending) idle(ctx context.Context, plan schedule, now time.Time) (bool, error) {
	if plan.Tip != t.tip || !plan.Inherits {
		return plan.Tip == t.tip && !plan.due(now), nil
	}
	policy, _, err := reviewer.Applicable(app.DefaultPolicy(ctx, t.Session, t.job))
	return err == nil && !plan.adopt(policy, now), err
}

func (t *tending) fetch(ctx context.Context, commits ...string) (*git.Repo, error) {
	return git.Fetch(ctx, t.ScratchDir, git.Remote{URL: t.repo.GetCloneURL(), Token: t.Token}, commits...)
}

func (t *tending) sweep(ctx context.Context, repo *git.Repo, policy *tiers.Policy) (err error) {
	var issue posted
	if *policy.Sweep.Issue {
		if issue, err = t.findIssue(ctx); err != nil {
			return err
		}
	}
	var earlier []git.Moment
	if since := issue.since(t.tip); since != "" {
		// A forced push may have taken that commit away, which costs only the trend.
		if both, err := t.fetch(ctx, t.tip, since); err == nil {
			defer both.Close()
			repo, earlier = both, []git.Moment{{Commit: since}}
		}
	}
	tree, err := repo.Tree(ctx, t.tip)
	if err != nil {
		return err
	}
	// An issue may be public, and must not tell anyone where a secret is.
	s := sweep.Sweeper{Repo: repo, Only: slices.DeleteFunc(sweep.Checks(policy), func(name string) bool { return name == tiers.SecretsCheck })}
	if s.Standard, err = reviewer.LoadStandard(ctx, tree, policy); err != nil {
		return err
	}
	debt, err := s.Measure(ctx, tree, earlier)
	if err != nil {
		return err
	}
	debt.Commit = t.tip
	// A fix that cannot be proposed must not leave the issue stale.
	waiting, fixErr := t.proposeFixes(ctx, s, debt.Violations)
	if debt.Notes = append(debt.Notes, t.result.Problems...); *policy.Sweep.Issue {
		err = t.keepIssue(ctx, issue, debt, waiting)
	}
	return errors.Join(fixErr, err)
}

// branch returns a branch's tip, or nothing if there is no such branch. GitHub answers 409 in an empty repository.
func (t *tending) branch(ctx context.Context, name string) (string, error) {
	ref, _, err := t.REST.Git.GetRef(ctx, t.job.Owner, t.job.Repo, "heads/"+name)
	if app.RefusedWith(err, http.StatusNotFound, http.StatusConflict) {
		return "", nil
	}
	return ref.GetObject().GetSHA(), err
}

func (t *tending) problem(ctx context.Context, text string) {
	t.Log.WarnContext(ctx, "a sweep could not do all that the policy asks", "repo", t.repo.GetFullName(), "problem", text)
	t.result.Problems = append(t.result.Problems, text)
}
