package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/tiers"
)

// rescue hears an override of a review that was given up on, and reports whether
// the pull request has passed by one. It comes before git and the engine and uses
// neither, since whatever failed there may fail again, hang or crash.
func (p *pull) rescue(ctx context.Context) (rescued bool, err error) {
	if p.failure() == nil {
		return false, nil
	}
	unheard := p.unheard()
	if !slices.ContainsFunc(unheard, p.pleads) && !slices.ContainsFunc(p.state.Rulings, p.coversFailure) {
		return false, nil
	}
	if err := p.readPolicyWithoutGit(ctx); err != nil {
		if len(p.rescues()) > 0 {
			return false, err
		}
		p.Log.WarnContext(ctx, "nobody can override while the policy cannot be read", "error", err)
	}
	for _, m := range unheard {
		// Other commands wait for the review, unless there will be none.
		if p.pleads(m) || len(p.rescues()) > 0 {
			if err := p.hear(ctx, m); err != nil {
				return false, err
			}
		}
	}
	if err := errors.Join(p.hearClicks(ctx), p.save(ctx)); err != nil {
		return false, err
	}

	stop := tiers.Stop{Reason: tiers.Failed, Detail: "Tiergate could not finish this review, so nothing in this commit is vouched for.", Remedy: "The next push is reviewed."}
	if overrides := p.rescues(); len(overrides) > 0 {
		return true, p.halt(ctx, stop, overrides...)
	}
	if p.policyKnown && slices.ContainsFunc(p.state.Rulings, p.coversFailure) {
		return false, p.halt(ctx, stop) // for its Confirm button
	}
	return false, errors.Join(p.sendAnswers(ctx), p.save(ctx))
}

// failure is the last result, if that was a failure to review the present inputs.
func (p *pull) failure() *Showing {
	if n := len(p.state.Shown); n > 0 && p.state.Shown[n-1].Failed && p.state.Shown[n-1].Change == p.inputs() {
		return &p.state.Shown[n-1]
	}
	return nil
}

func (p *pull) failureSeenBy(m message) *Showing {
	if f := p.failure(); f != nil && !f.At.After(m.at) && (m.commit == "" || m.commit == f.Head) {
		return f
	}
	return nil
}

// pleads reports whether a message, by anyone, asks to override the failure.
func (p *pull) pleads(m message) bool {
	return p.failureSeenBy(m) != nil && slices.ContainsFunc(parseCommands(m.body), command.overrides)
}

func (p *pull) coversFailure(r Ruling) bool {
	return r.Kind == tiers.Override && r.Change == p.inputs()
}

// rescues are the overrides of the failure that are in force, as Decide must see
// them: covering a report that lists no files.
func (p *pull) rescues() (overrides []tiers.Decision) {
	for _, r := range p.state.Rulings {
		if p.coversFailure(r) && !r.Unconfirmed {
			r.Change = tiers.ChangeDigest(nil)
			overrides = append(overrides, r.Decision)
		}
	}
	return overrides
}

// readPolicyWithoutGit fails wherever the API may not show the policy that git
// would, since another could make owners of people who are none.
func (p *pull) readPolicyWithoutGit(ctx context.Context) error {
	policy, _, err := reviewer.Applicable(p.policyByAPI(ctx))
	if err != nil {
		return fmt.Errorf("read the policy through the API: %w", err)
	}
	p.policy, p.policyKnown = policy, true
	return nil
}

func (p *pull) policyByAPI(ctx context.Context) (*tiers.Policy, error) {
	file, err := readPolicyFile(ctx, p.REST, p.job.Owner, p.job.Repo, policyFile{})
	switch {
	case err != nil:
		return nil, err
	case file.Fault != "":
		return nil, errors.New(file.Fault)
	case file.Path != "":
		return file.parse(p.job.Owner, p.job.Repo)
	}
	// Git finds the policy in any letter case, and the API only where it is asked.
	// The library would end the root's address with a slash.
	req, err := p.REST.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/contents", p.job.Owner, p.job.Repo), nil)
	if err != nil {
		return nil, err
	}
	var top []struct{ Name string }
	if _, err := p.REST.Do(ctx, req, &top); err != nil {
		return nil, err
	}
	for _, entry := range top {
		if name := entry.Name; name != policyFolder && strings.EqualFold(name, policyFolder) {
			return nil, fmt.Errorf("the folder %s may hold it; rename that to %s", name, policyFolder)
		}
	}
	return p.defaultPolicy(ctx, defaultLife)
}
