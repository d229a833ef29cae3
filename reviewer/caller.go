package reviewer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Meter is a token budget that outlasts one review.
type Meter interface {
	// Reserve sets tokens aside, or returns the stop that says why it cannot.
	Reserve(ctx context.Context, tokens int) (*tiers.Stop, error)
	// Settle corrects a reservation by the difference from what was really used.
	Settle(ctx context.Context, difference int)
}

// The defaults of an Engine.
const (
	DefaultContextTokens = 128_000
	DefaultParallel      = 8
)

// errHeld is a call that was not made. The caller's stop says why.
var errHeld = errors.New("the model may not be called")

// caller makes one review's model calls, within its budgets.
type caller struct {
	engine   *Engine
	meter    Meter
	cache    shelf
	progress func(done, total int)
	slots    chan struct{}

	mu sync.Mutex
	// left is what remains of the change's own token budget.
	left int
	// hold, once set, stops all further calls, and refused says that it stopped one.
	hold         *tiers.Stop
	refused      bool
	usage        tiers.Usage
	begun, ended int
	answered     int
	failures     []tiers.Stop
}

func (e *Engine) window() int { return cmp.Or(e.ContextTokens, DefaultContextTokens) }

// The shares of a window. Attention thins over a long diff well before a large
// window is full, so each share has a ceiling.
func (e *Engine) codeBudget() int   { return min(e.window()*2/5, 32_000) }
func (e *Engine) rulesBudget() int  { return min(e.window()/5, 24_000) }
func (e *Engine) answerBudget() int { return min(e.window()/4, 16_000) }

// ask decodes the model's answer into the value that answer points to.
func (c *caller) ask(ctx context.Context, q templates.Question, system, user string, answer any) error {
	raw, err := c.call(ctx, q, system, user)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, answer)
}

// askOnce is ask for a question that is never paid for twice.
func (c *caller) askOnce(ctx context.Context, q templates.Question, system, user string, answer any) error {
	key := "call/" + tiers.Digest(c.nameFor(q), system, user)
	stored, err := take[json.RawMessage](ctx, c.cache, []string{key})
	if err != nil {
		return err
	}
	raw, ok := stored[key]
	if !ok {
		if raw, err = c.call(ctx, q, system, user); err != nil {
			return err
		}
		if err := keep(ctx, c.cache, map[string]json.RawMessage{key: raw}); err != nil {
			return err
		}
	}
	return json.Unmarshal(raw, answer)
}

func (c *caller) modelFor(q templates.Question) Model {
	if q == templates.Challenge && c.engine.Challenger != nil {
		return c.engine.Challenger
	}
	return c.engine.Finder
}

func (c *caller) nameFor(q templates.Question) string {
	if m := c.modelFor(q); m != nil {
		return m.Name()
	}
	return ""
}

func (c *caller) call(ctx context.Context, q templates.Question, system, user string) (json.RawMessage, error) {
	c.count(&c.begun)
	defer c.count(&c.ended)
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	estimate := model.EstimateTokens(system) + model.EstimateTokens(user)
	if err := c.reserve(ctx, q, estimate); err != nil {
		return nil, err
	}
	raw, used, err := c.modelFor(q).Ask(ctx, model.Request{
		Name: string(q), System: system, User: user, Schema: q.Schema(), MaxTokens: c.engine.answerBudget(),
	})
	usage := tiers.Usage{ModelCalls: 1, PromptTokens: used.PromptTokens, CompletionTokens: used.CompletionTokens}
	if usage.Tokens() == 0 && err != nil {
		usage.ModelCalls = 0 // retries in an outage must not change what a pull request shows
	}
	usage.Cost = (float64(used.PromptTokens)*c.engine.PromptPrice + float64(used.CompletionTokens)*c.engine.CompletionPrice) / 1e6
	if c.meter != nil {
		c.meter.Settle(context.WithoutCancel(ctx), usage.Tokens()-estimate)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage, c.left = c.usage.Plus(usage), c.left+estimate-usage.Tokens()
	if err == nil {
		c.answered++
	}
	return raw, err
}

func (c *caller) count(n *int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if *n++; c.progress != nil && c.hold == nil {
		c.progress(c.ended, c.begun)
	}
}

func (c *caller) reserve(ctx context.Context, q templates.Question, tokens int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hold == nil && tokens > c.left {
		c.hold = &tiers.Stop{
			Reason: tiers.OverBudget, Detail: "This change has used up its token budget, `limits.tokens_per_pr`.",
			Remedy: "An owner can comment `/tiergate continue` to grant the budget again.",
		}
	}
	if c.hold == nil && c.meter != nil {
		var err error
		if c.hold, err = c.meter.Reserve(ctx, tokens); err != nil {
			return err
		}
	}
	if c.hold != nil {
		// These two can only close findings, so an owner's waiver does as well as their answer.
		c.refused = c.refused || c.hold.Reason != tiers.RoundLimit || q != templates.Challenge && q != templates.Recheck
		return errHeld
	}
	c.left -= tokens
	return nil
}

// absorb turns a call's failure into a stop, and passes any other error on.
func (c *caller) absorb(ctx context.Context, err error) error {
	failure, failed := errors.AsType[*model.Error](err)
	if !failed {
		if errors.Is(err, errHeld) {
			return nil
		}
		return err
	}
	slog.WarnContext(ctx, "a model call failed", "error", failure)
	stop := tiers.Stop{
		Reason: tiers.ModelFailed, Detail: fmt.Sprintf("The review did not finish: %s.", failure.Kind),
		Remedy: "Run the review again (on a pull request, comment `/tiergate review`). In an outage an owner can comment `/tiergate override REASON`.",
	}
	if failure.Kind == model.Unavailable {
		stop.Retry = max(failure.RetryAfter, time.Second)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.failures, func(s tiers.Stop) bool { return s.Detail == stop.Detail }) {
		c.failures = append(c.failures, stop)
	}
	if c.hold == nil && (failure.Kind == model.Unavailable || failure.Kind == model.Rejected) {
		c.hold = &stop // the calls still waiting would fail the same way
	}
	return nil
}

// stops are the reasons for which some call got no answer.
func (c *caller) stops() []tiers.Stop {
	if c.refused && c.hold.Reason != tiers.ModelFailed {
		return append([]tiers.Stop{*c.hold}, c.failures...)
	}
	return c.failures
}
