package standin

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/graph-gophers/graphql-go"
)

//go:embed schema.graphql
var schemaText string

var schema = sync.OnceValues(func() (*graphql.Schema, error) {
	return graphql.ParseSchema(schemaText, &graphRoot{}, graphql.UseFieldResolvers())
})

type graphQLRequest struct {
	Query         string
	OperationName string
	Variables     map[string]any
}

type graphQLReply struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []graphQLError  `json:"errors,omitempty"`
}

type graphQLError struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
}

func (e *graphQLError) Error() string { return e.Message }

func unresolvable(format string, args ...any) error {
	return &graphQLError{"NOT_FOUND", "Could not resolve to " + fmt.Sprintf(format, args...)}
}

type callKey struct{}

// runGraphQL holds the server's lock for the resolvers. The context is never cancelled, since Exec
// would then return while they still run.
func runGraphQL(c *call) reply {
	var asked graphQLRequest
	parsed, err := schema()
	if err := errors.Join(err, c.decode(&asked)); err != nil {
		return failed(err)
	}
	result := parsed.Exec(context.WithValue(context.Background(), callKey{}, c), asked.Query, asked.OperationName, asked.Variables)
	out := graphQLReply{Data: result.Data}
	for _, problem := range result.Errors {
		known, isKnown := errors.AsType[*graphQLError](problem.ResolverError)
		if !isKnown {
			known = &graphQLError{Message: problem.Message}
		}
		out.Errors = append(out.Errors, *known)
	}
	return ok(out)
}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (c *call) permit(permission, level string) error {
	if !allows(c.token.permissions, permission, level) {
		return &graphQLError{"FORBIDDEN", "Resource not accessible by integration"}
	}
	return nil
}

type graphRoot struct{}

func (*graphRoot) Node(ctx context.Context, args struct{ ID graphql.ID }) (*graphNode, error) {
	c := callOf(ctx)
	for _, r := range where(c.s.repos, c.token.reaches) {
		if n := find(r.notes, func(n *note) bool { return *n.nodeID() == string(args.ID) }); n != nil {
			if n.kind == timelineComment && c.permit("issues", levelRead) == nil {
				return &graphNode{note: n}, nil
			}
			return &graphNode{note: n}, c.permit("pull_requests", levelRead)
		}
		for _, p := range r.pulls {
			if t := find(p.threads, func(t *thread) bool { return t.nodeID() == string(args.ID) }); t != nil {
				return &graphNode{thread: t}, c.permit("pull_requests", levelRead)
			}
		}
	}
	return nil, unresolvable("a node with the global id of '%s'", args.ID)
}

func (*graphRoot) Repository(ctx context.Context, args struct{ Owner, Name string }) (*graphRepo, error) {
	c := callOf(ctx)
	if r := c.s.findRepo(args.Owner, args.Name); c.token.reaches(r) {
		return &graphRepo{r}, nil
	}
	return nil, unresolvable("a Repository with the name '%s/%s'.", args.Owner, args.Name)
}

type threadInput struct {
	Input struct{ ThreadID graphql.ID }
}

type threadPayload struct {
	Thread *graphThread
}

func (root *graphRoot) ResolveReviewThread(ctx context.Context, args threadInput) (*threadPayload, error) {
	return root.setResolved(ctx, args, true)
}

func (root *graphRoot) UnresolveReviewThread(ctx context.Context, args threadInput) (*threadPayload, error) {
	return root.setResolved(ctx, args, false)
}

func (root *graphRoot) setResolved(ctx context.Context, args threadInput, resolved bool) (*threadPayload, error) {
	node, err := root.Node(ctx, struct{ ID graphql.ID }{args.Input.ThreadID})
	if err != nil {
		return nil, err
	}
	if node.thread == nil {
		return nil, unresolvable("PullRequestReviewThread node with the global id of '%s'.", args.Input.ThreadID)
	}
	if err := callOf(ctx).permit("contents", levelWrite); err != nil {
		return nil, err
	}
	node.thread.resolved = resolved
	return &threadPayload{&graphThread{node.thread}}, nil
}
