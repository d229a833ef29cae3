package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// publish writes the review, the matrix and the check, each only where it
// differs. The check waits for the comments, so whoever sees it finish finds
// them; but a failed comment or matrix does not hold it back.
func (p *pull) publish(ctx context.Context, report tiers.Report) error {
	defer p.timed(PublishStage)()
	page := p.page(report)
	var commented, written sync.WaitGroup
	var commentErr, matrixErr error
	commented.Go(func() { commentErr = p.comment(ctx, page) })

	var readAt time.Time
	confirmed := make(chan error, 1)
	written.Go(func() {
		// GitHub has no compare-and-swap, so the body is read just before it is written.
		now, at, err := p.read(ctx)
		if err == nil && Shape(now) != Shape(p.pr) {
			err = errSuperseded
		}
		readAt = at
		if confirmed <- err; err == nil {
			matrixErr = p.showMatrix(ctx, now, page)
		}
	})

	gateErr := p.gate.locked(ctx, func(ctx context.Context) error {
		err := errors.Join(p.gate.refresh(ctx), <-confirmed)
		commented.Wait()
		shown := p.state.Shown
		if err == nil {
			err = p.noteShowing(ctx, report, readAt)
		}
		if err = errors.Join(err, p.save(ctx)); err != nil {
			return err
		}
		if err = p.showVerdict(ctx, page); err != nil {
			// The retry may be long in coming, and no decision until then is about this result.
			p.state.Shown = shown
			err = errors.Join(err, p.save(ctx))
		}
		return err
	})
	commented.Wait()
	written.Wait()
	if gateErr == nil && p.Observer != nil {
		p.Observer.Published(Publication{Pull: p.pr, Check: p.checkName(), Report: report, Decisions: p.state.decisions(), AwaitsClick: len(page.Awaiting) > 0})
	}
	if err := errors.Join(gateErr, commentErr, p.unlessRefused(ctx, matrixErr)); err != nil {
		return err
	}
	p.Log.InfoContext(ctx, "reviewed", "head", p.head, "verdict", report.Verdict, "files", len(report.Files), "blockers", len(report.Blockers()))
	return nil
}

func (p *pull) page(report tiers.Report) templates.Page {
	// Rules link to the branch: its tip's hash would change the text at every merge.
	page := templates.Page{Report: report, RepoURL: p.repository().GetHTMLURL(), Trusted: p.repository().GetDefaultBranch(), Awaiting: p.state.rulings(true)}
	switch p.checkName() {
	case ungatedName:
		page.Aside = "The base branch is not gated, so this result blocks nothing."
	case observeName:
		page.Aside = "The policy says `mode: observe`, so this result blocks nothing."
	}
	return page
}

// showMatrix keeps the matrix in the body, or in one comment where the policy
// asks for that or the body has no room.
func (p *pull) showMatrix(ctx context.Context, pr *github.PullRequest, page templates.Page) error {
	const longestBody = 65_536
	block := page.Matrix()
	body, comment := templates.Splice(pr.GetBody(), block), ""
	if p.policy.Matrix == tiers.InComment || utf8.RuneCountInString(body) > longestBody {
		body, comment = authorText(pr), block
	}
	var existing *github.IssueComment
	for _, c := range p.talk.timeline {
		if _, has := templates.ReadMarker(c.GetBody(), templates.BeginMarker); has && p.wrote(c.User) {
			existing, comment = c, block // one that is left over must not go stale
		}
	}
	if !p.policyKnown && existing != nil {
		body = authorText(pr) // the policy is unknown, so the matrix stays where it is
	}

	var err error
	if body != pr.GetBody() {
		_, _, err = p.REST.PullRequests.Edit(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &github.PullRequest{Body: &body})
	}
	switch {
	case err != nil || comment == "":
	case existing == nil:
		_, _, err = p.REST.Issues.CreateComment(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &github.IssueComment{Body: &comment})
	case templates.Splice(existing.GetBody(), comment) != existing.GetBody():
		_, _, err = p.REST.Issues.EditComment(ctx, p.job.Owner, p.job.Repo, existing.GetID(), &github.IssueComment{Body: &comment})
	}
	if err != nil {
		return fmt.Errorf("write the matrix: %w", err)
	}
	return nil
}
