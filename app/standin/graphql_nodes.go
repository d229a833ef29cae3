package standin

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/graph-gophers/graphql-go"
)

// graphNode is a note or a thread.
type graphNode struct {
	note   *note
	thread *thread
}

func (g *graphNode) ID() graphql.ID {
	if g.thread != nil {
		return graphql.ID(g.thread.nodeID())
	}
	return graphql.ID(*g.note.nodeID())
}

func (g *graphNode) as(kind noteKind) (*graphComment, bool) {
	return &graphComment{g.note}, g.note != nil && g.note.kind == kind
}

func (g *graphNode) ToIssueComment() (*graphComment, bool)      { return g.as(timelineComment) }
func (g *graphNode) ToPullRequestReview() (*graphComment, bool) { return g.as(reviewSummary) }

func (g *graphNode) ToPullRequestReviewComment() (*graphComment, bool) { return g.as(reviewComment) }

func (g *graphNode) ToPullRequestReviewThread() (*graphThread, bool) {
	return &graphThread{g.thread}, g.thread != nil
}

type graphComment struct{ note *note }

func (g *graphComment) ID() graphql.ID { return graphql.ID(*g.note.nodeID()) }

func (g *graphComment) LastEditedAt() *dateTime {
	if g.note.edited.IsZero() {
		return nil
	}
	return &dateTime{graphql.Time{Time: g.note.edited}}
}

// dateTime is the library's time under GitHub's name for it.
type dateTime struct{ graphql.Time }

func (dateTime) ImplementsGraphQLType(name string) bool { return name == "DateTime" }

type graphRepo struct{ repo *Repo }

func (g *graphRepo) PullRequest(ctx context.Context, args struct{ Number int32 }) (*graphPull, error) {
	if p := g.repo.findPull(int(args.Number)); p != nil {
		return &graphPull{p}, callOf(ctx).permit("pull_requests", levelRead)
	}
	return nil, unresolvable("a PullRequest with the number of %d.", args.Number)
}

type graphPull struct{ pull *Pull }

func (g *graphPull) ReviewThreads(args pageArgs) (*connection[graphThread], error) {
	return connect(args, each(g.pull.submittedThreads(), func(t *thread) *graphThread { return &graphThread{t} }), (*graphThread).ID)
}

type graphThread struct{ thread *thread }

func (g *graphThread) ID() graphql.ID   { return graphql.ID(g.thread.nodeID()) }
func (g *graphThread) IsResolved() bool { return g.thread.resolved }

func (g *graphThread) Comments(args pageArgs) (*connection[graphComment], error) {
	return connect(args, each(g.thread.comments, func(n *note) *graphComment { return &graphComment{n} }), (*graphComment).ID)
}

type pageArgs struct {
	First *int32
	After *string
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *string
}

type connection[T any] struct {
	Nodes    *[]*T
	PageInfo pageInfo
}

func connect[T any](args pageArgs, all []*T, id func(*T) graphql.ID) (*connection[T], error) {
	if args.First == nil || *args.First < 1 || *args.First > 100 {
		return nil, &graphQLError{"MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` value of 1 to 100 to paginate a connection."}
	}
	cursor := func(item *T) string { return base64.StdEncoding.EncodeToString([]byte(id(item))) }
	rest := all
	if args.After != nil {
		at := slices.IndexFunc(all, func(item *T) bool { return cursor(item) == *args.After })
		if at < 0 {
			return nil, &graphQLError{"INVALID_CURSOR_ARGUMENTS", "`" + *args.After + "` does not appear to be a valid cursor."}
		}
		rest = all[at+1:]
	}
	nodes := rest[:min(int(*args.First), len(rest))]
	info := pageInfo{HasNextPage: len(nodes) < len(rest)}
	if len(nodes) > 0 {
		info.EndCursor = new(cursor(nodes[len(nodes)-1]))
	}
	return &connection[T]{&nodes, info}, nil
}
