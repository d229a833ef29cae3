package server

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/tiers"
)

// reader turns one kind of event into the jobs that it calls for.
type reader func(ctx context.Context, s *Server, p payload) ([]queue.Event, error)

var readers = map[string]reader{
	"pull_request":                readPull,
	"issue_comment":               readComment,
	"pull_request_review":         readReview,
	"pull_request_review_comment": readReviewComment,
	"check_run":                   readCheckRun,
	"check_suite":                 readCheckSuite,
	"status":                      readStatus,
	"merge_group":                 readMergeGroup,
	"push":                        readPush,
	"installation":                readInstallation,
	"installation_repositories":   readSelection,
}

func when(wanted bool, e queue.Event) ([]queue.Event, error) {
	if !wanted {
		return nil, nil
	}
	return []queue.Event{e}, nil
}

// echo is true of the App's own writes. Other bots' pull requests are reviewed,
// and so are those that the App opens.
func (s *Server) echo(p payload) bool { return p.Sender.Login == s.GitHub.Known().Login }

func readPull(_ context.Context, s *Server, p payload) ([]queue.Event, error) {
	wanted := slices.Contains([]string{"opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "closed"}, p.Action) ||
		p.Action == "edited" && (p.Changes.Base != nil || p.Changes.Body != nil && !s.echo(p))
	if !wanted {
		return nil, nil
	}
	pr := p.PullRequest
	shape := app.Shape(&github.PullRequest{
		State: &pr.State, Body: &pr.Body, Draft: &pr.Draft, Head: &github.PullRequestBranch{SHA: &pr.Head.SHA}, Base: &github.PullRequestBranch{Ref: &pr.Base.Ref},
	})
	return when(pr.Number > 0, queue.Event{Job: p.pullJob(pr.Number), Head: pr.Head.SHA + " " + pr.State, Note: p.note(app.Changed, shape)})
}

func readComment(_ context.Context, s *Server, p payload) ([]queue.Event, error) {
	wanted := p.Action == "created" && p.Issue.PullRequest != nil && !s.echo(p) && app.MayCommand(p.Comment.Body)
	return when(wanted, queue.Event{Job: p.pullJob(p.Issue.Number), Note: p.note(app.Said, app.InTimeline.Key(p.Comment.ID))})
}

func readReview(_ context.Context, s *Server, p payload) ([]queue.Event, error) {
	decides := !strings.EqualFold(p.Review.State, "commented") || app.MayCommand(p.Review.Body)
	wanted := !s.echo(p) && (p.Action == "dismissed" || p.Action == "submitted" && decides)
	return when(wanted, queue.Event{Job: p.pullJob(p.PullRequest.Number), Note: p.note(app.Said, app.InReview.Key(p.Review.ID))})
}

func readReviewComment(_ context.Context, s *Server, p payload) ([]queue.Event, error) {
	wanted := p.Action == "created" && !s.echo(p) && (p.Comment.InReplyTo != 0 || app.MayCommand(p.Comment.Body))
	return when(wanted, queue.Event{Job: p.pullJob(p.PullRequest.Number), Note: p.note(app.Said, app.InThread.Key(p.Comment.ID))})
}

func readCheckRun(ctx context.Context, s *Server, p payload) ([]queue.Event, error) {
	run := p.CheckRun
	// The external id names the pull request even for a fork, where the event does not.
	job, ours := p.job(app.PullJob).ForRun(run.ExternalID, run.HeadSHA)
	switch p.Action {
	case "rerequested":
		return when(ours, queue.Event{Job: job, Note: p.note(app.Rerun, "")})
	case "requested_action":
		return when(ours, queue.Event{Job: job, Note: p.note(app.Clicked, p.RequestedAction.Identifier)})
	}
	if run.App.Slug+"[bot]" == s.GitHub.Known().Login {
		return nil, nil
	}
	return s.watchers(ctx, p, run.HeadSHA, tiers.CIRun{Name: run.Name, App: run.App.Slug})
}

func readStatus(ctx context.Context, s *Server, p payload) ([]queue.Event, error) {
	return s.watchers(ctx, p, p.SHA, tiers.CIRun{Name: p.Context, App: p.Sender.Login})
}

func (s *Server) watchers(ctx context.Context, p payload, commit string, run tiers.CIRun) ([]queue.Event, error) {
	return p.pullEvents(app.Watchers(ctx, s.storeOf(p), commit, run))
}

func (s *Server) storeOf(p payload) *store.Store {
	return store.Of(s.Queue.Redis, p.job(app.PullJob), nil)
}

func (p payload) pullEvents(pulls []int, err error) ([]queue.Event, error) {
	events := make([]queue.Event, len(pulls))
	for i, number := range pulls {
		events[i].Job = p.pullJob(number)
	}
	return events, err
}

func readCheckSuite(_ context.Context, _ *Server, p payload) ([]queue.Event, error) {
	job := p.job(app.CommitJob)
	job.Commit = p.CheckSuite.HeadSHA
	return when(p.Action == "rerequested", queue.Event{Job: job})
}

func readMergeGroup(_ context.Context, _ *Server, p payload) ([]queue.Event, error) {
	e := queue.Event{Job: p.job(app.GroupJob)}
	e.Job.Commit, e.Job.Branch = p.MergeGroup.HeadSHA, strings.TrimPrefix(p.MergeGroup.BaseRef, "refs/heads/")
	if p.Action == "checks_requested" {
		e.Note = p.note(app.Changed, "")
	}
	return when(e.Job.Commit != "", e)
}

// readPush wakes the pull requests whose policy or merge base a push may have
// changed, since GitHub tells them nothing.
func readPush(ctx context.Context, s *Server, p payload) ([]queue.Event, error) {
	const many = 200 // past this, waking all is cheaper than asking about each commit
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	if !isBranch || p.Deleted {
		return nil, nil
	}
	unknown := p.Forced || len(p.Commits) > many
	commits := make([]string, len(p.Commits))
	policy := len(p.Commits) == 0
	for i, c := range p.Commits {
		commits[i], policy = c.ID, policy || slices.ContainsFunc(slices.Concat(c.Added, c.Modified, c.Removed), tiers.IsPolicy)
	}
	job, isDefault := p.job(app.BranchJob), branch == p.Repository.DefaultBranch
	switch {
	case isDefault && (unknown || policy) && strings.EqualFold(p.Repository.Name, app.DefaultsRepo):
		return s.defaultChanged(ctx, p)
	case isDefault && (unknown || policy):
		return []queue.Event{{Job: job}}, nil
	case unknown:
		job.Branch = branch
		return []queue.Event{{Job: job}}, nil
	}
	return p.pullEvents(app.Overtaken(ctx, s.storeOf(p), branch, commits))
}

// defaultChanged wakes the open pull requests of a whole installation.
func (s *Server) defaultChanged(ctx context.Context, p payload) ([]queue.Event, error) {
	if err := app.ForgetDefault(ctx, store.Shared(s.Queue.Redis), p.Installation.ID); err != nil {
		return nil, err
	}
	return []queue.Event{{Job: app.Job{Kind: rosterJob, Routine: app.BranchJob, Installation: p.Installation.ID}}}, nil
}

// readSelection also notices the App gaining or losing sight of the default policy.
func readSelection(ctx context.Context, s *Server, p payload) ([]queue.Event, error) {
	events, err := readRemoval(ctx, s, p)
	if err != nil || !slices.ContainsFunc(slices.Concat(p.Added, p.Removed), func(r selected) bool {
		return strings.HasSuffix(strings.ToLower(r.FullName), "/"+app.DefaultsRepo)
	}) {
		return events, err
	}
	woken, err := s.defaultChanged(ctx, p)
	return append(events, woken...), err
}
