package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const (
	connectTimeout = 2 * time.Second
	maxReplyBytes  = 4 << 20
)

var errReplyTooLong = fmt.Errorf("the reply is longer than %d MiB", maxReplyBytes>>20)

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     90 * time.Second,
		},
		// A redirect would take the code, and Azure's key header, to a host nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// exchange carries one request for go-openai and keeps the reply, since the
// library reads without limit and drops the errors that come inside a 200.
type exchange struct {
	client *Client
	sent   bool
	status int // set once the whole body is read
	header http.Header
	body   []byte
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if err := x.client.endpoint.address(req, x.client.config.APIKey); err != nil {
		return nil, err
	}
	x.sent = true
	resp, err := x.client.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if x.body, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1)); err != nil {
		return nil, err
	}
	if len(x.body) > maxReplyBytes {
		return nil, errReplyTooLong
	}
	x.status, x.header = resp.StatusCode, resp.Header
	return &http.Response{StatusCode: x.status, Header: x.header, Body: io.NopCloser(bytes.NewReader(x.body))}, nil
}

// attempt asks once and returns the text of a finished answer.
func (c *Client) attempt(ctx context.Context, req Request, d dialect) (string, Usage, *Error) {
	reply, usage, failure := c.send(ctx, req, d)
	if failure != nil {
		return "", usage, failure
	}
	content, failure := contentOf(req, reply)
	if read := tokensRead(reply.Usage); failure == nil && read > 0 && reply.SystemFingerprint == ollamaFingerprint {
		failure = c.confirmRead(ctx, req, d, read)
	}
	return content, usage, failure
}

func (c *Client) send(ctx context.Context, req Request, d dialect) (openai.ChatCompletionResponse, Usage, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	x := &exchange{client: c}
	config := openai.DefaultConfig(c.config.APIKey)
	config.BaseURL, config.HTTPClient = c.endpoint.base, x
	reply, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, d.request(c.config.Model, req))

	switch {
	case !x.sent:
		return reply, Usage{}, &Error{Kind: Rejected, Detail: err.Error()}
	case errors.Is(err, errReplyTooLong):
		return reply, Usage{promptEstimate(req), req.MaxTokens}, &Error{Kind: Invalid, Detail: err.Error()}
	case x.status == 0 && ctx.Err() != nil:
		// A server bills for a prompt whether or not anyone waits for the answer.
		detail := fmt.Sprintf("no answer within %s", c.config.Timeout)
		return reply, Usage{PromptTokens: promptEstimate(req)}, &Error{Kind: Unavailable, Detail: detail, timedOut: true}
	case x.status == 0:
		return reply, Usage{}, unreachable(err)
	}
	if failure := failureIn(x.status, x.header, x.body); failure != nil {
		return reply, Usage{max(reply.Usage.PromptTokens, 0), max(reply.Usage.CompletionTokens, 0)}, failure
	}
	if err != nil {
		return reply, usageOf(req, reply), &Error{Kind: Invalid, Detail: "the reply is not a chat completion: " + err.Error()}
	}
	return reply, usageOf(req, reply), nil
}

func unreachable(err error) *Error {
	failure := &Error{Kind: Unavailable, Detail: err.Error()}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper quotes the URL, whose query may hold a key.
		failure.Detail, failure.timedOut = wrapped.Err.Error(), wrapped.Timeout()
	}
	return failure
}
