package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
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
	for _, words := range p.marks(templates.ReplyMarker) {
		put(&p.state.Heard, words[0], true)
	}
	for _, m := range p.talk.messages() {
		if p.state.Heard[m.key] || p.wrote(m.by) {
			continue
		}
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
			if err := p.send(ctx, a); err != nil && !gone(err) && !refused(err, http.StatusForbidden) {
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

// approvals are the approving reviews that are still their authors' last word.
func (p *pull) approvals() []*github.PullRequestReview {
	var standing []*github.PullRequestReview
	for _, r := range p.talk.reviews {
		if state := r.GetState(); state != "COMMENTED" && state != "PENDING" {
			if state != "APPROVED" {
				standing = slices.DeleteFunc(standing, func(s *github.PullRequestReview) bool { return s.GetUser().GetLogin() == r.GetUser().GetLogin() })
			} else {
				standing = append(standing, r)
			}
		}
	}
	return standing
}

const approvalPrefix = "approval/"

// hearApprovals counts owners' approving reviews, and forgets those that were
// dismissed or followed by a request for changes. GitHub shows them itself, so
// they get no answer.
func (p *pull) hearApprovals(ctx context.Context) error {
	standing := map[string]bool{}
	for _, r := range p.approvals() {
		m := reviewMessage(r)
		m.key = approvalPrefix + m.key
		if standing[m.key] = true; p.state.Heard[m.key] {
			continue
		}
		if _, err := p.rule(ctx, m, command{verb: string(tiers.Approve)}); err != nil {
			return err
		}
		put(&p.state.Heard, m.key, true)
	}
	p.state.Rulings = slices.DeleteFunc(p.state.Rulings, func(r Ruling) bool {
		if !strings.HasPrefix(r.Source, approvalPrefix) || standing[r.Source] {
			return false
		}
		delete(p.state.Heard, r.Source) // should the listing only have lagged, it is heard again
		return true
	})
	return nil
}

// buttonID names the decisions that wait, so that a click confirms only what its
// check run showed.
func (s State) buttonID() string {
	const longest = 20
	var sources []string
	for _, r := range s.Rulings {
		if r.Unconfirmed {
			sources = append(sources, r.Source)
		}
	}
	return tiers.Digest(sources...)[:longest]
}

func (p *pull) hearClicks(context.Context) error {
	for _, n := range p.notes {
		key := "click/" + tiers.Digest(n.Value, n.By)
		if n.Kind != Clicked || p.state.Heard[key] {
			continue
		}
		var confirmed []string
		current := n.Value == p.state.buttonID()
		for i, r := range p.state.Rulings {
			if current && r.Unconfirmed && strings.EqualFold(r.By, n.By) {
				p.state.Rulings[i].Unconfirmed = false
				confirmed = append(confirmed, "Confirmed: "+acknowledge(r.Decision))
			}
		}
		if len(confirmed) == 0 {
			confirmed = []string{templates.Code(n.By) + " confirmed nothing. Only the owner who made a decision can confirm it, on the latest check run."}
		}
		p.answer(key, 0, confirmed...)
	}
	return nil
}
