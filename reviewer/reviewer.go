// Package reviewer is the engine: a change and a trusted tree go in, and an
// assessment comes out, for tiers.Decide to judge. Start reading at Assess.
//
// The model is given a role, rule files and code. Nothing that a Case or Terms
// holds of the author's own account of the change can reach it.
package reviewer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/tiers"
)

// Model answers one question with JSON that fits its schema.
type Model interface {
	Name() string
	Ask(ctx context.Context, req model.Request) (json.RawMessage, model.Usage, error)
}

// Engine is the operator's side of a review. With no Finder it runs only the
// machine checks.
type Engine struct {
	Finder Model
	// Challenger tries to refute findings. It defaults to Finder.
	Challenger Model
	// ContextTokens is the smaller of the models' windows.
	ContextTokens int
	// Parallel caps the calls of one review that run at once.
	Parallel int
	// PromptPrice and CompletionPrice are per million tokens, or 0 if unknown.
	PromptPrice, CompletionPrice float64
}

// Terms are the circumstances of one assessment.
type Terms struct {
	// Declared is the tier that the author declared, if any.
	Declared  tiers.Tier
	Decisions []tiers.Decision
	// Hold is a reason why the model may not be called.
	Hold *tiers.Stop
	// ChecksOnly asks for the machine checks alone, and accepts that.
	ChecksOnly bool
	// Refresh applies new rule text at once, rather than at the next push.
	Refresh bool
	Solo    bool
	// TrustedBot means that every commit is by a bot that the policy trusts.
	TrustedBot bool
	// Linters are the results of the team's own tools.
	Linters []checks.External

	// Cache belongs to one repository. It, Meter and Progress may be nil.
	Cache    Cache
	Meter    Meter
	Progress func(done, total int)
}

// review is one run of Assess.
type review struct {
	*Case
	terms  Terms
	calls  *caller
	cache  shelf
	files  []*file
	byPath map[string]*file
	ledger *ledger.Revision
	// change is the digest of the whole change.
	change string
	// pinned means that this head was assessed before, under rules that still hold for it.
	pinned bool
	// owed means that an open blocker could not be re-examined.
	owed bool
	// loaded is what each call took of the rule files.
	loaded []tiers.RuleFile
	tiers.Assessment
}

// Assess does the costly part of a review, and only for what prior does not
// already cover. The ledger that it returns is to be kept even beside an error,
// since it counts the tokens spent.
func (e *Engine) Assess(ctx context.Context, c *Case, terms Terms, prior ledger.Ledger) (tiers.Assessment, ledger.Ledger, error) {
	r := e.begin(c, terms, prior)
	err := r.run(ctx, prior)
	next := prior
	if err == nil && !c.tooLarge {
		next = r.ledger.Close(c.Change.Head, !r.owed)
		r.Rules = r.ruleFiles(prior.Trimmed)
		next.Trimmed = slices.DeleteFunc(slices.Clone(r.Rules), func(f tiers.RuleFile) bool { return len(f.LeftOut) == 0 })
	}
	next.Spent = prior.Spent.Plus(r.calls.usage)
	if err != nil {
		return tiers.Assessment{}, next, fmt.Errorf("assess %.10s: %w", c.Change.Head, err)
	}
	return r.conclude(next), next, nil
}

func (r *review) run(ctx context.Context, prior ledger.Ledger) error {
	if err := r.recall(ctx, prior); err != nil {
		return err
	}
	r.ledger.Follow()
	unread, err := r.reuseAnswers(ctx)
	if err != nil {
		return err
	}

	var machine, planned []tiers.Finding
	var found map[*file][]ledger.Entry
	var rechecked []verdictOnFix
	batches, doubts := r.batches(unread), r.doubts()
	g, running := errgroup.WithContext(ctx)
	g.Go(func() (err error) { machine, err = r.checkByMachine(running); return err })
	g.Go(func() (err error) { found, err = r.find(running, batches); return err })
	g.Go(func() (err error) { rechecked, err = r.recheck(running, doubts); return err })
	g.Go(func() (err error) { planned, err = r.comparePlans(running); return err })
	if err := g.Wait(); err != nil {
		return err
	}

	r.settle(rechecked)
	for _, f := range unread {
		if r.merge(f, found[f]); f.answered {
			f.learnt = true
			r.markRead(f, f.exam)
		}
	}
	if err := r.challenge(ctx); err != nil {
		return err
	}
	r.ledger.Sync(append(machine, planned...))
	return r.remember(ctx)
}

// The defaults of an Engine.
const (
	DefaultContextTokens = 128_000
	DefaultParallel      = 8
)
