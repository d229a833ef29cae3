package app

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// pull is the job for one pull request.
type pull struct {
	*run
	pr   *github.PullRequest
	head string
	talk talk
	gate *gate
	// span holds the merge base and the commits, and trusted is the default branch's tip.
	span    *github.CommitsComparison
	trusted string
	// spanErr is why they could not be read. It does not end looking, since an override needs neither.
	spanErr error

	state  State
	stored []byte

	// policy is the built-in one until policyKnown.
	policy      *tiers.Policy
	policyKnown bool
	change      *reviewer.Case
	people      *people
	// refresh means that someone has just asked for a review.
	refresh bool
	// lookedAt is GitHub's time when pr was read.
	lookedAt time.Time
	// lookedFrom is a time, by GitHub's clock, before which nothing was read.
	lookedFrom time.Time
}

// reconcile looks at the pull request, reviews it, and writes the difference.
func (p *pull) reconcile(ctx context.Context) error {
	inherit, done := p.expectDefault(ctx)
	defer done()
	if err := p.look(ctx); err != nil {
		return err
	}
	if err := p.leaveOldHead(ctx); err != nil {
		return err
	}
	if p.pr.GetState() != "open" {
		return p.close(ctx)
	}
	// A result for other inputs is withdrawn before anything that could fail or take time.
	if err := p.withdrawStale(ctx); err != nil {
		return errors.Join(p.spanErr, err)
	}
	if rescued, err := p.rescue(ctx); rescued || err != nil {
		return err
	}
	if p.spanErr != nil {
		return p.spanErr
	}
	if p.span == nil {
		return p.halt(ctx, unrelated)
	}

	if err := p.watchRoots(ctx); err != nil {
		return err
	}
	repo, err := p.load(ctx, inherit)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := p.withdrawStale(ctx); err != nil {
		return err
	}

	if err := p.listen(ctx); err != nil {
		return err
	}
	report, err := p.review(ctx)
	if err != nil {
		return err
	}
	if err := p.learn(ctx, &report); err != nil {
		return err
	}
	return p.publish(ctx, report)
}

// fetch loads a change. The caller closes the repository.
func (r *run) fetch(ctx context.Context, from *github.Repository, req reviewer.Request) (*git.Repo, *reviewer.Case, error) {
	defer r.timed(FetchStage)()
	repo, err := git.Fetch(ctx, r.ScratchDir, git.Remote{URL: from.GetCloneURL(), Token: r.Token}, req.Base, req.Head, req.Trusted)
	if err != nil {
		return nil, nil, err
	}
	change, err := reviewer.Load(ctx, repo, req)
	if err != nil {
		repo.Close()
		return nil, nil, err
	}
	return repo, change, nil
}

func (p *pull) load(ctx context.Context, inherit reviewer.Inherit) (repo *git.Repo, err error) {
	req := reviewer.Request{Base: p.span.GetMergeBaseCommit().GetSHA(), Head: p.head, Trusted: p.trusted, Body: authorText(p.pr), Inherit: inherit}
	if repo, p.change, err = p.fetch(ctx, p.repository(), req); err == nil {
		p.policy, p.policyKnown = p.change.Policy, true
	} else if errors.Is(err, errDefaultUnread) && p.gate.green(p.checkName()) {
		// The policy that it passed under may be gone.
		err = errors.Join(err, p.gate.begin(ctx, p.checkName(), p.record("")))
	}
	return repo, err
}

func (p *pull) repository() *github.Repository { return p.pr.GetBase().GetRepo() }

// review assesses the change and gives the verdict.
func (p *pull) review(ctx context.Context) (report tiers.Report, err error) {
	defer p.timed(AssessStage)()
	inherited, err := p.childrensDecisions(ctx)
	if err != nil {
		return report, err
	}
	terms := reviewer.Terms{
		Declared: tiers.Declared(authorText(p.pr)), Decisions: append(inherited, p.state.decisions()...), Refresh: p.refresh, TrustedBot: p.byTrustedBot(),
		Cache: p.Store, Meter: p.Meter(p.Session),
	}
	outsider, err := p.byOutsider(ctx)
	if err != nil {
		return report, err
	}
	terms.Solo, terms.Hold = p.solo() && !outsider, p.hold(outsider)
	ci, linters, err := p.readCI(ctx)
	if err != nil {
		return report, err
	}
	terms.Linters = linters

	assessing, finish := p.watch(ctx)
	assessment, ledger, err := p.Engine.Assess(assessing, p.change, terms, p.state.Ledger)
	cause := finish()
	p.state.Ledger = ledger
	if errors.Is(cause, errSuperseded) {
		err = cause
	}
	if err = errors.Join(err, p.save(context.WithoutCancel(ctx))); err != nil {
		return report, err
	}

	assessment.Notes = append(assessment.Notes, p.inheritanceNotes(p.change)...)
	report = tiers.Decide(assessment, terms.Decisions, ci)
	p.state.Ledger.Rounds = report.Rounds
	report.Usage = ledger.Spent // the total reads the same after a run that spent nothing
	for _, stop := range report.Stops {
		if report.Override != nil || stop.Retry == 0 {
			continue
		}
		if stop.Reason == tiers.ModelFailed {
			// The longer an outage has kept this head waiting, the less often it is tried.
			wait := min(time.Since(p.state.Since)/2, 10*time.Minute)
			stop.Retry = max(stop.Retry, wait) + rand.N(wait/4+1)
		}
		p.outcome.retryIn(stop.Retry)
	}
	return report, p.warnOfBudget(ctx, &report)
}

// watch accompanies an assessment. It shows the check as running once that takes
// noticeable time, and cancels it if a newer head makes its calls a waste.
func (p *pull) watch(ctx context.Context) (assessing context.Context, finish func() error) {
	const noticeable = 500 * time.Millisecond
	assessing, cancel := context.WithCancelCause(ctx)
	done, record := make(chan struct{}), p.record("")
	// While an outage is retried, its result stays up.
	mine := p.gate.mine()
	announce := mine == nil || mine.Verdict != tiers.Incomplete || p.refresh
	go func() {
		defer close(done)
		slow := time.After(noticeable)
		for {
			select {
			case <-assessing.Done():
				return
			case <-slow:
				if !announce {
					continue
				}
				if err := p.gate.begin(ctx, p.checkName(), record); err != nil {
					p.Log.WarnContext(ctx, "could not show the check as running", "error", err)
				}
			case <-p.Pushed:
				// A late delivery may name an old head, so GitHub is asked.
				if now, _, err := p.read(assessing); err == nil && (now.GetHead().GetSHA() != p.head || now.GetState() != "open") {
					cancel(errSuperseded)
				}
			}
		}
	}()
	return assessing, func() error {
		cancel(nil)
		<-done
		return context.Cause(assessing)
	}
}
