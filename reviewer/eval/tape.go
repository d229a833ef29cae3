package eval

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
)

// nothing is an answer that finds nothing and refutes nothing.
var nothing = json.RawMessage("{}")

// firstStage are the questions that rest on no other answer.
var firstStage = []templates.Question{templates.Findings, templates.PlanReview, templates.SpecCompliance, templates.Recheck}

// tape records one case's model calls, to count them and to play them again.
type tape struct {
	engine *reviewer.Engine

	mu      sync.Mutex
	replies map[string]reply
	tokens  Tokens
	// waiting are the files of requests with no answer, and stage is what they ask.
	waiting []string
	stage   templates.Question
	// replay gives the recorded answers again, without the challenge.
	replay bool
}

type reply struct {
	answer json.RawMessage
	used   model.Usage
	err    error
}

// taped is a model whose calls go through a tape.
type taped struct {
	reviewer.Model
	tape *tape
}

func (m taped) Ask(ctx context.Context, req model.Request) (json.RawMessage, model.Usage, error) {
	r, settled := m.tape.recall(req)
	if !settled {
		r.answer, r.used, r.err = m.Model.Ask(ctx, req)
		r = m.tape.record(req, r)
	}
	return r.answer, r.used, r.err
}

// recall settles a request that must not reach the model.
func (t *tape) recall(req model.Request) (reply, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	q := templates.Question(req.Name)
	premature := len(t.waiting) > 0 && q != t.stage && !slices.Contains(firstStage, q)
	if premature || t.replay && q == templates.Challenge {
		return reply{answer: nothing}, true
	}
	r, ok := t.replies[digest(req)]
	return r, ok && t.replay
}

func (t *tape) record(req model.Request, r reply) reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	q := templates.Question(req.Name)
	// An error would end the review before the rest of this stage was asked.
	if u, ok := errors.AsType[*unanswered](r.err); ok {
		t.waiting, t.stage = append(t.waiting, u.file), q
		return reply{answer: nothing}
	}
	t.replies[digest(req)] = r
	pass := &t.tokens.Other
	if q == templates.Findings {
		pass = &t.tokens.Finding
	}
	*pass = pass.Plus(t.engine.Bill(r.used))
	return r
}
