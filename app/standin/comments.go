package standin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"
)

// noteKind is also the prefix of the note's node id.
type noteKind string

const (
	timelineComment noteKind = "IC"
	reviewSummary   noteKind = "PRR"
	reviewComment   noteKind = "PRRC"
)

// note is anything that someone wrote on a pull request or an issue.
type note struct {
	repo            *Repo
	kind            noteKind
	id              int64
	number          int
	author          *account
	body            string
	created, edited time.Time

	state  ReviewState // of a review
	commit string      // of a review

	review *note // of a review comment
	thread *thread
	thumbs []thumb
}

// Comment is a comment in the timeline or in a thread.
type Comment struct {
	ID           int64
	Author, Body string
	Created      time.Time
	Edited       bool
}

// Comments lists the timeline's comments, oldest first.
func (p *Pull) Comments() []Comment {
	defer p.repo.s.lock()()
	return each(p.notes(timelineComment), (*note).snapshot)
}

// Comment writes in the timeline and returns the comment's id.
func (p *Pull) Comment(by, body string) (int64, error) {
	defer p.repo.s.lock()()
	if err := checkComment(body); err != nil {
		return 0, err
	}
	return p.repo.comment(p.number, by, body).id, nil
}

// EditComment replaces the text of anyone's timeline comment, review comment or review.
func (p *Pull) EditComment(by string, id int64, body string) error {
	return p.withNote(id, func(n *note) error {
		if err := checkComment(body); err != nil {
			return err
		}
		n.edit(by, body)
		return nil
	})
}

// DeleteComment deletes anyone's timeline comment, review comment, or review with its comments.
// A thread goes with its last comment.
func (p *Pull) DeleteComment(by string, id int64) error {
	return p.withNote(id, func(n *note) error {
		n.delete(by)
		return nil
	})
}

func (p *Pull) withNote(id int64, change func(*note) error) error {
	defer p.repo.s.lock()()
	n := find(p.repo.notes, func(n *note) bool { return n.id == id && n.number == p.number })
	if n == nil {
		return fmt.Errorf("#%d has no comment or review %d", p.number, id)
	}
	return change(n)
}

func (r *Repo) findNote(kind noteKind, id int64) *note {
	return find(r.notes, func(n *note) bool { return n.kind == kind && n.id == id })
}

func (r *Repo) notesOn(number int, kind noteKind) []*note {
	return where(r.notes, func(n *note) bool { return n.number == number && n.kind == kind && (n.review == nil || !n.pending()) })
}

func (p *Pull) notes(kind noteKind) []*note { return p.repo.notesOn(p.number, kind) }

func (r *Repo) addNote(kind noteKind, number int, by, body string) *note {
	n := &note{repo: r, kind: kind, id: r.s.nextID(), number: number, author: r.s.account(by), body: body, created: r.s.Now()}
	r.notes = append(r.notes, n)
	if p := r.findPull(number); p != nil {
		p.state.updated = n.created
	}
	return n
}

func (r *Repo) comment(number int, by, body string) *note {
	n := r.addNote(timelineComment, number, by, body)
	n.emit("created", by, nil)
	return n
}

func (n *note) pull() *Pull { return n.repo.findPull(n.number) }

func (n *note) pending() bool {
	return n.state == ReviewPending || n.review != nil && n.review.pending()
}

func (n *note) snapshot() Comment {
	return Comment{ID: n.id, Author: n.author.login, Body: n.body, Created: n.created, Edited: !n.edited.IsZero()}
}

func (n *note) updated() *github.Timestamp {
	if n.edited.IsZero() {
		return stamp(n.created)
	}
	return stamp(n.edited)
}

func (n *note) edit(by, body string) {
	if was := n.body; was != body {
		n.body, n.edited = body, n.repo.s.Now()
		n.emit("edited", by, &github.EditChange{Body: &github.EditBody{From: &was}})
	}
}

