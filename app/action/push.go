package action

import (
	"context"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
)

// push is what a workflow is told of one. Unlike a webhook, it lists no files.
type push struct {
	Ref, Before, After string
	Forced             bool
	Commits            []pushed
}

type pushed struct{ ID string }

// pushConcerns tells which pull requests a push may have given another policy or
// merge base. Whatever cannot be looked up is taken to have changed. Nothing is
// remembered of their commits, so each one into the pushed branch costs a request.
func (e Event) pushConcerns(ctx context.Context, rest *github.Client) func(*github.PullRequest) bool {
	const mostListed = 2048
	p := e.facts.push
	if p.Ref == "refs/heads/"+e.facts.Repository.DefaultBranch && app.PolicyMayDiffer(ctx, rest, e.repo, p.Before, p.After) {
		return func(*github.PullRequest) bool { return true }
	}
	return func(pr *github.PullRequest) bool {
		if p.Ref != "refs/heads/"+pr.GetBase().GetRef() {
			return false
		}
		if p.Forced || len(p.Commits) == 0 || len(p.Commits) >= mostListed {
			return true
		}
		// Only the first page carries the diff.
		span, _, err := rest.Repositories.CompareCommits(ctx, e.repo.Owner, e.repo.Repo, p.After, pr.GetHead().GetSHA(), &github.ListOptions{PerPage: 1, Page: 2})
		return err != nil || slices.Contains(p.Commits, pushed{span.GetMergeBaseCommit().GetSHA()})
	}
}
