package debt

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// posted is the debt issue, if there is one, and what its marker says.
type posted struct {
	*github.Issue
	commit, trendFrom string
	// paid means that the last sweep found nothing, and so closed it.
	paid bool
}

var commitForm = regexp.MustCompile(`^[0-9a-f]{40}$`)

// since is the last other commit that was swept. Anyone who can write may have edited it.
func (p posted) since(tip string) string {
	for _, commit := range []string{p.commit, p.trendFrom} {
		if commit != tip && commitForm.MatchString(commit) {
			return commit
		}
	}
	return ""
}

func (t *tending) findIssue(ctx context.Context) (posted, error) {
	issues, err := app.All(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return t.REST.Issues.ListByRepo(ctx, t.job.Owner, t.job.Repo, &github.IssueListByRepoOptions{State: "all", Creator: t.Self.Login, Direction: "asc", ListOptions: page})
	})
	// If issues cannot be read they cannot be written either, and that is where it is said.
	if err != nil && !app.RefusedWith(err, http.StatusForbidden, http.StatusGone) {
		return posted{}, fmt.Errorf("list the issues: %w", err)
	}
	for _, issue := range issues {
		words, marked := templates.ReadMarker(issue.GetBody(), templates.DebtMarker)
		if !issue.IsPullRequest() && issue.GetUser().GetLogin() == t.Self.Login && (marked || issue.GetTitle() == templates.DebtTitle) {
			words = append(words, "", "", "")
			return posted{Issue: issue, commit: words[0], paid: words[1] == templates.DebtPaid, trendFrom: words[2]}, nil
		}
	}
	return posted{}, nil
}

// keepIssue closes the issue when the debt is paid and reopens it when debt is
// back. At other times its state is as people left it.
func (t *tending) keepIssue(ctx context.Context, issue posted, debt tiers.Debt, waiting []int) (err error) {
	body, paid := templates.DebtIssue(t.repo.GetHTMLURL(), debt, waiting), debt.Paid()
	change := &github.IssueRequest{Body: &body}
	switch {
	case issue.Issue == nil && paid:
	case issue.Issue == nil:
		change.Title = new(templates.DebtTitle)
		_, _, err = t.REST.Issues.Create(ctx, t.job.Owner, t.job.Repo, change)
	case strings.ReplaceAll(issue.GetBody(), "\r\n", "\n") != body:
		if paid && !issue.paid {
			change.State = new("closed")
		} else if issue.paid && !paid {
			change.State = new("open")
		}
		_, _, err = t.REST.Issues.Edit(ctx, t.job.Owner, t.job.Repo, issue.GetNumber(), change)
	}
	switch {
	case app.RefusedWith(err, http.StatusForbidden):
		t.problem(ctx, "The debt issue needs the permission `issues: write`. Grant it to the App, or set `issue: false` under `sweep`.")
	case app.RefusedWith(err, http.StatusGone):
		t.problem(ctx, "This repository has issues turned off. Turn them on, or set `issue: false` under `sweep`.")
	case err != nil:
		return fmt.Errorf("write the debt issue: %w", err)
	}
	return nil
}
