package action

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/server"
)

// Event is what started the workflow.
type Event struct {
	name string
	body []byte
	// repo is a job with only the repository filled in.
	repo  app.Job
	facts facts
}

// facts are the fields of the events that the server does not read, or not without Redis.
type facts struct {
	Repository struct {
		ID            int64
		Name          string
		Owner         struct{ Login string }
		DefaultBranch string `json:"default_branch"`
	}
	WorkflowRun struct {
		HeadSHA        string             `json:"head_sha"`
		HeadBranch     string             `json:"head_branch"`
		HeadRepository struct{ ID int64 } `json:"head_repository"`
	} `json:"workflow_run"`
	CheckRun struct {
		HeadSHA string `json:"head_sha"`
	} `json:"check_run"`
	SHA string // of a status
	push
}

var (
	// untrusted events run the workflow file of the pull request under review.
	untrusted = []string{"pull_request", "pull_request_review", "pull_request_review_comment"}
	// direct events name their job, as the webhook that each maps to does.
	direct = map[string]string{"pull_request_target": "pull_request", "issue_comment": "issue_comment", "merge_group": "merge_group"}
	// indirect events are matched against the open pull requests.
	indirect = []string{"workflow_run", "check_run", "status", "push", "workflow_dispatch"}
)

// ParseEvent refuses an event on which a pull request could set its own exam.
func ParseEvent(name string, body []byte) (Event, error) {
	e := Event{name: name, body: bytes.TrimPrefix(body, []byte("\ufeff"))}
	if slices.Contains(untrusted, name) {
		return e, fmt.Errorf("a %s event runs the pull request's own copy of the workflow, so Tiergate does not gate on it; "+
			"use pull_request_target, and the relay workflow for reviews", name)
	}
	if direct[name] == "" && !slices.Contains(indirect, name) {
		return e, fmt.Errorf("the event %q is not one that Tiergate acts on; `tiergate init --action` writes a workflow with those that are", name)
	}
	if err := json.Unmarshal(e.body, &e.facts); err != nil {
		return e, fmt.Errorf("GITHUB_EVENT_PATH does not hold the JSON of a %s event: %w", name, err)
	}
	repo := e.facts.Repository
	if e.repo = (app.Job{RepoID: repo.ID, Owner: repo.Owner.Login, Repo: repo.Name}); repo.ID == 0 {
		return e, errors.New("the event at GITHUB_EVENT_PATH names no repository")
	}
	return e, nil
}

// Jobs lists what the event calls for. A pull request that is named gets a job
// whatever the event says, because GitHub keeps only the newest waiting run of a
// concurrency group, and this run may have displaced one that mattered.
func (e Event) Jobs(ctx context.Context, rest *github.Client, pull int) (jobs []app.Wake, err error) {
	if webhook := direct[e.name]; webhook != "" {
		jobs, err = server.JobsFor(ctx, webhook, e.body)
	} else if pull == 0 {
		jobs, err = e.concerned(ctx, rest)
	}
	if pull != 0 && (len(jobs) != 1 || jobs[0].Job.Pull != pull) {
		jobs = []app.Wake{{Job: e.repo.ForPull(pull)}}
	}
	return jobs, err
}

// concerned lists the open pull requests, since a CI event's own list is empty for forks.
func (e Event) concerned(ctx context.Context, rest *github.Client) ([]app.Wake, error) {
	pulls, err := app.Pulls(ctx, rest, e.repo, github.PullRequestListOptions{State: "open"})
	if err != nil {
		return nil, err
	}
	concerns := e.concerns
	if e.name == "push" && len(pulls) > 0 {
		concerns = e.pushConcerns(ctx, rest)
	}
	var jobs []app.Wake
	for _, pr := range pulls {
		if concerns(pr) {
			jobs = append(jobs, app.Wake{Job: e.repo.ForPull(pr.GetNumber())})
		}
	}
	return jobs, nil
}

func (e Event) concerns(pr *github.PullRequest) bool {
	head, run := pr.GetHead(), e.facts.WorkflowRun
	return e.name == "workflow_dispatch" || head.GetSHA() == cmp.Or(run.HeadSHA, e.facts.CheckRun.HeadSHA, e.facts.SHA) ||
		head.GetRef() == run.HeadBranch && head.GetRepo().GetID() == run.HeadRepository.ID
}
