package app

import (
	"context"
	"fmt"
	"time"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

var unrelated = tiers.Stop{
	Reason: tiers.Unreadable, Detail: "This branch shares no history with its base, so there is no change to read.",
	Remedy: "Rebase it onto the base branch.",
}

// halt publishes a stop in place of a review that could not be made.
func (p *pull) halt(ctx context.Context, stop tiers.Stop, overrides ...tiers.Decision) error {
	return p.publish(ctx, tiers.Decide(tiers.Assessment{Policy: p.policy, Head: p.head, Stops: []tiers.Stop{stop}}, overrides, tiers.CI{}))
}

// GiveUp tells a job's pull request or merge group that its review keeps failing.
// The class must be fit to publish; the run id leads the operator to the logs.
func (a *App) GiveUp(ctx context.Context, s Session, job Job, class, runID string) error {
	r := &run{App: a, Session: s, job: job}
	stop := tiers.Stop{
		Reason: tiers.Failed, Detail: fmt.Sprintf("Tiergate could not finish this review (%s, run `%s`).", class, runID),
		Remedy: "Re-run the check. The operator can find the cause under that run id.",
	}
	if job.Kind == GroupJob {
		report := tiers.Decide(tiers.Assessment{Policy: tiers.DefaultPolicy(), Stops: []tiers.Stop{stop}}, nil, tiers.CI{})
		return r.showGroup(ctx, GateName, templates.Page{Report: report}, nil)
	}
	if job.Kind != PullJob {
		return nil
	}
	// What failed may be any part of looking. Only the head is needed, and the
	// state, without which the new check run would bury the last copy of it.
	p := &pull{run: r}
	if err := p.look(ctx); p.gate == nil || p.pr.GetState() != "open" {
		return err
	}
	if err := p.gate.refresh(ctx); err != nil {
		return err
	}
	if err := p.recoverState(ctx); err != nil {
		return err
	}
	// The policy names the check. Without it the name is guessed, which is better than reporting nothing.
	brief, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_ = p.readPolicyWithoutGit(brief)
	stop.Remedy += " `/tiergate review` also tries again, and an owner can pass this commit unreviewed with `/tiergate override REASON`."
	return p.halt(ctx, stop)
}
