package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// checkName is a guess until the policy is loaded.
func (p *pull) checkName() string {
	base := p.pr.GetBase().GetRef()
	if mine := p.gate.mine(); !p.policyKnown && mine != nil && (mine.Base == base || mine.GetName() == GateName) {
		return mine.GetName()
	}
	return checkName(p.policy, base, p.repository())
}

// inputsOf names a change without reading it.
func inputsOf(pr *github.PullRequest, span *github.CommitsComparison) string {
	return tiers.Digest(Shape(pr), span.GetMergeBaseCommit().GetSHA())
}

func (p *pull) inputs() string { return inputsOf(p.pr, p.span) }

func (p *pull) record(verdict tiers.Verdict) Record {
	state := p.state
	return Record{Inputs: p.inputs(), Policy: p.policy.Digest, Base: p.pr.GetBase().GetRef(), Verdict: verdict, State: &state}
}

// withdrawStale replaces a green check that was given for anything but the
// present inputs: another base, policy or declared tier, an approval that has
// since been taken back, or another pull request.
func (p *pull) withdrawStale(ctx context.Context) error {
	name, now := p.checkName(), p.record("")
	if !p.gate.green(name) {
		return nil
	}
	if mine := p.gate.mine(); mine != nil && mine.GetName() == name && !slices.ContainsFunc(mine.state().Rulings, p.takenBack) {
		// What could not be read yet is not held against the check.
		sameChange := mine.Inputs == now.Inputs || p.spanErr != nil && mine.Base == now.Base
		if sameChange && (p.change == nil || mine.Policy == now.Policy) {
			return nil
		}
	}
	return p.gate.begin(ctx, name, now)
}

// strictness orders verdicts for two pull requests on one commit.
var strictness = []tiers.Verdict{tiers.Passed, tiers.Pending, tiers.NeedsOwner, tiers.Incomplete, tiers.Blocked}

// strictestPeer finds the other open pull request on this commit, under the same
// check name, whose verdict is the strictest.
func (p *pull) strictestPeer(ctx context.Context, name string) (number int, verdict tiers.Verdict, err error) {
	verdict = tiers.Passed
	latest := p.gate.latestEach()
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		peer, theirs := latest[id], latest[id].Verdict
		if theirs == "" {
			theirs = tiers.Pending
		}
		job, ok := p.job.ForRun(id, p.head)
		if !ok || job.Kind != PullJob || job.Pull == p.job.Pull || peer.GetName() != name || slices.Index(strictness, theirs) <= slices.Index(strictness, verdict) {
			continue
		}
		pr, _, err := p.REST.PullRequests.Get(ctx, p.job.Owner, p.job.Repo, job.Pull)
		if err != nil {
			return 0, "", fmt.Errorf("read pull request %d, which is on the same commit: %w", job.Pull, err)
		}
		if pr.GetState() == "open" && pr.GetHead().GetSHA() == p.head {
			number, verdict = job.Pull, theirs
		}
	}
	return number, verdict, nil
}

// showVerdict writes the check run. It needs the lock and a fresh listing.
func (p *pull) showVerdict(ctx context.Context, page templates.Page) error {
	record := p.record(page.Verdict)
	f := face{name: p.checkName(), title: templates.Headline(page.Report), summary: page.Full(templates.MaxMarkdown), text: record.text()}
	f.conclusion = conclusion(f.name, page.Verdict)
	if len(page.Awaiting) > 0 {
		f.title += " (a decision waits for a click)"
		f.buttons = []*github.CheckRunAction{{Label: "Confirm", Description: "Confirm the decisions that you made", Identifier: p.state.buttonID()}}
	}

	peer, verdict, err := p.strictestPeer(ctx, f.name)
	if err != nil {
		return err
	}
	if slices.Index(strictness, verdict) > slices.Index(strictness, page.Verdict) {
		f.conclusion, f.title = conclusion(f.name, verdict), fmt.Sprintf("Held by pull request %d on the same commit", peer)
		f.summary = templates.Held(peer, verdict) + f.summary
	}
	if was := p.gate.mine(); was == nil || was.Verdict != page.Verdict || was.GetName() != f.name {
		p.wakePeers(p.gate)
	}
	return p.gate.show(ctx, f)
}

func (p *pull) wakePeers(g *gate) {
	for id := range g.latestEach() {
		if job, ok := p.job.ForRun(id, g.commit); ok && job.Kind == PullJob && job.Pull != p.job.Pull {
			p.outcome.wake(job)
		}
	}
}
