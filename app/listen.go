package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/templates"
)

// Answer is a reply that is owed to someone.
type Answer struct {
	// To is the key of what it answers.
	To string `json:"to"`
	// Thread is the thread that it goes in, or 0 for the timeline.
	Thread int64  `json:"thread,omitempty"`
	Body   string `json:"body"`
}

// listen acts on what people have said since the last run. What they decided is
// stored before it is acknowledged.
func (p *pull) listen(ctx context.Context) error {
	for _, m := range p.unheard() {
		if err := p.hear(ctx, m); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context) error{p.hearApprovals, p.hearClicks, p.readThumbs, p.offerToParent, p.save} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if p.refresh {
		// A review may take a while; other answers go out with the result.
		return p.sendAnswers(ctx)
	}
	return nil
}

// unheard lists people's messages that have not been dealt with, oldest first.
func (p *pull) unheard() []message {
	for _, words := range p.marks(templates.ReplyMarker) {
		put(&p.state.Heard, words[0], true)
	}
	return slices.DeleteFunc(p.talk.messages(), func(m message) bool { return p.state.Heard[m.key] || p.wrote(m.by) })
}

func (p *pull) hear(ctx context.Context, m message) error {
	commands := parseCommands(m.body)
	if len(commands) == 0 {
		return nil
	}
	// Anyone with write access can edit anyone's comment, and REST does not show that of a review.
	var query struct {
		Node struct {
			Comment struct{ LastEditedAt *githubv4.DateTime } `graphql:"... on Comment"`
		} `graphql:"node(id: $id)"`
	}
	if err := p.GraphQL.Query(ctx, &query, map[string]any{"id": githubv4.ID(m.nodeID)}); err != nil {
		return fmt.Errorf("ask whether %s was edited: %w", m.key, err)
	}
	if query.Node.Comment.LastEditedAt != nil {
		put(&p.state.Heard, m.key, true)
		return nil
	}
	var paragraphs []string
	for _, c := range commands {
		text, err := p.obey(ctx, m, c)
		if err != nil {
			return err
		}
		paragraphs = append(paragraphs, text)
	}
	p.answer(m.key, m.thread, slices.Compact(paragraphs)...)
	return nil
}

func (p *pull) answer(to string, thread int64, paragraphs ...string) {
	put(&p.state.Heard, to, true)
	p.state.Outbox = append(p.state.Outbox, Answer{to, thread, templates.Reply(to, p.head, paragraphs)})
}

// sendAnswers posts each owed answer that is not on GitHub already.
func (p *pull) sendAnswers(ctx context.Context) error {
	sent := p.marks(templates.ReplyMarker)
	for len(p.state.Outbox) > 0 {
		a := p.state.Outbox[0]
		if !slices.ContainsFunc(sent, func(words []string) bool { return words[0] == a.To }) {
			// A locked conversation takes no answer, now or later.
			if err := p.send(ctx, a); err != nil && !gone(err) && !RefusedWith(err, http.StatusForbidden) {
				return fmt.Errorf("answer %s: %w", a.To, err)
			}
		}
		p.state.Outbox = p.state.Outbox[1:]
	}
	return nil
}

func (p *pull) send(ctx context.Context, a Answer) (err error) {
	if a.Thread != 0 {
		reply := struct {
			Body string `json:"body"`
		}{a.Body}
		req, err := p.REST.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/%s/pulls/%d/comments/%d/replies", p.job.Owner, p.job.Repo, p.job.Pull, a.Thread), reply)
		if err != nil {
			return err
		}
		if _, err = p.REST.Do(ctx, req, nil); !gone(err) {
			return err
		}
	}
	_, _, err = p.REST.Issues.CreateComment(ctx, p.job.Owner, p.job.Repo, p.job.Pull, &github.IssueComment{Body: &a.Body})
	return err
}
