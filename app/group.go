package app

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

var queueRef = regexp.MustCompile(`^refs/heads/gh-readonly-queue/(.+)/pr-(\d+)-[0-9a-f]+$`)

// reconcileGroup answers a merge queue. The group passes if each of its pull
// requests has passed, and the machine checks find nothing new in their sum.
func (r *run) reconcileGroup(ctx context.Context) error {
	inherit, done := r.expectDefault(ctx)
	defer done()
	base := r.job.Branch
	span, err := r.compare(ctx, branchRef(base), r.job.Commit)
	if err != nil {
		return err
	}
	entries, err := r.entries(ctx, span)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return r.dropGroup(ctx)
	}
	members := slices.Sorted(maps.Keys(entries))

	var stops []tiers.Stop
	var decisions []tiers.Decision
	var repository *github.Repository
	for _, number := range members {
		pr, _, err := r.REST.PullRequests.Get(ctx, r.job.Owner, r.job.Repo, number)
		if err != nil {
			return fmt.Errorf("read pull request %d: %w", number, err)
		}
		stop, decided, err := r.standing(ctx, pr, builtOn(span, entries[number]))
		if err != nil {
			return err
		}
		stops, decisions, repository = append(stops, stop...), append(decisions, decided...), pr.GetBase().GetRepo()
	}

	trusted, err := r.tip(ctx, repository.GetDefaultBranch())
	if err != nil {
		return err
	}
	repo, change, err := r.fetch(ctx, repository, reviewer.Request{Base: span.GetMergeBaseCommit().GetSHA(), Head: r.job.Commit, Trusted: trusted, Inherit: inherit})
	if err != nil {
		return err
	}
	defer repo.Close()
	a, _, err := r.Engine.Assess(ctx, change, reviewer.Terms{ChecksOnly: true, Decisions: decisions}, ledger.Ledger{})
	if err != nil {
		return err
	}
	// Approvals, plans and CI evidence were settled on each pull request.
	policy := *a.Policy
	policy.Evidence = nil
	a.Policy, a.Routine, a.Contract, a.Stops = &policy, true, tiers.Contract{}, append(stops, a.Stops...)
	a.Notes = append(a.Notes, r.inheritanceNotes(change)...)
	page := templates.Page{Report: tiers.Decide(a, decisions, tiers.CI{}), RepoURL: repository.GetHTMLURL(), Trusted: repository.GetDefaultBranch()}
	return r.showGroup(ctx, checkName(a.Policy, base, repository), page, members)
}

// entries gives the queue's commit for each pull request in the group: its own, and
// those ahead of it, which merge with it. It is empty once the group has left the queue.
func (r *run) entries(ctx context.Context, span *github.CommitsComparison) (map[int]string, error) {
	refs, _, err := r.REST.Git.ListMatchingRefs(ctx, r.job.Owner, r.job.Repo, &github.ReferenceListOptions{Ref: "heads/gh-readonly-queue/" + r.job.Branch + "/"}) // GitHub does not page this list
	if err != nil {
		return nil, fmt.Errorf("list the merge queue: %w", err)
	}
	entries := map[int]string{}
	queued := false
	for _, ref := range refs {
		name, commit := queueRef.FindStringSubmatch(ref.GetRef()), ref.GetObject().GetSHA()
		if name == nil || name[1] != r.job.Branch {
			continue
		}
		// With more commits than were listed, any entry may be among them.
		within := !listsAll(span) || includes(span, commit)
		if number, err := strconv.Atoi(name[2]); err == nil && within {
			entries[number], queued = commit, queued || commit == r.job.Commit
		}
	}
	if !queued {
		return nil, nil
	}
	return entries, nil
}

// builtOn is the commit under an entry, if that is listed and not the base branch's tip.
func builtOn(span *github.CommitsComparison, entry string) string {
	for _, c := range span.Commits {
		if c.GetSHA() == entry && len(c.Parents) > 0 && includes(span, c.Parents[0].GetSHA()) {
			return c.Parents[0].GetSHA()
		}
	}
	return ""
}

