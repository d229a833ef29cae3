package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

func (d Doctor) model(ctx context.Context) diagnoses {
	const s subject = "model"
	switch {
	case d.Engine.Err != nil:
		return s.fail(brief(d.Engine.Err), "Correct the setting; see docs/models.md.")
	case d.Engine.Value.Finder == nil:
		return s.fail("none is set, so a pull request that needs one stays incomplete", "Set TIERGATE_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.")
	}
	found := ask(ctx, s, d.Engine.Value.Finder)
	if challenger := d.Engine.Value.Challenger; challenger != nil {
		found = append(found, ask(ctx, "challenge model", challenger)...)
	}
	return found
}

// ask puts a review's own prompt and schema to the model, with a change of one line.
func ask(ctx context.Context, s subject, m reviewer.Model) diagnoses {
	began := time.Now()
	_, usage, err := m.Ask(ctx, model.Request{
		Name: string(templates.Findings), Schema: templates.Findings.Schema(), MaxTokens: 2048,
		System: templates.ReviewPrompt("", tiers.DefaultPolicy(), tiers.T3, ""), User: "FILE greet.py (new)\n+print(\"hello\")\n",
	})
	if err == nil {
		return s.ok(fmt.Sprintf("%s gave a valid structured answer in %s, for %d tokens", m.Name(), time.Since(began).Round(time.Millisecond), usage.PromptTokens+usage.CompletionTokens))
	}
	remedy := "Choose a model that can answer in JSON to a schema; see docs/models.md."
	if failure, ok := errors.AsType[*model.Error](err); ok {
		remedy = cmp.Or(map[model.Kind]string{
			model.Unavailable: "Check OPENAI_BASE_URL and that the server is up; for a slow one, raise TIERGATE_MODEL_TIMEOUT.",
			model.Rejected:    "Check OPENAI_API_KEY, the model's name, and the account's quota.",
			model.TooLarge:    "Give the model a larger context window on its server.",
			model.CutOff:      "Choose a model, or a server setting, that reasons less before it answers.",
		}[failure.Kind], remedy)
	}
	return s.fail(m.Name()+": "+err.Error(), remedy)
}
