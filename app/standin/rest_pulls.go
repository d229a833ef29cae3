package standin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/go-github/v66/github"
)

func stateName(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

func (p *Pull) apiURL() string { return fmt.Sprintf("%s/pulls/%d", p.repo.apiURL(), p.number) }

// json is the short form of lists and review events, which has no counts and no "merged".
func (p *Pull) json(state pullState) *github.PullRequest {
	s := p.repo.s
	side := func(r *Repo, branch, sha string) *github.PullRequestBranch {
		return &github.PullRequestBranch{Label: new(r.owner.login + ":" + branch), Ref: &branch, SHA: &sha, Repo: r.json(), User: s.userJSON(r.owner)}
	}
	pull := &github.PullRequest{
		ID: &p.id, NodeID: nodeID("PR", p.id), Number: &p.number, URL: new(p.apiURL()), HTMLURL: new(p.URL()),
		State: new(stateName(state.closed)), Title: &state.title, Body: nullable(state.body), Draft: &state.draft,
		User: s.userJSON(p.author), AuthorAssociation: p.repo.association(p.author),
		Head: side(p.source, p.branch, state.head), Base: side(p.repo, state.base, state.baseSHA),
		CreatedAt: stamp(p.created), UpdatedAt: stamp(state.updated), ClosedAt: stamp(state.closedAt),
	}
	if state.merged != "" {
		pull.MergedAt, pull.MergeCommitSHA = pull.ClosedAt, &state.merged
	}
	return pull
}

func (p *Pull) fullJSON(state pullState) *github.PullRequest {
	pull := p.json(state)
	pull.Merged, pull.MergedBy = new(state.merged != ""), p.repo.s.userJSON(state.mergedBy)
	pull.Comments, pull.ReviewComments = new(len(p.notes(timelineComment))), new(len(p.notes(reviewComment)))
	return pull
}

func getPull(c *call) reply { return ok(c.pull.fullJSON(c.pull.read())) }

func (c *call) wantsState(closed bool) bool {
	state := cmp.Or(c.query("state"), "open")
	return state == "all" || state == stateName(closed)
}

// inOrder puts a list that is oldest first into the order asked for, by default the newest first.
func inOrder[T any](c *call, items []T) []T {
	if c.query("direction") == "asc" {
		return items
	}
	return reversed(items)
}

func listPulls(c *call) reply {
	// GitHub silently ignores a head that does not name its owner.
	owner, branch, byHead := strings.Cut(c.query("head"), ":")
	pulls := where(c.repo.pulls, func(p *Pull) bool {
		return c.wantsState(p.state.closed) && cmp.Or(c.query("base"), p.state.base) == p.state.base &&
			(!byHead || strings.EqualFold(owner, p.source.owner.login) && branch == p.branch)
	})
	return ok(page(c, inOrder(c, pulls), func(p *Pull) *github.PullRequest { return p.json(p.read()) }))
}

func createPull(c *call) reply {
	var asked github.NewPullRequest
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	c.s.mu.Unlock()
	c.repo.turn.Lock()
	defer c.repo.turn.Unlock()
	c.s.mu.Lock()
	p, err := c.repo.open(PullSpec{
		By: appLogin, Branch: strings.TrimPrefix(asked.GetHead(), c.repo.owner.login+":"), Base: asked.GetBase(),
		Title: asked.GetTitle(), Body: asked.GetBody(), Draft: asked.GetDraft(),
	})
	if err != nil {
		return failed(err)
	}
	return created(p.fullJSON(p.state))
}

func updatePull(c *call) reply {
	p := c.pull
	asked := struct{ Title, Body, Base, State string }{p.state.title, p.state.body, p.state.base, stateName(p.state.closed)}
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	if asked.Base != p.state.base || asked.State != stateName(p.state.closed) {
		return failed(invalid("The stand-in lets the App change only the title and the body"))
	}
	if err := cmp.Or(checkTitle(asked.Title), checkBody(asked.Body)); err != nil {
		return failed(err)
	}
	p.edit(appLogin, asked.Title, asked.Body, asked.Base)
	return ok(p.fullJSON(p.state))
}
