package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/templates"
)

// talk is all that has been written on a pull request.
type talk struct {
	reviews  []*github.PullRequestReview
	timeline []*github.IssueComment
	threads  []*github.PullRequestComment
}

// Place is where on a pull request something was written.
type Place string

// The places.
const (
	InReview   Place = "review"
	InTimeline Place = "comment"
	InThread   Place = "thread"
)

// Key names a review or a comment.
func (p Place) Key(id int64) string { return fmt.Sprintf("%s/%d", p, id) }

// message is a review or a comment of either kind.
type message struct {
	key, nodeID, body string
	by                *github.User
	at                time.Time
	// commit is what a review was made on, and thread the first comment of a review comment's thread.
	commit string
	thread int64
}

func (p *pull) readReviews(ctx context.Context) (err error) {
	p.talk.reviews, err = All(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return p.REST.PullRequests.ListReviews(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &page)
	})
	return err
}

func (p *pull) readTimeline(ctx context.Context) (err error) {
	p.talk.timeline, err = All(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return p.REST.Issues.ListComments(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &github.IssueListCommentsOptions{ListOptions: page})
	})
	return err
}

func (p *pull) readThreads(ctx context.Context) (err error) {
	p.talk.threads, err = All(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return p.REST.PullRequests.ListComments(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &github.PullRequestListCommentsOptions{ListOptions: page})
	})
	return err
}

func reviewMessage(r *github.PullRequestReview) message {
	return message{key: InReview.Key(r.GetID()), nodeID: r.GetNodeID(), body: r.GetBody(), by: r.User, at: r.GetSubmittedAt().Time, commit: r.GetCommitID()}
}

// messages lists everything, oldest first.
func (t talk) messages() []message {
	var ms []message
	for _, r := range t.reviews {
		if r.GetState() != "PENDING" {
			ms = append(ms, reviewMessage(r))
		}
	}
	for _, c := range t.timeline {
		ms = append(ms, message{key: InTimeline.Key(c.GetID()), nodeID: c.GetNodeID(), body: c.GetBody(), by: c.User, at: c.GetCreatedAt().Time})
	}
	for _, c := range t.threads {
		ms = append(ms, message{
			key: InThread.Key(c.GetID()), nodeID: c.GetNodeID(), body: c.GetBody(), by: c.User, at: c.GetCreatedAt().Time, thread: cmp.Or(c.GetInReplyTo(), c.GetID()),
		})
	}
	slices.SortStableFunc(ms, func(a, b message) int { return a.at.Compare(b.at) })
	return ms
}

func (t talk) has(key string) bool {
	return slices.ContainsFunc(t.messages(), func(m message) bool { return m.key == key })
}

// marks returns the words of each marker of a kind in what the App wrote, oldest first.
func (p *pull) marks(kind templates.MarkerKind) [][]string {
	var marks [][]string
	for _, m := range p.talk.messages() {
		if words, _ := templates.ReadMarker(m.body, kind); p.wrote(m.by) && len(words) > 0 {
			marks = append(marks, words)
		}
	}
	return marks
}

// posted is the App's inline comment on a finding.
type posted struct {
	*github.PullRequestComment
	finding, status string
}

func (p *pull) postedComments() []posted {
	var comments []posted
	for _, c := range p.talk.threads {
		if words, _ := templates.ReadMarker(c.GetBody(), templates.FindingMarker); p.wrote(c.User) && len(words) == 2 {
			comments = append(comments, posted{c, words[0], words[1]})
		}
	}
	return comments
}

// findingOf is the id of the finding that a thread is about, if it is one of the App's.
func (p *pull) findingOf(thread int64) string {
	for _, c := range p.postedComments() {
		if c.GetID() == thread {
			return c.finding
		}
	}
	return ""
}
