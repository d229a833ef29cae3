package app

import (
	"context"
	"slices"
	"time"
)

// leave tidies a commit that this pull request is no longer on.
func (p *pull) leave(ctx context.Context, g *gate) error {
	p.wakePeers(g)
	if !slices.ContainsFunc(g.runs, (*checkRun).running) {
		return nil
	}
	return g.locked(ctx, func(ctx context.Context) error { return g.abandon(ctx, nil) })
}

// leaveOldHead notes the present head and base, and tidies the head before.
func (p *pull) leaveOldHead(ctx context.Context) error {
	if base := p.pr.GetBase().GetRef(); p.state.Base != base {
		p.state.Base, p.state.BaseSince = base, p.lookedAt
	}
	if p.state.Head == p.head {
		return p.save(ctx)
	}
	if p.state.Head != "" {
		old := p.gateOn(p.state.Head)
		if err := old.refresh(ctx); err != nil && !gone(err) {
			return err
		}
		if err := p.leave(ctx, old); err != nil {
			return err
		}
	}
	p.state.Head, p.state.Since = p.head, time.Now().UTC().Truncate(time.Second)
	return p.save(ctx)
}

// close settles what is owed on a pull request that is no longer open.
func (p *pull) close(ctx context.Context) error {
	if p.Observer != nil {
		p.Observer.Closed(p.pr.GetMerged())
	}
	if err := p.leave(ctx, p.gate); err != nil {
		return err
	}
	if err := p.unwatchAnyCommit(ctx); err != nil {
		return err
	}
	if err := p.readThumbs(ctx); err != nil {
		return err
	}
	if _, err := p.count(ctx, p.lastFindings()); err != nil {
		return err
	}
	if err := p.store(ctx); err != nil {
		return err
	}
	return p.Store.Untrack(ctx, p.job.Pull)
}
