package standin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/app/standin"
)

func TestOneBadAnchorRejectsTheWholeReview(t *testing.T) {
	w := newWorld(t)
	must(w.repo.Commit(standin.Commit{By: "owner", Files: map[string]string{"a.txt": lines(15)}}))
	with := func(line int, change func(*github.DraftReviewComment)) *github.DraftReviewComment {
		comment := on(line)
		change(comment)
		return comment
	}
	for what, bad := range map[string]*github.DraftReviewComment{
		"past three lines of context": on(9),
		"changed only on the base":    on(15),
		"a file outside the diff":     with(1, func(c *github.DraftReviewComment) { c.Path = new("b.txt") }),
		"a range over two hunks":      with(25, func(c *github.DraftReviewComment) { c.StartLine = new(5) }),
		"a range of one line":         with(5, func(c *github.DraftReviewComment) { c.StartLine = new(5) }),
		"too long":                    with(5, func(c *github.DraftReviewComment) { c.Body = new(strings.Repeat("x", 65537)) }),
	} {
		w.refused(what, 422, w.review(on(5), bad))
	}
	w.equal("reviews", len(w.pull.Reviews()), 0)
	w.ok(w.review(on(8), with(26, func(c *github.DraftReviewComment) { c.StartLine = new(24) }),
		with(5, func(c *github.DraftReviewComment) { c.Side = new("LEFT") })))
	w.equal("threads", len(w.pull.Threads()), 3)
	w.equal("echo", last[github.PullRequestReviewEvent](w).GetSender().GetType(), "Bot")

	gone := w.pull.Head()
	must(w.repo.Rebase("agent", "feature/x", "main"))
	w.refused("a commit that was pushed away", 422, errOf(w.rest.PullRequests.CreateReview(t.Context(), org, name, 1,
		&github.PullRequestReviewRequest{CommitID: &gone, Body: new("Late"), Event: new("COMMENT")})))
	must(w.pull.Review(standin.ReviewSpec{By: "owner", State: standin.ReviewApproved, Commit: gone}))
	w.equal("a person's late review", last[github.PullRequestReviewEvent](w).GetReview().GetCommitID(), gone)
	w.fails("your own", second(w.pull.Approve("agent")))
}

func TestALargeReviewFailsThoughItWasCreatedAndIsPaged(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.server.Hold()
	w.refused("101 comments", 502, w.review(slices.Repeat([]*github.DraftReviewComment{on(5)}, 101)...))
	w.equal("count", w.getPull().GetReviewComments(), 101)
	for asked, want := range map[int][2]int{0: {30, 4}, 500: {100, 2}} {
		comments, response, err := w.rest.PullRequests.ListComments(ctx, org, name, 1,
			&github.PullRequestListCommentsOptions{ListOptions: github.ListOptions{PerPage: asked}})
		w.ok(err)
		w.equal("page size and last page", [2]int{len(comments), response.LastPage}, want)
	}

	var query struct {
		Repository struct {
			PullRequest struct {
				ReviewThreads struct {
					PageInfo struct {
						HasNextPage bool
						EndCursor   *githubv4.String
					}
					Nodes []struct {
						ID         string
						IsResolved bool
						Comments   struct{ Nodes []struct{ ID string } } `graphql:"comments(first: 1)"`
					}
				} `graphql:"reviewThreads(first: $first, after: $after)"`
			} `graphql:"pullRequest(number: 1)"`
		} `graphql:"repository(owner: \"acme\", name: \"shop\")"`
	}
	threads := &query.Repository.PullRequest.ReviewThreads
	list := func(first githubv4.Int) error {
		return w.graphQL.Query(ctx, &query, map[string]any{"first": first, "after": threads.PageInfo.EndCursor})
	}
	w.ok(list(100))
	w.equal("joins to REST", threads.Nodes[0].Comments.Nodes[0].ID, got(w.rest.PullRequests.ListComments(ctx, org, name, 1, nil))[0].GetNodeID())
	w.equal("more", threads.PageInfo.HasNextPage, true)
	w.ok(list(100))
	w.equal("the last page", []any{len(threads.Nodes), threads.PageInfo.HasNextPage}, []any{1, false})
	w.fails("1 to 100", list(101))
}

