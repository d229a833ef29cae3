package app

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

// hold says why the model is not to be called for this pull request yet.
func (p *pull) hold(outsider bool) *tiers.Stop {
	switch {
	case p.pr.GetDraft() && p.state.AskedAt != p.head:
		return &tiers.Stop{Reason: tiers.Draft, Detail: "A draft gets only the machine checks.", Remedy: "Mark it ready for review, or comment `/tiergate review`."}
	case outsider && p.state.AskedAt == "":
		return &tiers.Stop{
			Reason: tiers.Outsider, Detail: "A pull request from outside gets only the machine checks until someone asks for more.",
			Remedy: "Someone with write access comments `/tiergate review`.",
		}
	}
	return nil
}

func (p *pull) fromFork() bool { return p.pr.GetHead().GetRepo().GetID() != p.repository().GetID() }

func (p *pull) byOutsider(ctx context.Context) (bool, error) {
	if !p.fromFork() {
		return false, nil
	}
	writes, err := p.people.writes(ctx, p.pr.GetUser().GetLogin())
	return !writes, err
}

func (p *pull) solo() bool {
	if p.policy.Solo != nil {
		return *p.policy.Solo
	}
	holder := p.repository().GetOwner()
	return holder.GetType() == "User" && strings.EqualFold(holder.GetLogin(), p.pr.GetUser().GetLogin())
}

// byTrustedBot needs GitHub's signature on every commit, since anyone with write
// access can push to a bot's branch under the bot's name.
func (p *pull) byTrustedBot() bool {
	bot := p.pr.GetUser()
	if bot.GetType() != "Bot" || !p.policy.Trusts(bot.GetLogin()) || p.fromFork() || !listsAll(p.span) {
		return false
	}
	return !slices.ContainsFunc(p.span.Commits, func(c *github.RepositoryCommit) bool {
		committer := c.GetCommitter().GetLogin()
		return c.GetAuthor().GetLogin() != bot.GetLogin() || !c.GetCommit().GetVerification().GetVerified() || committer != bot.GetLogin() && committer != "web-flow"
	})
}
