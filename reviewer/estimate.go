package reviewer

import (
	"context"
	"encoding/json"
	"math"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
)

// Estimate sizes the prompts that a first review of the change would send, and
// sends none. What follows from a model's answers, such as challenges, is not in it.
func (e *Engine) Estimate(ctx context.Context, c *Case, terms Terms) (tokens int, err error) {
	dry := Engine{Finder: scales{}, ContextTokens: e.ContextTokens}
	r := dry.begin(c, Terms{Declared: terms.Declared, TrustedBot: terms.TrustedBot}, ledger.Ledger{})
	r.calls.left = math.MaxInt
	if err := r.recall(ctx, ledger.Ledger{}); err != nil {
		return 0, err
	}
	unread, err := r.reuseAnswers(ctx)
	if err == nil {
		_, err = r.find(ctx, r.batches(unread))
	}
	return r.calls.usage.PromptTokens, err
}

// scales weigh a prompt. Their empty answer never leaves Estimate, which has no cache.
type scales struct{}

func (scales) Name() string { return "" }

func (scales) Ask(_ context.Context, req model.Request) (json.RawMessage, model.Usage, error) {
	return json.RawMessage(`{}`), model.Usage{PromptTokens: model.EstimateTokens(req.System) + model.EstimateTokens(req.User)}, nil
}
