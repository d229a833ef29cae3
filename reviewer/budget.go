package reviewer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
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

// Window is the models' context, in tokens.
func (e *Engine) Window() int { return cmp.Or(e.ContextTokens, DefaultContextTokens) }

// The shares of a window. Attention thins over a long diff well before a large
// window is full, so each share has a ceiling.
func (e *Engine) codeBudget() int   { return min(e.Window()*2/5, 32_000) }
func (e *Engine) rulesBudget() int  { return min(e.Window()/5, 24_000) }
func (e *Engine) answerBudget() int { return min(e.Window()/4, 16_000) }

// ErrHeld is a call that was not made. In a review, the caller's stop says why.
var ErrHeld = errors.New("the model may not be called")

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
		return ErrHeld
	}
	c.left -= tokens
	return nil
}

func (r *review) tokensLeft(l ledger.Ledger) int {
	return r.Case.Policy.Limits.TokensPerPR - l.Spent.Tokens() + tiers.LastContinue(r.terms.Decisions).Tokens
}

// stopIfOutOfRounds covers what Decide cannot see: it stops at the round limit
// only for an unread file or a model's blocker, and a plan is neither.
func (c *caller) stopIfOutOfRounds() {
	stop := tiers.Stop{
		Reason: tiers.RoundLimit, Detail: "The plan was not examined, because the model reviews this change no more.",
		Remedy: "An owner can comment `/tiergate continue` for more rounds.",
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hold != nil && c.hold.Reason == tiers.RoundLimit && !slices.Contains(c.failures, stop) {
		c.failures = append(c.failures, stop)
	}
}

// Bill is the usage of one call, at the engine's prices.
func (e *Engine) Bill(used model.Usage) tiers.Usage {
	return tiers.Usage{
		ModelCalls: 1, PromptTokens: used.PromptTokens, CompletionTokens: used.CompletionTokens,
		Cost: (float64(used.PromptTokens)*e.PromptPrice + float64(used.CompletionTokens)*e.CompletionPrice) / 1e6,
	}
}
