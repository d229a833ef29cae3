package history

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/reviewer/secrets"
)

// Call is one question to the model.
type Call struct {
	ID       string        `json:"id"`
	Run      string        `json:"run"`
	At       time.Time     `json:"at"`
	Took     time.Duration `json:"nanoseconds"`
	Model    string        `json:"model"`
	Question string        `json:"question"`
	// Failure is why no answer came.
	Failure          string `json:"failure,omitempty"`
	PromptTokens     int    `json:"prompt_tokens"`
	CompletionTokens int    `json:"completion_tokens"`
	// KeptUntil is when its text expires, or zero if that was not stored.
	KeptUntil time.Time `json:"kept_until,omitzero"`
}

// Exchange is a call with its text.
type Exchange struct {
	Call
	System    string          `json:"system"`
	User      string          `json:"user"`
	Schema    json.RawMessage `json:"schema"`
	MaxTokens int             `json:"max_tokens"`
	Answer    string          `json:"answer,omitempty"`
}

// admit takes room for some texts from the day's share of PromptBytes. Since they
// expire, no more than the shares of the days that KeepPrompts touches are ever stored.
func (h History) admit(ctx context.Context, texts [][]byte, now time.Time) (admitted int, err error) {
	const day, counter = 24 * time.Hour, "bytes"
	share := h.PromptBytes / (int((h.KeepPrompts+day-1)/day) + 1)
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	shared, name := store.Shared(h.Redis), "prompts/"+now.Format(time.DateOnly)
	used, err := shared.Tally(ctx, name, map[string]int{counter: size})
	admitted, returned := len(texts), 0
	for ; admitted > 0 && used[counter]-returned > share; admitted-- {
		returned += len(texts[admitted-1])
	}
	if returned > 0 {
		_, err = shared.Tally(ctx, name, map[string]int{counter: -returned})
	}
	return admitted, err
}

func (h History) addCalls(ctx context.Context, pipe redis.Pipeliner, e Entry) (err error) {
	var texts [][]byte
	admitted := 0
	if h.KeepPrompts > 0 {
		for _, x := range e.Exchanges {
			x.Answer = secrets.MaskText(x.Answer)
			texts = append(texts, compress(x))
		}
		if admitted, err = h.admit(ctx, texts, e.At); err != nil {
			return err
		}
	}
	for i, x := range e.Exchanges {
		if i < admitted {
			x.KeptUntil = e.At.Add(h.KeepPrompts)
			pipe.Set(ctx, promptKey(e.Job, x.ID), texts[i], h.KeepPrompts)
		}
		pipe.RPush(ctx, callsKey(e.Job), encode(x.Call))
	}
	pipe.LTrim(ctx, callsKey(e.Job), -MostCalls, -1)
	pipe.PExpire(ctx, callsKey(e.Job), h.Keep)
	return nil
}

// Calls lists a pull request's model calls, oldest first.
func (h History) Calls(ctx context.Context, job app.Job) ([]Call, error) {
	stored, err := h.Redis.LRange(ctx, callsKey(job), 0, -1).Result()
	if err != nil {
		return nil, fmt.Errorf("read the model calls: %w", err)
	}
	return decodeAll[Call](stored)
}

// Exchange returns a call with its text, or ErrUnknown.
func (h History) Exchange(ctx context.Context, job app.Job, id string) (Exchange, error) {
	return read[Exchange](h.Redis.Get(ctx, promptKey(job, id)))
}
