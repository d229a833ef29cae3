package app

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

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

// takenBack reports whether a ruling came from an approving review that no longer stands.
func (p *pull) takenBack(r Ruling) bool {
	key, isReview := strings.CutPrefix(r.Source, approvalPrefix)
	return isReview && !slices.ContainsFunc(p.approvals(), func(review *github.PullRequestReview) bool { return InReview.Key(review.GetID()) == key })
}

// hearApprovals counts owners' approving reviews, and forgets those that were
// dismissed or followed by a request for changes. GitHub shows them itself, so
// they get no answer.
func (p *pull) hearApprovals(ctx context.Context) error {
	for _, r := range p.approvals() {
		m := reviewMessage(r)
		if m.key = approvalPrefix + m.key; p.state.Heard[m.key] {
			continue
		}
		if _, err := p.rule(ctx, m, command{verb: string(tiers.Approve)}); err != nil {
			return err
		}
		put(&p.state.Heard, m.key, true)
	}
	p.state.Rulings = slices.DeleteFunc(p.state.Rulings, func(r Ruling) bool {
		if !p.takenBack(r) {
			return false
		}
		delete(p.state.Heard, r.Source) // should the listing only have lagged, it is heard again
		return true
	})
	return nil
}
