package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// mostInline is safely under the size at which GitHub starts to fail reviews.
const mostInline = 20

func (p *pull) comment(ctx context.Context, page templates.Page) error {
	return errors.Join(p.unlessRefused(ctx, p.postReview(ctx, page)), p.unlessRefused(ctx, p.markThreads(ctx, page)), p.sendAnswers(ctx))
}

// unlessRefused drops the error of a write that GitHub will not take, as on a locked
// conversation. The check has every finding, and must not fail for want of a copy.
func (p *pull) unlessRefused(ctx context.Context, err error) error {
	if !RefusedWith(err, http.StatusForbidden, http.StatusUnprocessableEntity) {
		return err
	}
	p.Log.WarnContext(ctx, "GitHub refused a write", "error", err)
	return nil
}

// postReview posts, in one review, the open findings that have never been posted.
// After a crash or a lost reply, the markers on GitHub tell which those are.
func (p *pull) postReview(ctx context.Context, page templates.Page) error {
	for _, ids := range p.marks(templates.ReviewMarker) {
		for _, id := range ids {
			put(&p.state.Posted, id, true)
		}
	}
	var inline, rest []tiers.Finding
	for _, f := range page.Findings {
		switch {
		case f.Status != tiers.Open || p.state.Posted[f.ID]:
		case f.InDiff && (f.Blocking || f.Severity != tiers.Minor) && len(inline) < mostInline:
			inline = append(inline, f)
		default:
			rest = append(rest, f)
		}
	}
	if len(inline)+len(rest) == 0 {
		return nil
	}
	err := p.createReview(ctx, page, inline, rest)
	if len(inline) > 0 && RefusedWith(err, http.StatusUnprocessableEntity) {
		// GitHub does not say which comment it could not place.
		p.Log.WarnContext(ctx, "GitHub refused the inline comments; posting them in the summary", "error", err)
		err = p.createReview(ctx, page, nil, slices.Concat(inline, rest))
	}
	if err != nil {
		return fmt.Errorf("post the review: %w", err)
	}
	for _, f := range slices.Concat(inline, rest) {
		put(&p.state.Posted, f.ID, true)
	}
	return nil
}

func (p *pull) createReview(ctx context.Context, page templates.Page, inline, rest []tiers.Finding) error {
	review := &github.PullRequestReviewRequest{CommitID: &p.head, Event: new("COMMENT"), Body: new(page.Review(inline, rest))}
	for _, f := range inline {
		side := "RIGHT"
		if f.Removed {
			side = "LEFT"
		}
		comment := &github.DraftReviewComment{Path: &f.Path, Body: new(page.Comment(f)), Side: &side, Line: &f.EndLine}
		if f.Line < f.EndLine {
			comment.StartLine, comment.StartSide = &f.Line, &side
		}
		review.Comments = append(review.Comments, comment)
	}
	_, _, err := p.REST.PullRequests.CreateReview(ctx, p.job.Owner, p.job.Repo, p.job.Pull, review)
	return err
}

// markThreads brings each comment in line with its finding's status. The thread
// goes first, since the comment's marker is what says that both are done.
func (p *pull) markThreads(ctx context.Context, page templates.Page) error {
	findings := make(map[string]tiers.Finding, len(page.Findings))
	for _, f := range page.Findings {
		findings[f.ID] = f
	}
	var threads map[string]thread
	for _, c := range p.postedComments() {
		f, known := findings[c.finding]
		if !known || c.status == string(f.Status) {
			continue
		}
		var err error
		if p.CanPush && threads == nil {
			if threads, err = p.listThreads(ctx); err != nil {
				return fmt.Errorf("list the review threads: %w", err)
			}
		}
		if t, ok := threads[c.GetNodeID()]; ok && t.IsResolved != (f.Status != tiers.Open) {
			if err := p.resolve(ctx, t.ID, !t.IsResolved); err != nil {
				return fmt.Errorf("resolve the thread of %s: %w", f.ID, err)
			}
		}
		edit := &github.PullRequestComment{Body: new(page.Remark(c.GetBody(), f))}
		if _, _, err = p.REST.PullRequests.EditComment(ctx, p.job.Owner, p.job.Repo, c.GetID(), edit); err != nil && !gone(err) {
			return fmt.Errorf("mark the comment on %s: %w", f.ID, err)
		}
	}
	return nil
}

type thread struct {
	ID         string
	IsResolved bool
	Comments   struct{ Nodes []struct{ ID string } } `graphql:"comments(first: 1)"`
}

// listThreads returns the threads by the node id of their first comment.
func (p *pull) listThreads(ctx context.Context) (map[string]thread, error) {
	threads := map[string]thread{}
	variables := map[string]any{
		"owner": githubv4.String(p.job.Owner), "name": githubv4.String(p.job.Repo), "number": githubv4.Int(p.job.Pull), "after": (*githubv4.String)(nil),
	}
	for {
		var query struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						Nodes    []thread
						PageInfo struct {
							HasNextPage bool
							EndCursor   githubv4.String
						}
					} `graphql:"reviewThreads(first: 100, after: $after)"`
				} `graphql:"pullRequest(number: $number)"`
			} `graphql:"repository(owner: $owner, name: $name)"`
		}
		if err := p.GraphQL.Query(ctx, &query, variables); err != nil {
			return nil, err
		}
		page := query.Repository.PullRequest.ReviewThreads
		for _, t := range page.Nodes {
			for _, first := range t.Comments.Nodes {
				threads[first.ID] = t
			}
		}
		if !page.PageInfo.HasNextPage {
			return threads, nil
		}
		variables["after"] = &page.PageInfo.EndCursor
	}
}

func (p *pull) resolve(ctx context.Context, id string, resolved bool) error {
	type payload struct{ Thread struct{ ID string } }
	if resolved {
		var mutation struct {
			Result payload `graphql:"resolveReviewThread(input: $input)"`
		}
		return p.GraphQL.Mutate(ctx, &mutation, githubv4.ResolveReviewThreadInput{ThreadID: id}, nil)
	}
	var mutation struct {
		Result payload `graphql:"unresolveReviewThread(input: $input)"`
	}
	return p.GraphQL.Mutate(ctx, &mutation, githubv4.UnresolveReviewThreadInput{ThreadID: id}, nil)
}
