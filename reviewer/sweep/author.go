package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Author has the model write fixes, one call for each file and check.
type Author struct {
	Engine *reviewer.Engine
	// Calls is how many more it may make.
	Calls int
	// Cache keeps a fix that was dropped from being paid for again. It and Meter may be nil.
	Cache reviewer.Cache
	Meter reviewer.Meter
}

// Ready reports whether the model may still be asked. A nil Author never may.
func (a *Author) Ready() bool {
	return a != nil && a.Engine != nil && a.Engine.Finder != nil && a.Calls > 0
}

// propose gives p the model's edits, which may touch only lines that it saw in full.
func (a *Author) propose(ctx context.Context, p *Patch, violations []tiers.Finding, usage *tiers.Usage) error {
	const mostViolations, headLines, around = 20, 40, 20
	violations = violations[:min(len(violations), mostViolations)]
	p.Count = len(violations)
	masked := secrets.Mask(p.Path, p.seen)
	shown := func(line int) bool {
		return line <= headLines || slices.ContainsFunc(violations, func(v tiers.Finding) bool { return v.Line-around <= line && line <= v.EndLine+around })
	}
	raw, err := a.ask(ctx, templates.FixRequest(p.Path, violations, masked, shown), usage)
	if err != nil {
		return err
	}
	var answer struct {
		Edits []struct {
			First, Last int
			Text        string
		}
	}
	if err := json.Unmarshal(raw, &answer); err != nil {
		return fmt.Errorf("read the model's fix: %w", err)
	}
	if len(answer.Edits) == 0 {
		return errors.New("the model offered no fix")
	}
	for _, e := range answer.Edits {
		for line := e.First; line <= e.Last; line++ {
			if line < 1 || line > len(masked) || !shown(line) || templates.Visible(masked[line-1]) != p.seen[line-1] {
				return errors.New("the model edited a line that it was not shown in full")
			}
		}
		if text := strings.ReplaceAll(e.Text, "\r\n", "\n"); templates.Lines(text) != text || strings.Contains(text, secrets.Placeholder) {
			return errors.New("the model wrote hidden or masked text")
		}
		p.edits = append(p.edits, replacing(e.First, e.Last, e.Text))
	}
	slices.SortFunc(p.edits, func(a, b edit) int { return a.Start - b.Start })
	return nil
}

func (a *Author) ask(ctx context.Context, question string, usage *tiers.Usage) (json.RawMessage, error) {
	if model.EstimateTokens(templates.FixDebt.Task()+question) > min(a.Engine.Window()/2, 32_000) {
		return nil, errors.New("the code around it is too large for the model")
	}
	raw, spent, err := a.Engine.Ask(ctx, a.Cache, a.Meter, templates.FixDebt, question)
	failure, failed := errors.AsType[*model.Error](err)
	if failed {
		spent.ModelCalls = 1 // though it may have cost nothing, it counts towards Calls
		err = fmt.Errorf("no answer from the model: %s", failure.Kind)
	} else if errors.Is(err, reviewer.ErrHeld) {
		err = errors.New("the token budget is spent")
	}
	*usage, a.Calls = usage.Plus(spent), a.Calls-spent.ModelCalls
	if err != nil && (!failed || failure.Kind.Lasting()) {
		a.Calls = 0
	}
	return raw, err
}