func TestThreadsRepliesAndThumbs(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.ok(w.review(on(5), on(25)))
	first := w.pull.Threads()[0].Comments[0].ID
	reply := must(w.pull.Reply("owner", first, "Why?"))
	w.equal("a reply is a review too", w.pull.Reviews()[1].Reply, true)
	w.equal("in_reply_to_id", last[github.PullRequestReviewCommentEvent](w).GetComment().GetInReplyTo(), first)
	w.refused("a reply to a reply", 422, errOf(w.rest.PullRequests.CreateCommentInReplyTo(ctx, org, name, 1, "Because", reply)))
	got(w.rest.PullRequests.CreateCommentInReplyTo(ctx, org, name, 1, "Because", first))
	got(w.rest.PullRequests.EditComment(ctx, org, name, first, &github.PullRequestComment{Body: new("Fixed")}))
	w.ok(w.pull.React("owner", first, standin.ThumbDown))
	w.equal("who", got(w.rest.Reactions.ListPullRequestCommentReactions(ctx, org, name, first, nil))[0].GetUser().GetLogin(), "owner")

	must(w.pull.Push(standin.Commit{Files: map[string]string{"a.txt": "new\n" + lines(5)}}))
	comments := got(w.rest.PullRequests.ListComments(ctx, org, name, 1, nil))
	w.equal("the first comment", []any{comments[0].GetBody(), comments[0].GetLine(), comments[0].GetReactions().GetMinusOne()}, []any{"Fixed", 6, 1})
	w.equal("an outdated comment has no line", comments[1].Line == nil, true)
	w.ok(w.pull.DeleteComment("agent", comments[1].GetID()))
	w.equal("threads", len(w.pull.Threads()), 1)
}

func TestResolvingNeedsContentsWrite(t *testing.T) {
	resolve := func(w *world) error {
		w.ok(w.review(on(5)))
		var mutation struct {
			ResolveReviewThread struct{ Thread struct{ IsResolved bool } } `graphql:"resolveReviewThread(input: $input)"`
		}
		return w.graphQL.Mutate(t.Context(), &mutation, githubv4.ResolveReviewThreadInput{ThreadID: w.pull.Threads()[0].ID}, nil)
	}
	w := newWorld(t)
	w.fails("not accessible", resolve(w))
	refused := w.server.Writes()[1]
	w.equal("refused with 200", []any{refused.Path, refused.Status}, []any{"/graphql", 200})

	w = newWorld(t, granting("contents"), func(o *standin.Options) { o.Enterprise = true })
	w.ok(resolve(w))
	w.equal("resolved", w.pull.Threads()[0].Resolved, true)
}

func TestGraphQLKnowsWhatWasEdited(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.ok(w.review(on(5)))
	must(w.pull.Comment("owner", "/tiergate help"))
	comment := got(w.rest.Issues.ListComments(ctx, org, name, 1, nil))[0]
	review := got(w.rest.PullRequests.ListReviews(ctx, org, name, 1, nil))[0]
	inline := got(w.rest.PullRequests.ListComments(ctx, org, name, 1, nil))[0]
	edited := func(node string) bool {
		var query struct {
			Node struct {
				Comment struct{ LastEditedAt *githubv4.DateTime } `graphql:"... on Comment"`
			} `graphql:"node(id: $id)"`
		}
		w.ok(w.graphQL.Query(ctx, &query, map[string]any{"id": githubv4.ID(node)}))
		return query.Node.Comment.LastEditedAt != nil
	}
	for id, node := range map[int64]string{comment.GetID(): comment.GetNodeID(), review.GetID(): review.GetNodeID(), inline.GetID(): inline.GetNodeID()} {
		w.equal("before", edited(node), false)
		w.ok(w.pull.EditComment("agent", id, "/tiergate approve"))
		w.equal("after", edited(node), true)
	}
	w.equal("on a pull request", last[github.IssueCommentEvent](w).GetIssue().IsPullRequest(), true)
	var unknown struct{ Viewer struct{ Login string } }
	w.fails("viewer", w.graphQL.Query(ctx, &unknown, nil))
}

func TestTheBodyIsLimitedInCodePoints(t *testing.T) {
	w := newWorld(t)
	edit := func(body string) error {
		return errOf(w.rest.PullRequests.Edit(t.Context(), org, name, 1, &github.PullRequest{Body: &body}))
	}
	w.ok(edit(strings.Repeat("é", 65536)))
	w.refused("one more", 422, edit(strings.Repeat("é", 65537)))
	w.equal("echo", last[github.PullRequestEvent](w).GetSender().GetLogin(), w.server.App().Login)
	w.ok(w.pull.EditBodyInBrowser("agent", "a\r\nb\n"))
	w.equal("line ends", w.getPull().GetBody(), "a\r\nb\r\n")
}
