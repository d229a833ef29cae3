package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/tiers"
)

// watcher is a pull request's interest in a CI check on one commit.
type watcher struct {
	Pull  int    `json:"pull"`
	Check string `json:"check"`
	App   string `json:"app"`
}

func watchTally(commit string) string { return "watch/" + commit }

// Watchers lists the pull requests for which a CI run on a commit is evidence.
// It reads only the store, so that other CI traffic costs no call to GitHub.
func Watchers(ctx context.Context, store Tallies, commit string, run tiers.CIRun) ([]int, error) {
	tally, err := store.Tally(ctx, watchTally(commit), nil)
	var pulls []int
	for name := range tally {
		var w watcher
		if json.Unmarshal([]byte(name), &w) == nil && (tiers.Evidence{Check: w.Check, App: w.App}).Covers(run) && !slices.Contains(pulls, w.Pull) {
			pulls = append(pulls, w.Pull)
		}
	}
	return pulls, err
}

// readCI reads the checks and statuses of the head, if the policy names any.
// Interest is registered first, so that a run which ends meanwhile is not missed.
func (p *pull) readCI(ctx context.Context) (ci tiers.CI, linters []checks.External, err error) {
	ci = tiers.CI{Since: p.state.Since, Now: time.Now()}
	if len(p.policy.Evidence) == 0 {
		return ci, nil, nil
	}
	interest := map[string]int{}
	for _, e := range p.policy.Evidence {
		name, _ := json.Marshal(watcher{p.job.Pull, e.Check, e.App}) // strings and numbers always encode
		interest[string(name)] = 1
	}
	if _, err := p.Store.Tally(ctx, watchTally(p.head), interest); err != nil {
		return ci, nil, err
	}

	runs, err := CheckRuns(ctx, p.REST, p.job, p.head, github.ListCheckRunsOptions{Filter: new("latest")})
	if err != nil {
		return ci, nil, err
	}
	for _, posted := range runs {
		run := tiers.CIRun{Name: posted.GetName(), App: posted.GetApp().GetSlug(), State: runState(posted.GetConclusion()), URL: posted.GetHTMLURL()}
		ci.Runs = append(ci.Runs, run)
		at := slices.IndexFunc(p.policy.Evidence, func(e tiers.Evidence) bool { return e.Annotations && e.Covers(run) })
		if at >= 0 && posted.GetOutput().GetAnnotationsCount() > 0 {
			found, err := p.readAnnotations(ctx, posted, p.policy.Evidence[at].Dimension)
			if err != nil {
				return ci, nil, err
			}
			linters = append(linters, found...)
		}
	}
	statuses, err := p.readStatuses(ctx)
	ci.Runs = append(ci.Runs, statuses...)
	return ci, linters, err
}

// runState reads a check run's conclusion or a status's state.
func runState(word string) tiers.RunState {
	switch word {
	case "", "pending":
		return tiers.RunRunning
	case "success":
		return tiers.RunSucceeded
	case "failure", "error", "timed_out", "startup_failure":
		return tiers.RunFailed
	}
	return tiers.RunSkipped
}

func (p *pull) readStatuses(ctx context.Context) ([]tiers.CIRun, error) {
	statuses, err := All(func(page github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		return p.REST.Repositories.ListStatuses(ctx, p.job.Owner, p.job.Repo, p.head, &page)
	})
	if err != nil {
		return nil, fmt.Errorf("list the commit statuses: %w", err)
	}
	// They come newest first. Each reporter's own last word counts, so nobody can bury another's.
	var runs []tiers.CIRun
	for _, s := range statuses {
		run := tiers.CIRun{Name: s.GetContext(), App: s.GetCreator().GetLogin(), State: runState(s.GetState()), URL: s.GetTargetURL()}
		run.Person = s.GetCreator().GetType() == "User"
		if !slices.ContainsFunc(runs, func(r tiers.CIRun) bool { return strings.EqualFold(r.Name, run.Name) && r.App == run.App }) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (p *pull) readAnnotations(ctx context.Context, run *github.CheckRun, dimension tiers.Dimension) ([]checks.External, error) {
	annotations, err := All(func(page github.ListOptions) ([]*github.CheckRunAnnotation, *github.Response, error) {
		return p.REST.Checks.ListCheckRunAnnotations(ctx, p.job.Owner, p.job.Repo, run.GetID(), &page)
	})
	if err != nil {
		return nil, fmt.Errorf("list the annotations of %s: %w", run.GetName(), err)
	}
	results := make([]checks.External, len(annotations))
	for i, a := range annotations {
		results[i] = checks.External{
			Tool: run.GetName(), Rule: a.GetTitle(), Path: a.GetPath(), Line: a.GetStartLine(), EndLine: a.GetEndLine(),
			Severity: tiers.Minor, Dimension: dimension, Message: a.GetMessage(),
		}
		if a.GetAnnotationLevel() == "failure" {
			results[i].Severity = tiers.Major
		}
	}
	return results, nil
}
