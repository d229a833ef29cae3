package app

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// JobKind is what a job looks at.
type JobKind string

// The kinds of job.
const (
	PullJob  JobKind = "pull"
	GroupJob JobKind = "group"
	// CommitJob re-runs whatever has a check on a commit.
	CommitJob JobKind = "commit"
	// BranchJob wakes the open pull requests into a branch, or all with no branch.
	BranchJob JobKind = "branch"
	// PatrolJob wakes the pull requests whose webhooks were lost.
	PatrolJob JobKind = "patrol"
)

// Job names one thing to make right.
type Job struct {
	Kind         JobKind `json:"kind"`
	Installation int64   `json:"installation"`
	RepoID       int64   `json:"repo_id"`
	Owner        string  `json:"owner"`
	Repo         string  `json:"repo"`

	Pull   int    `json:"pull,omitempty"`
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Routine is the kind of job that this one starts in each repository.
	Routine JobKind `json:"routine,omitempty"`
}

// Key is equal for jobs that would do the same work.
func (j Job) Key() string {
	subject := j.Commit + j.Branch
	if j.Kind == PullJob {
		subject = strconv.Itoa(j.Pull)
	} else if j.RepoID == 0 {
		subject = fmt.Sprint(j.Routine, j.Installation)
	}
	return fmt.Sprintf("%d:%s:%s", j.RepoID, j.Kind, subject)
}

// ForPull is the job for a pull request of the same repository.
func (j Job) ForPull(number int) Job {
	j.Kind, j.Pull, j.Commit, j.Branch = PullJob, number, "", ""
	return j
}

// ForRun is the job that wrote a check run with that external id on that commit.
func (j Job) ForRun(externalID, commit string) (Job, bool) {
	kind, subject, _ := strings.Cut(externalID, "/")
	if JobKind(kind) == GroupJob {
		j.Kind, j.Pull, j.Commit, j.Branch = GroupJob, 0, commit, subject
		return j, true
	}
	number, err := strconv.Atoi(subject)
	return j.ForPull(number), err == nil && JobKind(kind) == PullJob
}

func (j Job) externalID() string {
	if j.Kind == GroupJob {
		return string(GroupJob) + "/" + j.Branch
	}
	return fmt.Sprintf("%s/%d", PullJob, j.Pull)
}

// Shape is a digest of all in a pull request that a verdict depends on.
func Shape(pr *github.PullRequest) string {
	own := authorText(pr)
	return tiers.Digest(pr.GetHead().GetSHA(), pr.GetBase().GetRef(), pr.GetState(), strconv.FormatBool(pr.GetDraft()),
		string(tiers.Declared(own)), contract.NamedPlan(own))
}

func authorText(pr *github.PullRequest) string { return templates.Splice(pr.GetBody(), "") }
