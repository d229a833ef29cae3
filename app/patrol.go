package app

import (
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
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
	Closed  bool   `json:"closed,omitempty"`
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
	// Pulls were open, and are not yet known to have been tidied after closing.
	Pulls []int `json:"pulls"`
}

const beatKey = "patrol"

func receiptKey(pull int) string { return "receipt/" + strconv.Itoa(pull) }

// stamp changes with a push, an edit, a comment or a review.
func stamp(pr *github.PullRequest) string {
	return tiers.Digest(Shape(pr), strconv.FormatInt(pr.GetUpdatedAt().Unix(), 10))
}

// policyStamp is never empty, as the digest is where there is no policy file.
func policyStamp(policy *tiers.Policy) string { return "policy " + policy.Digest }

func (r *run) remember(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return r.Store.Put(ctx, map[string][]byte{key: data})
}

// leaveReceipt spares the pull request from patrols until it changes.
func (p *pull) leaveReceipt(ctx context.Context) error {
	got := receipt{Version: patrolVersion, Closed: p.pr.GetState() != "open"}
	// GitHub counts whole seconds, so more may have happened in the second of the reading,
	// which may be the one before that of the answer.
	if p.lookedAt.Sub(p.pr.GetUpdatedAt().Time) > time.Second {
		got.Stamp = stamp(p.pr)
	}
	if p.change != nil {
		got.Policy = policyStamp(p.policy)
	}
	if mine := p.gate.mine(); mine != nil && (mine.Verdict == tiers.Incomplete || mine.Verdict == tiers.Pending) {
		got.Again = time.Now().Add(time.Since(p.state.Since))
	}
	return p.remember(ctx, receiptKey(p.job.Pull), got)
}

// patrol wakes the pull requests of a repository that a lost webhook has left
// behind. It costs a call for each hundred that are open, and one more if any is,
// or two in a repository with no policy of its own.
func (r *run) patrol(ctx context.Context) error {
	open, err := r.pullsInto(ctx, "", "open")
	if err != nil {
		return err
	}
	last, err := r.lastBeat(ctx, open)
	if err != nil {
		return err
	}
	pulls := map[int]*github.PullRequest{}
	for _, number := range last.Pulls {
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

	var behind []int
	for number, pr := range pulls {
		var got receipt
		reviewed := json.Unmarshal(receipts[receiptKey(number)], &got) == nil && got.Version == patrolVersion
		switch {
		case pr == nil && (got.Closed || !reviewed):
			delete(pulls, number)
		case !reviewed && time.Since(pr.GetUpdatedAt().Time) > dormant:
		case pr == nil, got.Stamp != stamp(pr), got.Policy != "" && got.Policy != last.Policy, !got.Again.IsZero() && time.Now().After(got.Again):
			behind = append(behind, number)
		}
	}
	// Some may stay behind for good, and must not always take the others' places.
	rand.Shuffle(len(behind), func(i, j int) { behind[i], behind[j] = behind[j], behind[i] })
	for _, number := range behind[:min(len(behind), mostWoken)] {
		r.outcome.wake(r.job.ForPull(number))
	}
	r.Log.DebugContext(ctx, "patrolled", "open", len(open), "behind", len(behind))
	last.Pulls = slices.Sorted(maps.Keys(pulls))
	return r.remember(ctx, beatKey, last)
}

// lastBeat is brought up to date with the policy. That is read through git,
// which costs no quota, and only when the default branch has moved.
func (r *run) lastBeat(ctx context.Context, open []*github.PullRequest) (last beat, err error) {
	stored, err := r.Store.Get(ctx, []string{beatKey})
	if json.Unmarshal(stored[beatKey], &last) != nil || last.Version != patrolVersion {
		last = beat{Version: patrolVersion}
	}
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
