package reviewer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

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

// Ask puts one question outside a review, cached, metered and priced as a review's
// are. The cache and the meter may be nil; a meter that refuses gives ErrHeld.
func (e *Engine) Ask(ctx context.Context, cache Cache, meter Meter, q templates.Question, user string) (json.RawMessage, tiers.Usage, error) {
	c := &caller{engine: e, meter: meter, cache: shelf{cache}, slots: make(chan struct{}, 1), left: math.MaxInt}
	raw, err := c.callOnce(ctx, q, q.Task(), user)
	return raw, c.usage, err
}

// decode reads the outcome of a call. Every answer is one list, under one of two names.
func decode[T any](raw json.RawMessage, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	var r struct{ Findings, Answers []T }
	err = json.Unmarshal(raw, &r)
	return append(r.Findings, r.Answers...), err
}

// callOnce is call for a question that is never paid for twice.
func (c *caller) callOnce(ctx context.Context, q templates.Question, system, user string) (json.RawMessage, error) {
	key := "call/" + tiers.Digest(c.nameFor(q), system, user)
	stored, err := take[json.RawMessage](ctx, c.cache, []string{key})
	if raw, ok := stored[key]; ok || err != nil {
		return raw, err
	}
	raw, err := c.call(ctx, q, system, user)
	if err != nil {
		return nil, err
	}
	return raw, keep(ctx, c.cache, map[string]json.RawMessage{key: raw})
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
	usage := c.engine.Bill(used)
	if usage.Tokens() == 0 && err != nil {
		usage.ModelCalls = 0 // retries in an outage must not change what a pull request shows
	}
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

// absorb turns a call's failure into a stop, and passes any other error on.
func (c *caller) absorb(ctx context.Context, err error) error {
	failure, failed := errors.AsType[*model.Error](err)
	if !failed {
		if errors.Is(err, ErrHeld) {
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
	if c.hold == nil && failure.Kind.Lasting() {
		c.hold = &stop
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
