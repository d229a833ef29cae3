package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"
)

// All reads every page of a list.
func All[T any](page func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var items []T
	for options := (github.ListOptions{PerPage: 100}); ; {
		more, resp, err := page(options)
		if err != nil {
			return nil, err
		}
		if items = append(items, more...); resp.NextPage == 0 {
			return items, nil
		}
		options.Page = resp.NextPage
	}
}

// RefusedWith reports whether GitHub answered with one of the statuses. A rate limit
// has an error type of its own, and is never a refusal.
func RefusedWith(err error, statuses ...int) bool {
	answer, ok := errors.AsType[*github.ErrorResponse](err)
	return ok && slices.Contains(statuses, answer.Response.StatusCode) &&
		answer.Response.Header.Get("Retry-After") == "" && answer.Response.Header.Get("X-RateLimit-Remaining") != "0"
}

// gone reports whether what was to be read or written no longer can be.
func gone(err error) bool {
	return RefusedWith(err, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity)
}

// Pulls lists the pull requests of a job's repository.
func Pulls(ctx context.Context, rest *github.Client, job Job, options github.PullRequestListOptions) ([]*github.PullRequest, error) {
	pulls, err := All(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		options.ListOptions = page
		return rest.PullRequests.List(ctx, job.Owner, job.Repo, &options)
	})
	if err != nil {
		return nil, fmt.Errorf("list the pull requests: %w", err)
	}
	return pulls, nil
}

func (r *run) pullsInto(ctx context.Context, branch, state string) ([]*github.PullRequest, error) {
	return Pulls(ctx, r.REST, r.job, github.PullRequestListOptions{State: state, Base: branch})
}

// CheckRuns lists those on a commit of a job's repository, oldest first.
func CheckRuns(ctx context.Context, rest *github.Client, job Job, commit string, options github.ListCheckRunsOptions) ([]*github.CheckRun, error) {
	runs, err := All(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
		options.ListOptions = page
		found, resp, err := rest.Checks.ListCheckRunsForRef(ctx, job.Owner, job.Repo, commit, &options)
		if err != nil {
			return nil, nil, fmt.Errorf("list the checks of %.10s: %w", commit, err)
		}
		return found.CheckRuns, resp, nil
	})
	slices.SortFunc(runs, func(a, b *github.CheckRun) int { return cmp.Compare(a.GetID(), b.GetID()) })
	return runs, err
}

// branchRef names a branch in full, so that no tag can stand in for it.
func branchRef(branch string) string { return "refs/heads/" + branch }

// compare finds a commit's merge base with a base, the base's own commit, and the
// first hundred commits that the base lacks.
func (r *run) compare(ctx context.Context, base, commit string) (*github.CommitsComparison, error) {
	c, _, err := r.REST.Repositories.CompareCommits(ctx, r.job.Owner, r.job.Repo, base, commit, &github.ListOptions{PerPage: 100})
	if RefusedWith(err, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout) {
		// Only the first page carries the diff, which GitHub may give up on and we do not need.
		c, _, err = r.REST.Repositories.CompareCommits(ctx, r.job.Owner, r.job.Repo, base, commit, &github.ListOptions{PerPage: 1, Page: 2})
	}
	if err != nil {
		return nil, fmt.Errorf("compare %.10s with %s: %w", commit, base, err)
	}
	return c, nil
}

// listsAll is false where GitHub has left some of the commits out.
func listsAll(c *github.CommitsComparison) bool { return len(c.Commits) == c.GetTotalCommits() }

func includes(c *github.CommitsComparison, commit string) bool {
	return slices.ContainsFunc(c.Commits, func(listed *github.RepositoryCommit) bool { return listed.GetSHA() == commit })
}

func (r *run) tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := r.REST.Git.GetRef(ctx, r.job.Owner, r.job.Repo, "heads/"+branch)
	if err != nil {
		return "", fmt.Errorf("read the branch %s: %w", branch, err)
	}
	return ref.GetObject().GetSHA(), nil
}

func (r *run) wrote(user *github.User) bool { return user.GetLogin() == r.Self.Login }
