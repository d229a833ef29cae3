package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

// The names of the check. Only the first is ever to be required: under the
// others, a green result cannot be carried over to a gated branch.
const (
	GateName    = "tiergate"
	ungatedName = "tiergate (ungated branch)"
	observeName = "tiergate (observing)"
)

func checkName(policy *tiers.Policy, base string, repo *github.Repository) string {
	switch {
	case !policy.Gates(base, repo.GetDefaultBranch()):
		return ungatedName
	case policy.Mode == tiers.Observe:
		return observeName
	}
	return GateName
}

// gate is the App's check runs on one commit. Runs belong to a commit, so those
// of other pull requests are among them, and GitHub heeds only the latest.
type gate struct {
	*run
	commit string
	// runs are oldest first.
	runs []*checkRun
	// created means that this job has added a run.
	created bool
}

type checkRun struct {
	*github.CheckRun
	Record
}

func (c *checkRun) running() bool { return c.GetStatus() != "completed" }

// face is what a check run shows. With no conclusion it is in progress.
type face struct {
	name, conclusion     string
	title, summary, text string
	buttons              []*github.CheckRunAction
}

const success = "success"

func conclusion(name string, v tiers.Verdict) string {
	switch {
	case v == tiers.Passed:
		return success
	case v == tiers.Pending || v == "":
		return ""
	case name == observeName:
		return "neutral"
	case v == tiers.Blocked:
		return "failure"
	}
	return "action_required"
}

func (r *run) gateOn(commit string) *gate { return &gate{run: r, commit: commit} }

func (g *gate) list(ctx context.Context) ([]*github.CheckRun, error) {
	return CheckRuns(ctx, g.REST, g.job, g.commit, github.ListCheckRunsOptions{AppID: &g.Self.ID, Filter: new("all")})
}

func (g *gate) refresh(ctx context.Context) error {
	runs, err := g.list(ctx)
	if err != nil {
		return err
	}
	// A listing may lag behind what this job has just written.
	own := slices.DeleteFunc(g.runs, func(c *checkRun) bool { return len(runs) > 0 && c.GetID() <= runs[len(runs)-1].GetID() })
	g.runs = nil
	for _, posted := range runs {
		if strings.HasPrefix(posted.GetName(), GateName) {
			g.runs = append(g.runs, &checkRun{CheckRun: posted})
		}
	}
	g.runs = append(g.runs, own...)
	for _, c := range g.latestEach() {
		c.Record = readRecord(c.GetOutput().GetText())
	}
	return nil
}

// latestEach is the latest run of each pull request or group, by external id.
func (g *gate) latestEach() map[string]*checkRun {
	latest := map[string]*checkRun{}
	for _, c := range g.runs {
		latest[c.GetExternalID()] = c
	}
	return latest
}

// mine is this job's latest run, or nil.
func (g *gate) mine() *checkRun { return g.latestEach()[g.job.externalID()] }

// heeded is the run that GitHub goes by for a name, or nil.
func (g *gate) heeded(name string) *checkRun {
	for _, c := range slices.Backward(g.runs) {
		if c.GetName() == name {
			return c
		}
	}
	return nil
}

// green reports whether GitHub would let the commit through under a name.
func (g *gate) green(name string) bool {
	shown := g.heeded(name)
	return shown != nil && shown.GetConclusion() == success
}

// locked runs write while no other worker writes on the commit.
func (g *gate) locked(ctx context.Context, write func(context.Context) error) error {
	unlock, err := g.Store.Lock(ctx, g.commit)
	if err != nil {
		return err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, LockTime-10*time.Second)
	defer cancel()
	return write(ctx)
}

// begin puts a running check in place of whatever shows.
func (g *gate) begin(ctx context.Context, name string, record Record) error {
	if mine := g.mine(); mine != nil && mine.running() && mine == g.heeded(name) {
		return nil
	}
	return g.locked(ctx, func(ctx context.Context) error {
		return g.create(ctx, face{name: name, title: "Reviewing", summary: "Tiergate is reviewing this commit.", text: record.text()})
	})
}

// show makes the gate show f, writing only what differs. It needs the lock and
// a fresh listing.
func (g *gate) show(ctx context.Context, f face) error {
	mine, heeded := g.mine(), g.heeded(f.name)
	var err error
	switch output := mine.output(); {
	case mine == nil || mine.GetName() != f.name || heeded != mine && heeded.GetConclusion() != f.conclusion:
		err = g.create(ctx, f)
	case !mine.running() && (mine.GetConclusion() != f.conclusion || output.GetTitle() != f.title || g.noted(Rerun) && !g.created):
		// A finished run is history, and cannot be put back in progress anyway.
		err = g.create(ctx, f)
	case mine.GetConclusion() != f.conclusion || output.GetTitle() != f.title || output.GetText() != f.text || strings.TrimSpace(output.GetSummary()) != strings.TrimSpace(f.summary):
		err = g.update(ctx, mine, f)
	}
	if err != nil {
		return err
	}
	return g.abandon(ctx, g.mine())
}

func (c *checkRun) output() *github.CheckRunOutput {
	if c == nil {
		return nil
	}
	return c.GetOutput()
}

// abandon ends this job's runs that are still in progress, but for keep.
func (g *gate) abandon(ctx context.Context, keep *checkRun) error {
	for _, c := range g.runs {
		if c == keep || !c.running() || c.GetExternalID() != g.job.externalID() {
			continue
		}
		f := face{name: c.GetName(), conclusion: "cancelled", title: "Superseded", summary: "This review no longer applies.", text: c.GetOutput().GetText()}
		if keep != nil && keep.GetName() == f.name && !keep.running() {
			// Should GitHub go by the run that ended last, it must find the same result.
			f.conclusion = keep.GetConclusion()
		}
		if err := g.update(ctx, c, f); err != nil {
			return err
		}
	}
	return nil
}

func (f face) fields() (status, conclusion *string, output *github.CheckRunOutput) {
	output = &github.CheckRunOutput{Title: &f.title, Summary: &f.summary, Text: &f.text}
	if f.conclusion == "" {
		return new("in_progress"), nil, output
	}
	return new("completed"), &f.conclusion, output
}

type urgentKey struct{}

// Urgent reports whether the write made under ctx takes down a green check, and
// so must not be put off to spare GitHub.
func Urgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

func (g *gate) create(ctx context.Context, f face) error {
	if g.green(f.name) && f.conclusion != success {
		ctx = context.WithValue(ctx, urgentKey{}, true)
	}
	options := github.CreateCheckRunOptions{Name: f.name, HeadSHA: g.commit, ExternalID: new(g.job.externalID()), Actions: f.buttons}
	options.Status, options.Conclusion, options.Output = f.fields()
	created, _, err := g.REST.Checks.CreateCheckRun(ctx, g.job.Owner, g.job.Repo, options)
	if err != nil {
		return fmt.Errorf("create the check run: %w", err)
	}
	g.runs, g.created = append(g.runs, &checkRun{created, readRecord(f.text)}), true
	return nil
}

func (g *gate) update(ctx context.Context, c *checkRun, f face) error {
	options := github.UpdateCheckRunOptions{Name: f.name, Actions: f.buttons}
	options.Status, options.Conclusion, options.Output = f.fields()
	updated, _, err := g.REST.Checks.UpdateCheckRun(ctx, g.job.Owner, g.job.Repo, c.GetID(), options)
	if err != nil {
		return fmt.Errorf("update the check run: %w", err)
	}
	*c = checkRun{updated, readRecord(f.text)}
	return nil
}
