package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
)

// modelSettings are the operator's. No file in a repository can set one.
type modelSettings struct {
	Model           string        `env:"TIERGATE_MODEL" placeholder:"NAME" help:"The model that reviews."`
	ChallengeModel  string        `env:"TIERGATE_CHALLENGE_MODEL" placeholder:"NAME" help:"Another model on the same server, to challenge findings."`
	BaseURL         string        `name:"openai-base-url" env:"OPENAI_BASE_URL" placeholder:"URL" help:"An OpenAI-compatible server, if not OpenAI's."`
	APIKey          string        `name:"openai-api-key" env:"OPENAI_API_KEY" placeholder:"KEY" help:"Its key."`
	APIKeyFile      string        `name:"openai-api-key-file" env:"OPENAI_API_KEY_FILE" placeholder:"FILE" help:"A file that holds the key."`
	ContextTokens   int           `env:"TIERGATE_CONTEXT_TOKENS" default:"128000" help:"The model's context window."`
	ParallelCalls   int           `env:"TIERGATE_PARALLEL_CALLS" default:"8" help:"Model calls at once, for one review."`
	ModelTimeout    time.Duration `env:"TIERGATE_MODEL_TIMEOUT" default:"5m" help:"How long to wait for one answer."`
	PromptPrice     float64       `env:"TIERGATE_PROMPT_PRICE" placeholder:"PRICE" help:"The price of a million prompt tokens, to show cost."`
	CompletionPrice float64       `env:"TIERGATE_COMPLETION_PRICE" placeholder:"PRICE" help:"The price of a million completion tokens."`
}

func (s modelSettings) engine() (*reviewer.Engine, error) {
	const smallestWindow = 4096
	e := &reviewer.Engine{ContextTokens: s.ContextTokens, Parallel: s.ParallelCalls, PromptPrice: s.PromptPrice, CompletionPrice: s.CompletionPrice}
	switch {
	case s.ContextTokens < smallestWindow:
		return nil, fmt.Errorf("TIERGATE_CONTEXT_TOKENS is %d, and a review needs at least %d", s.ContextTokens, smallestWindow)
	case s.ParallelCalls < 1:
		return nil, errors.New("TIERGATE_PARALLEL_CALLS must be at least 1")
	case !isPrice(s.PromptPrice) || !isPrice(s.CompletionPrice):
		return nil, errors.New("TIERGATE_PROMPT_PRICE and TIERGATE_COMPLETION_PRICE must be numbers, and cannot be negative")
	case s.Model == "":
		return e, nil
	}
	key, err := secret(s.APIKey, s.APIKeyFile)
	if err != nil {
		return nil, err
	}
	// Without this, a forgotten base URL would send the code to OpenAI.
	if key == "" && s.BaseURL == "" {
		return nil, errors.New("TIERGATE_MODEL is set, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is")
	}
	config := model.Config{BaseURL: s.BaseURL, APIKey: key, Model: s.Model, Timeout: s.ModelTimeout}
	if e.Finder, err = model.New(config); err == nil && s.ChallengeModel != "" {
		config.Model = s.ChallengeModel
		e.Challenger, err = model.New(config)
	}
	return e, err
}

// isPrice is false of NaN and infinity too, with which a cost could not be stored as JSON.
func isPrice(price float64) bool { return price >= 0 && !math.IsInf(price, 1) }
