package standin

import (
	"cmp"
	"net/http"

	"github.com/google/go-github/v66/github"
)

func (n *note) reviewJSON() *github.PullRequestReview {
	review := &github.PullRequestReview{
		ID: &n.id, NodeID: n.nodeID(), User: n.repo.s.userJSON(n.author), Body: &n.body, State: new(string(n.state)), CommitID: &n.commit,
		HTMLURL: n.htmlURL(), PullRequestURL: new(n.pull().apiURL()), AuthorAssociation: n.repo.association(n.author),
	}
	if !n.pending() {
		review.SubmittedAt = stamp(n.created)
	}
	return review
}

func (n *note) reviewCommentJSON() *github.PullRequestComment {
	t := n.thread
	comment := &github.PullRequestComment{
		ID: &n.id, NodeID: n.nodeID(), PullRequestReviewID: &n.review.id, User: n.repo.s.userJSON(n.author), Body: &n.body,
		Path: &t.Path, DiffHunk: new(t.diffHunk()), Side: new(string(t.Side)), OriginalLine: &t.Line, SubjectType: new("line"),
		CommitID: &t.review.commit, OriginalCommitID: &t.review.commit, Reactions: n.reactionsJSON(),
		CreatedAt: stamp(n.created), UpdatedAt: n.updated(), AuthorAssociation: n.repo.association(n.author),
		HTMLURL: n.htmlURL(), PullRequestURL: new(t.pull.apiURL()),
	}
	if t.StartLine != 0 {
		comment.OriginalStartLine, comment.StartSide = &t.StartLine, new(string(t.StartSide))
	}
	if !t.outdated {
		comment.Line, comment.CommitID = new(t.Line+t.shift), new(t.pull.state.head)
		if t.StartLine != 0 {
			comment.StartLine = new(t.StartLine + t.shift)
		}
	}
	if first := t.comments[0]; first != n {
		comment.InReplyTo = &first.id
	}
	return comment
}

// listReviews shows a pending review to its author alone.
func listReviews(c *call) reply {
	reviews := where(c.pull.notes(reviewSummary), func(n *note) bool { return !n.pending() || n.author.login == appLogin })
	return ok(page(c, reviews, (*note).reviewJSON))
}

func createReview(c *call) reply {
	var asked struct {
		Commit      string `json:"commit_id"`
		Body, Event string
		Comments    []InlineComment
	}
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	state := map[string]ReviewState{
		"": ReviewPending, "COMMENT": ReviewCommented, "APPROVE": ReviewApproved, "REQUEST_CHANGES": ReviewChangesRequested,
	}[asked.Event]
	switch {
	case state == "":
		return failed(unprocessable("Event must be APPROVE, REQUEST_CHANGES or COMMENT"))
	case asked.Body == "" && state != ReviewApproved && state != ReviewPending:
		return failed(unprocessable("Body is required unless the review approves"))
	}
	review, err := c.pull.review(ReviewSpec{By: appLogin, State: state, Body: asked.Body, Commit: asked.Commit, Comments: asked.Comments}, false)
	switch {
	case err != nil:
		return failed(err)
	case len(asked.Comments) > 30:
		return failed(refuse(http.StatusBadGateway, "Server Error"))
	}
	return ok(review.reviewJSON())
}

func listReviewComments(c *call) reply {
	return ok(page(c, c.pull.notes(reviewComment), (*note).reviewCommentJSON))
}

// createReply serves both ways to reply: the comment's id in the path, or as in_reply_to.
func createReply(c *call) reply {
	var asked struct {
		Body string
		To   int64 `json:"in_reply_to"`
	}
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	id := cmp.Or(c.id("id"), asked.To)
	n := find(c.pull.notes(reviewComment), func(n *note) bool { return n.id == id })
	switch {
	case id == 0:
		return failed(invalid("The stand-in takes a new thread only as part of a review"))
	case n == nil:
		return failed(notFound())
	case n.thread.comments[0] != n:
		return failed(invalid("Replies to replies are not supported"))
	}
	if err := checkComment(asked.Body); err != nil {
		return failed(err)
	}
	return created(n.thread.reply(appLogin, asked.Body).reviewCommentJSON())
}

func updateReviewComment(c *call) reply {
	n := c.repo.findNote(reviewComment, c.id("id"))
	if n == nil {
		return failed(notFound())
	}
	body, err := c.text()
	if err != nil {
		return failed(err)
	}
	n.edit(appLogin, body)
	return ok(n.reviewCommentJSON())
}

func listReactions(c *call) reply {
	n := c.repo.findNote(reviewComment, c.id("id"))
	if n == nil {
		return failed(notFound())
	}
	type reaction struct {
		github.Reaction
		Created *github.Timestamp `json:"created_at"`
	}
	return ok(page(c, n.thumbsOf(Thumb(c.query("content"))), func(t thumb) reaction {
		return reaction{github.Reaction{ID: &t.id, NodeID: nodeID("REA", t.id), User: c.s.userJSON(t.by), Content: new(string(t.content))}, stamp(t.created)}
	}))
}