// dropGroup ends the check of a group that is not in the queue, or not yet visibly.
func (r *run) dropGroup(ctx context.Context) error {
	for _, n := range r.notes {
		r.awaitNote(n)
	}
	g := r.gateOn(r.job.Commit)
	return g.locked(ctx, func(ctx context.Context) error {
		if err := g.refresh(ctx); err != nil {
			return err
		}
		return g.abandon(ctx, nil)
	})
}

// standing gives the stop that a member's own verdict puts on the group, if any,
// and the decisions that its code brings along. ahead is what it is queued on, if anything.
func (r *run) standing(ctx context.Context, pr *github.PullRequest, ahead string) ([]tiers.Stop, []tiers.Decision, error) {
	record, err := r.recordOf(ctx, pr)
	if err != nil {
		return nil, nil, err
	}
	// A verdict is for one merge base, which a push or an entry ahead may have moved.
	var stale, overtaken bool
	if record.Verdict == tiers.Passed {
		if stale, err = r.differsOn(ctx, branchRef(r.job.Branch), pr, record); err == nil && ahead != "" {
			overtaken, err = r.differsOn(ctx, ahead, pr, record)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	switch {
	case record.Verdict == "" || record.Verdict == tiers.Pending || record.Base != r.job.Branch || stale:
		r.outcome.wake(r.job.ForPull(pr.GetNumber()))
		r.outcome.retryIn(10 * time.Second)
		return []tiers.Stop{{Reason: tiers.EvidencePending, Detail: fmt.Sprintf("Pull request %d has no verdict yet.", pr.GetNumber()), Remedy: "This check waits for it."}}, nil, nil
	case overtaken:
		r.outcome.retryIn(time.Minute)
		return []tiers.Stop{{
			Reason: tiers.EvidencePending, Detail: fmt.Sprintf("Pull request %d shares commits with one ahead of it, so it is another change once that has merged.", pr.GetNumber()),
			Remedy: "This check waits for that merge, and for the review that follows.",
		}}, nil, nil
	case record.Verdict != tiers.Passed:
		return []tiers.Stop{{
			Reason: tiers.OtherPull, Detail: fmt.Sprintf("Pull request %d is `%s`.", pr.GetNumber(), record.Verdict), Remedy: "Take it out of the queue until it passes.",
		}}, nil, nil
	}
	state, err := r.stateOf(ctx, pr)
	decisions := handDown(pr, state, tiers.Retier)
	// Whatever is still open on a pull request that passed was waived or overridden, or is no blocker at its tier.
	settled := tiers.Decision{Kind: tiers.Waive, From: pr.GetNumber(), Commit: pr.GetHead().GetSHA()}
	for _, e := range state.Ledger.Entries {
		if e.Status == tiers.Open {
			settled.Findings = append(settled.Findings, e.Subject())
		}
	}
	return nil, append(decisions, settled), err
}

// differsOn reports whether a pull request, set on a base, is another change than the record's.
func (r *run) differsOn(ctx context.Context, base string, pr *github.PullRequest, record Record) (bool, error) {
	span, err := r.compare(ctx, base, pr.GetHead().GetSHA())
	return inputsOf(pr, span) != record.Inputs, err
}

func (r *run) showGroup(ctx context.Context, name string, page templates.Page, members []int) error {
	g := r.gateOn(r.job.Commit)
	return g.locked(ctx, func(ctx context.Context) error {
		if err := g.refresh(ctx); err != nil {
			return err
		}
		record := Record{Base: r.job.Branch, Verdict: page.Verdict}
		title := templates.Headline(page.Report)
		if page.Verdict == tiers.Passed {
			title = "Passed"
		}
		return g.show(ctx, face{name: name, conclusion: conclusion(name, page.Verdict), title: title, summary: page.Group(title, members), text: record.text()})
	})
}
