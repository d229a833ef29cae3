// Package model asks an OpenAI-compatible server one question and returns JSON
// that matches a schema. Anything else is an error: no refusal, cut-off,
// half-read prompt or empty reply can pass for an answer.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	defaultTimeout = 5 * time.Minute
	maxRetries     = 2
	firstBackoff   = 250 * time.Millisecond
	// A longer wait is the caller's to schedule: it would hold a worker here.
	maxWait = 10 * time.Second
)

// The same prompt would most likely draw the same invalid answer.
const reminder = "\n\nAnswer with exactly one JSON object in the format described, and no other text."

// Config names a server and a model.
type Config struct {
	// BaseURL defaults to OpenAI's. APIKey may be empty for a local server.
	BaseURL, APIKey, Model string
	// Timeout bounds one attempt. Zero means five minutes.
	Timeout time.Duration
}

// Request is one question. Its prompt must describe the answer's format too,
// since some servers never show the schema to the model.
type Request struct {
	// Name names the schema.
	Name         string
	System, User string
	Schema       json.RawMessage
	// MaxTokens caps the answer, hidden reasoning included. Zero sets no cap.
	MaxTokens int
}

// Usage is the server's count over all attempts, or an estimate where it gives none.
type Usage struct{ PromptTokens, CompletionTokens int }

// Client is safe for concurrent use.
type Client struct {
	config   Config
	endpoint endpoint
	http     *http.Client

	mu      sync.Mutex
	dialect dialect
}

// New checks the configuration without contacting the server.
func New(config Config) (*Client, error) {
	config.Model, config.APIKey = strings.TrimSpace(config.Model), strings.TrimSpace(config.APIKey)
	if config.Model == "" {
		return nil, errors.New("no model is named")
	}
	if strings.ContainsFunc(config.APIKey, func(r rune) bool { return r < ' ' }) {
		return nil, errors.New("the model server's API key holds a line break or another control character")
	}
	if config.Timeout < 0 {
		return nil, fmt.Errorf("the model time-out %s is negative", config.Timeout)
	}
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	endpoint, err := parseEndpoint(config.BaseURL)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, endpoint: endpoint, http: newHTTPClient(), dialect: dialectOf(config.Model)}, nil
}

// Name returns the model's name.
func (c *Client) Name() string { return c.config.Model }

// Ask returns an answer that is valid under req.Schema. Its error is an *Error,
// unless ctx ended or the schema itself is broken. Usage counts either way.
func (c *Client) Ask(ctx context.Context, req Request) (json.RawMessage, Usage, error) {
	var total Usage
	schema, err := req.compileSchema()
	if err != nil {
		return nil, total, err
	}
	var d dialect
	retries, reminded := 0, false
	for ctx.Err() == nil {
		d = d.with(c.learned())
		content, usage, failure := c.attempt(ctx, req, d)
		total.PromptTokens += usage.PromptTokens
		total.CompletionTokens += usage.CompletionTokens
		if failure == nil {
			// Only an answer proves a concession right; a misread error must not stick.
			c.learn(d)
			answer, err := answerIn(content, schema)
			if err == nil {
				return answer, total, nil
			}
			failure = &Error{Kind: Invalid, Detail: err.Error()}
		}

		switch simpler, conceded := d.concede(failure); {
		case ctx.Err() != nil:
		case conceded:
			d = simpler
		case failure.Kind == Invalid && !reminded:
			reminded = true
			req.User += reminder
		case failure.Kind == Unavailable && !failure.timedOut && retries < maxRetries && failure.RetryAfter <= maxWait:
			backoff := firstBackoff << retries
			retries++
			sleep(ctx, max(failure.RetryAfter, backoff/2)+rand.N(backoff/2))
		default:
			failure.Detail = forLogs(failure.Detail, c.config.APIKey)
			return nil, total, failure
		}
	}
	return nil, total, ctx.Err()
}

func (c *Client) learned() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialect
}

func (c *Client) learn(d dialect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect = c.dialect.with(d)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