func (n *note) delete(by string) {
	for _, child := range where(n.repo.notes, func(other *note) bool { return other.review == n }) {
		child.delete(by)
	}
	n.repo.notes = where(n.repo.notes, func(other *note) bool { return other != n })
	// GitHub has no event for a deleted review.
	if n.kind != reviewSummary {
		n.emit("deleted", by, nil)
	}
	if t := n.thread; t != nil {
		t.comments = where(t.comments, func(other *note) bool { return other != n })
		t.pull.threads = slices.DeleteFunc(t.pull.threads, func(t *thread) bool { return len(t.comments) == 0 })
	}
}

func (n *note) emit(action, by string, changes *github.EditChange) {
	r, p := n.repo, n.pull()
	switch {
	case n.pending():
	case n.kind == timelineComment:
		emit(r, "issue_comment", action, by, github.IssueCommentEvent{Issue: r.issueJSON(n.number), Comment: n.commentJSON(), Changes: changes})
	case n.kind == reviewComment:
		emit(r, "pull_request_review_comment", action, by,
			github.PullRequestReviewCommentEvent{PullRequest: p.json(p.state), Comment: n.reviewCommentJSON(), Changes: changes})
	default:
		review := n.reviewJSON()
		review.State = new(strings.ToLower(review.GetState())) // Only REST has it in capitals.
		emit(r, "pull_request_review", action, by, struct {
			github.PullRequestReviewEvent
			Changes *github.EditChange `json:"changes,omitempty"`
		}{github.PullRequestReviewEvent{PullRequest: p.json(p.state), Review: review}, changes})
	}
}

func (n *note) nodeID() *string { return nodeID(string(n.kind), n.id) }

// anchor is the fragment of the note's html_url.
func (n *note) anchor() string {
	switch n.kind {
	case reviewSummary:
		return fmt.Sprint("pullrequestreview-", n.id)
	case reviewComment:
		return fmt.Sprint("discussion_r", n.id)
	}
	return fmt.Sprint("issuecomment-", n.id)
}

func (n *note) htmlURL() *string {
	kind := "pull"
	if n.pull() == nil {
		kind = "issues"
	}
	return new(fmt.Sprintf("%s/%s/%d#%s", n.repo.URL(), kind, n.number, n.anchor()))
}

func (n *note) commentJSON() *github.IssueComment {
	return &github.IssueComment{
		ID: &n.id, NodeID: n.nodeID(), Body: &n.body, User: n.repo.s.userJSON(n.author), HTMLURL: n.htmlURL(),
		AuthorAssociation: n.repo.association(n.author), CreatedAt: stamp(n.created), UpdatedAt: n.updated(), Reactions: n.reactionsJSON(),
		IssueURL: new(fmt.Sprintf("%s/issues/%d", n.repo.apiURL(), n.number)),
	}
}

// Thumb is a reaction.
type Thumb string

// The two thumbs.
const (
	ThumbUp   Thumb = "+1"
	ThumbDown Thumb = "-1"
)

type thumb struct {
	id      int64
	by      *account
	content Thumb
	created time.Time
}

// React puts a thumb on a comment. GitHub sends no webhook for it and leaves updated_at alone.
func (p *Pull) React(by string, id int64, content Thumb) error {
	return p.withNote(id, func(n *note) error {
		s := p.repo.s
		if !slices.ContainsFunc(n.thumbs, func(t thumb) bool { return t.by == s.account(by) && t.content == content }) {
			n.thumbs = append(n.thumbs, thumb{s.nextID(), s.account(by), content, s.Now()})
		}
		return nil
	})
}

func (n *note) thumbsOf(content Thumb) []thumb {
	return where(n.thumbs, func(t thumb) bool { return content == "" || t.content == content })
}

func (n *note) reactionsJSON() *github.Reactions {
	return &github.Reactions{TotalCount: new(len(n.thumbs)), PlusOne: new(len(n.thumbsOf(ThumbUp))), MinusOne: new(len(n.thumbsOf(ThumbDown)))}
}
