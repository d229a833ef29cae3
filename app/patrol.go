package app

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

const (
	patrolVersion = 1
	// mostWoken bounds what one patrol of one repository can cost. The rest wait for the next.
	mostWoken = 25
	// dormant is how long a pull request that was never reviewed may have lain idle
	// and still be taken up, so that installing the App does not review years of them.
	dormant = 14 * 24 * time.Hour
)

// receipt says what a pull request looked like in the last run that ended well.
type receipt struct {
	Version int    `json:"version"`
	Stamp   string `json:"stamp,omitempty"`
	Policy  string `json:"policy,omitempty"`
	// Footing is nil where the base branch is not gated, and so not worth a call.
	Footing *footing `json:"footing,omitempty"`
	// Again is when to look at a verdict that may change with no event.
	Again time.Time `json:"again,omitzero"`
}

// beat is what the last patrol saw.
type beat struct {
	Version int    `json:"version"`
	Tip     string `json:"tip"`
	Policy  string `json:"policy"`
	// Inherits means that Tip has no policy, so that Policy can change without it.
	Inherits bool `json:"inherits,omitempty"`
	// Firm is what the survey of the base branches found.
	Firm map[string]string `json:"firm,omitempty"`
}

const beatKey = "patrol"

func receiptKey(pull int) string { return "receipt/" + strconv.Itoa(pull) }

// stamp changes with a push, an edit, a comment or a review.
func stamp(pr *github.PullRequest) string {
	return tiers.Digest(Shape(pr), strconv.FormatInt(pr.GetUpdatedAt().Unix(), 10))
}

// policyStamp is never empty, as the digest is where there is no policy file.
func policyStamp(policy *tiers.Policy) string { return "policy " + policy.Digest }

// outdated takes an empty policy for one that could not be read.
func (r receipt) outdated(pr *github.PullRequest, policy string) bool {
	otherPolicy := r.Policy != "" && policy != "" && r.Policy != policy
	return r.Stamp != stamp(pr) || otherPolicy || !r.Again.IsZero() && time.Now().After(r.Again)
}

// isDormant is false of one that has a matrix: its receipt was lost, and its check may be green.
func isDormant(pr *github.PullRequest) bool {
	_, reviewed := templates.ReadMarker(pr.GetBody(), templates.BeginMarker)
	return !reviewed && time.Since(pr.GetUpdatedAt().Time) > dormant
}

// leaveReceipt spares the pull request from patrols until it changes.
func (p *pull) leaveReceipt(ctx context.Context) error {
	got := receipt{Version: patrolVersion}
	// GitHub counts whole seconds, so the stamp stands for all that happened in the second
	// of the last update. The run has seen all that only if it began to read afterwards.
	if p.lookedFrom.Sub(p.pr.GetUpdatedAt().Time) >= time.Second {
		got.Stamp = stamp(p.pr)
	}
	if p.change != nil {
		got.Policy = policyStamp(p.policy)
		if p.checkName() != ungatedName {
			got.Footing = new(p.footing())
		}
	}
	if mine := p.gate.mine(); mine != nil && (mine.Verdict == tiers.Incomplete || mine.Verdict == tiers.Pending || p.change == nil) {
		got.Again = time.Now().Add(time.Since(p.state.Since))
	}
	return Remember(ctx, p.Store, receiptKey(p.job.Pull), got)
}

// patrol wakes the pull requests of a repository that a lost webhook has left
// behind. While nothing happens it costs a call for each hundred that are open,
// one for each gated branch, and one more in a repository with no policy of its own.
func (r *run) patrol(ctx context.Context) error {
	// In this order, a pull request that is opened meanwhile is not taken for closed.
	tracked, err := r.Store.Tracked(ctx)
	if err != nil {
		return err
	}
	open, err := r.pullsInto(ctx, "", "open")
	if err != nil {
		return err
	}
	pulls := map[int]*github.PullRequest{}
	for _, number := range tracked {
		pulls[number] = nil
	}
	for _, pr := range open {
		pulls[pr.GetNumber()] = pr
	}
	var keys []string
	for number := range pulls {
		keys = append(keys, receiptKey(number))
	}
	receipts, err := r.Store.Get(ctx, keys)
	if err != nil {
		return err
	}

	last, err := r.lastBeat(ctx, open)
	if err != nil {
		last.Policy = ""
	}
	bases := &survey{run: r, before: last.Firm, firm: map[string]string{}, tips: map[string]string{}, gains: map[[2]string]*github.CommitsComparison{}}
	if len(open) > 0 {
		bases.tips[open[0].GetBase().GetRepo().GetDefaultBranch()] = last.Tip
	}
	var behind []int
	for number, pr := range pulls {
		got, reviewed := decodeMemo[receipt](receipts[receiptKey(number)], patrolVersion)
		switch {
		case pr != nil && !reviewed && isDormant(pr):
		case pr == nil || got.outdated(pr, last.Policy):
			behind = append(behind, number)
		case got.Footing != nil && err == nil:
			var holds bool
			if holds, err = bases.holds(ctx, *got.Footing); err == nil && !holds {
				behind = append(behind, number)
			}
		}
	}
	// Some may stay behind for good, and must not always take the others' places.
	rand.Shuffle(len(behind), func(i, j int) { behind[i], behind[j] = behind[j], behind[i] })
	for _, number := range behind[:min(len(behind), mostWoken)] {
		r.outcome.wake(r.job.ForPull(number))
	}
	if err != nil {
		return err // only now, so that an unread policy or a failed survey keeps nobody else waiting
	}
	r.Log.DebugContext(ctx, "patrolled", "open", len(open), "behind", len(behind))
	last.Version, last.Firm = patrolVersion, bases.firm
	return Remember(ctx, r.Store, beatKey, last)
}

// lastBeat is brought up to date with the policy. That is read through git,
// which costs no quota, and only when the default branch has moved.
func (r *run) lastBeat(ctx context.Context, open []*github.PullRequest) (last beat, err error) {
	last, err = Recall[beat](ctx, r.Store, beatKey, patrolVersion)
	if err != nil || len(open) == 0 {
		return last, err
	}
	repository := open[0].GetBase().GetRepo()
	tip, err := r.tip(ctx, repository.GetDefaultBranch())
	if err != nil {
		return last, err
	}
	if tip != last.Tip {
		repo, change, err := r.fetch(ctx, repository, reviewer.Request{Base: tip, Head: tip, Trusted: tip})
		if err != nil {
			return last, err
		}
		repo.Close()
		last.Tip, last.Policy, last.Inherits = tip, policyStamp(change.Policy), !change.HasOwnPolicy()
	}
	if last.Inherits {
		policy, _, err := reviewer.Applicable(r.defaultPolicy(ctx, patrolledLife))
		if err != nil {
			return last, err
		}
		last.Policy = policyStamp(policy)
	}
	return last, nil
}
