package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"
	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/tiers"
)

// read returns the pull request, and GitHub's time when it answered.
func (p *pull) read(ctx context.Context) (*github.PullRequest, time.Time, error) {
	pr, resp, err := p.REST.PullRequests.Get(ctx, p.job.Owner, p.job.Repo, p.job.Pull)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("read the pull request: %w", err)
	}
	at, err := http.ParseTime(resp.Header.Get("Date"))
	if err != nil {
		at = time.Now().UTC()
	}
	return pr, at, nil
}

// look reads all that is on GitHub, in two round trips, and the stored state.
func (p *pull) look(ctx context.Context) error {
	defer p.timed(LookStage)()
	p.policy, p.people = tiers.DefaultPolicy(), &people{pull: p, access: map[string]access{}, members: map[[2]string]bool{}}
	began := time.Now()
	g, first := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		p.pr, p.lookedAt, err = p.read(first)
		p.lookedFrom = p.lookedAt.Add(-time.Since(began))
		return err
	})
	g.Go(func() error { return p.readReviews(first) })
	g.Go(func() (err error) { p.state, p.stored, err = p.loadState(first, p.job.Pull); return err })
	if err := g.Wait(); err != nil {
		return err
	}

	p.head = p.pr.GetHead().GetSHA()
	p.gate = p.gateOn(p.head)
	// The counts in the pull request can lag behind a comment that was just announced.
	announced := p.noted(Said)
	g, second := errgroup.WithContext(ctx)
	g.Go(func() error { return p.gate.refresh(second) })
	// Before anything is stored or written, so that a patrol knows of all that may need tidying.
	g.Go(func() error { return p.Store.Track(second, p.job.Pull) })
	if announced || p.pr.GetComments() > 0 || len(p.state.Outbox) > 0 {
		g.Go(func() error { return p.readTimeline(second) })
	}
	if announced || p.pr.GetReviewComments() > 0 {
		g.Go(func() error { return p.readThreads(second) })
	}
	if p.pr.GetState() == "open" {
		g.Go(func() error { p.spanErr = p.readSpan(second); return nil })
	}
	if err := g.Wait(); err != nil {
		return err
	}
	p.noticeLag()
	return p.recoverState(ctx)
}

// readSpan leaves the span nil for unrelated histories.
func (p *pull) readSpan(ctx context.Context) error {
	base, standard := p.pr.GetBase().GetRef(), p.repository().GetDefaultBranch()
	var g errgroup.Group
	if base != standard {
		g.Go(func() (err error) { p.trusted, err = p.tip(ctx, standard); return err })
	}
	span, err := p.compare(ctx, branchRef(base), p.head)
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok && strings.Contains(strings.ToLower(answer.Message), "no common ancestor") {
		err = nil
	}
	if p.span = span; base == standard {
		p.trusted = span.GetBaseCommit().GetSHA()
	}
	return cmp.Or(g.Wait(), err)
}
