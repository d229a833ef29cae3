package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

type (
	call  = modeltest.Call
	reply = modeltest.Reply
)

const (
	apiKey = "not-a-real-credential"
	clean  = `{"findings":[]}`
)

var question = Request{
	Name: "review", System: "Be skeptical.", User: "A diff.", MaxTokens: 100,
	Schema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["findings"],
		"properties":{"findings":{"type":"array","items":{"type":"string"}}}}`),
}

func always(r reply) func(call) reply { return func(call) reply { return r } }

func connect(t *testing.T, url string) *Client {
	t.Helper()
	c, err := New(Config{BaseURL: url, APIKey: apiKey, Model: "m"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustFail(t *testing.T, c *Client, req Request, want Kind) (time.Duration, Usage) {
	t.Helper()
	answer, usage, err := c.Ask(t.Context(), req)
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != want || answer != nil {
		t.Fatalf("got %s and %v, want: %s", answer, err, want)
	}
	if strings.Contains(err.Error(), apiKey) {
		t.Errorf("the key is in %q", err)
	}
	return failure.RetryAfter, usage
}

func TestAnswers(t *testing.T) {
	const tricky = "{\"findings\":[\"```json and </think>{}\"]}"
	for name, r := range map[string]reply{
		"plain":                  {Content: tricky},
		"fenced":                 {Content: "```json\n" + tricky + "\n```\n"},
		"a draft in thinking":    {Content: "<think>" + clean + "</think>\n" + tricky},
		"a tag in thinking":      {Content: "<think>it says </think>" + clean + " hm</think>```\n" + tricky + "```"},
		"only the closing tag":   {Content: "Hm.</think>" + tricky},
		"parts, and no usage":    {Body: fmt.Sprintf(`{"error":null,"choices":[{"message":{"content":[{"type":"thinking","text":"{}"},{"type":"text","text":%q}]}}]}`, tricky)},
		"another word for stops": {Content: tricky, FinishReason: "eos"},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.Start(t, always(r))
			answer, usage, err := connect(t, server.URL).Ask(t.Context(), question)
			if err != nil || string(answer) != tricky || usage.PromptTokens == 0 || usage.CompletionTokens == 0 {
				t.Fatalf("got %s, %v, %v", answer, usage, err)
			}
			got := server.Calls()[0]
			if got.Name != "review" || got.System != question.System || got.User != question.User || !strings.Contains(string(got.Raw), `"strict":true`) {
				t.Errorf("sent %s", got.Raw)
			}
		})
	}
}

func TestNothingElseIsAnAnswer(t *testing.T) {
	choice := fmt.Sprintf(`{"finish_reason":"stop","message":{"content":%q}}`, clean)
	for name, c := range map[string]struct {
		reply reply
		kind  Kind
		calls int
	}{
		"empty":             {reply{}, Invalid, 2},
		"null":              {reply{Content: "null"}, Invalid, 2},
		"off the schema":    {reply{Content: `{"findings":[1]}`}, Invalid, 2},
		"amid prose":        {reply{Content: "I cannot tell, so " + clean}, Invalid, 2},
		"two objects":       {reply{Content: clean + clean}, Invalid, 2},
		"two split by tag":  {reply{Content: `{"findings":["a"]}</think>` + clean}, Invalid, 2},
		"two fences":        {reply{Content: "```\n" + clean + "\n```\n```\n" + clean + "\n```"}, Invalid, 2},
		"only thinking":     {reply{Content: "<think>" + clean + "</think>"}, Invalid, 2},
		"endless thinking":  {reply{Content: "<think>" + clean}, Invalid, 2},
		"a repeated key":    {reply{Content: `{"findings":["a"],"findings":[]}`}, Invalid, 2},
		"no choices":        {reply{Body: `{}`}, Invalid, 2},
		"two choices":       {reply{Body: `{"choices":[` + choice + `,` + choice + `]}`}, Invalid, 2},
		"a web page":        {reply{Body: "<html>"}, Invalid, 2},
		"a huge reply":      {reply{Content: clean + strings.Repeat(" ", maxReplyBytes)}, Invalid, 2},
		"an unknown finish": {reply{Content: clean, FinishReason: "paused"}, Invalid, 2},
		"cut off":           {reply{Content: clean, FinishReason: "length"}, CutOff, 1},
		"a refusal":         {reply{Content: clean, Refusal: "No."}, Refused, 1},
		"filtered output":   {reply{Content: clean, FinishReason: "content_filter"}, Refused, 1},
		"a filtered prompt": {reply{Status: 400, Body: `{"error":{"message":"No.","code":"content_filter"}}`}, Refused, 1},
		"a wrong key":       {reply{Status: 401, Content: "Incorrect: " + apiKey}, Rejected, 1},
		"an unknown model":  {reply{Status: 404, Body: `{"error":"no such model"}`}, Rejected, 1},
		"a redirect":        {reply{Status: 307, Content: clean, Header: http.Header{"Location": {"/v1/chat/completions"}}}, Rejected, 1},
		"no quota":          {reply{Status: 429, Body: `{"error":{"message":"Pay.","code":"insufficient_quota"}}`}, Rejected, 1},
		"402 inside a 200":  {reply{Body: `{"error":{"message":"Pay.","code":402},"choices":[` + choice + `]}`}, Rejected, 1},
		"over the minute":   {reply{Status: 429, Content: "Request too large for m"}, TooLarge, 1},
		"413":               {reply{Status: 413, Body: "<html>"}, TooLarge, 1},
		"overflow, array":   {reply{Status: 400, Body: `[{"error":{"code":400,"message":"The input token count (9) exceeds the maximum"}}]`}, TooLarge, 1},
		"overflow, flat":    {reply{Status: 400, Body: `{"object":"error","message":"max_tokens: maximum context length is 8 tokens"}`}, TooLarge, 1},
		"an outage":         {reply{Status: 529}, Unavailable, 3},
		"error in a choice": {reply{Body: `{"choices":[{"error":{"message":"Lost."},` + choice[1:] + `]}`}, Unavailable, 3},
		"finished in error": {reply{Content: clean, FinishReason: "error"}, Unavailable, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := modeltest.Start(t, always(c.reply))
			mustFail(t, connect(t, server.URL), question, c.kind)
			if n := len(server.Calls()); n != c.calls {
				t.Errorf("%d calls, want %d", n, c.calls)
			}
		})
	}
}

func TestRecoversAndSumsUsage(t *testing.T) {
	server := modeltest.Start(t, nil)
	server.Script(func(call) reply {
		return []reply{{Status: 429}, {Content: "Fine"}, {Content: clean}}[len(server.Calls())-1]
	})
	_, usage, err := connect(t, server.URL).Ask(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	calls := server.Calls()
	if want := (Usage{calls[1].PromptTokens + calls[2].PromptTokens, 1 + 4}); usage != want {
		t.Errorf("usage is %v, want %v", usage, want)
	}
}

func TestLongWaitsAreLeftToTheCaller(t *testing.T) {
	for want, r := range map[time.Duration]reply{
		30 * time.Second: {Header: http.Header{"Retry-After": {"30"}}},
		20 * time.Second: {Header: http.Header{"Retry-After-Ms": {"20000"}}},
		90 * time.Second: {Content: "Please try again in 1m30s."},
		40 * time.Second: {Content: "Please retry after 40 seconds."},
		time.Hour:        {Header: http.Header{"Retry-After": {"Fri, 01 Jan 2100 00:00:00 GMT"}}},
	} {
		r.Status = http.StatusTooManyRequests
		server := modeltest.Start(t, always(r))
		if wait, _ := mustFail(t, connect(t, server.URL), question, Unavailable); wait != want || len(server.Calls()) != 1 {
			t.Errorf("wait %s after %d calls, want %s after one", wait, len(server.Calls()), want)
		}
	}
}

func TestLearnsWhatAServerTakes(t *testing.T) {
	server := modeltest.Start(t, func(c call) reply {
		for _, field := range []string{"max_tokens", "temperature", "response_format"} {
			if strings.Contains(string(c.Raw), field) {
				return reply{Status: 400, Content: "Unsupported parameter: " + field}
			}
		}
		if c.System != "" {
			return reply{Status: 400, Content: "System role not supported"}
		}
		return reply{Content: clean}
	})
	client := connect(t, server.URL)
	ask := func() {
		if _, _, err := client.Ask(t.Context(), question); err != nil {
			t.Error(err)
		}
	}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(ask)
	}
	wg.Wait()
	server.Reset()
	ask()
	calls := server.Calls()
	if len(calls) != 1 || !strings.Contains(string(calls[0].Raw), `"max_completion_tokens":100`) || !strings.HasPrefix(calls[0].User, question.System) {
		t.Errorf("%d calls, the first %s", len(calls), calls[0].Raw)
	}
}

func TestAFailedNegotiationTeachesNothing(t *testing.T) {
	server := modeltest.Start(t, always(reply{Status: 400, Content: "Bad schema"}))
	client := connect(t, server.URL)
	mustFail(t, client, question, Rejected)
	server.Reset()
	server.Script(always(reply{Content: clean}))
	if _, _, err := client.Ask(t.Context(), question); err != nil || server.Calls()[0].Name != "review" {
		t.Errorf("got %v after sending %s", err, server.Calls()[0].Raw)
	}
}

func TestReasoningModelsPassTheLibrarysOwnCheck(t *testing.T) {
	client, err := New(Config{BaseURL: modeltest.Start(t, always(reply{Content: clean})).URL, Model: "gpt-5"})
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := client.Ask(t.Context(), question); err != nil {
		t.Error(err)
	}
}

func TestSilentTruncation(t *testing.T) {
	req := question
	req.User = strings.Repeat("total = price(item) + shipping\n", 600)
	for read, cut := range map[int]bool{1500: true, 4096: true, 4400: false, 0: false} {
		body := fmt.Sprintf(`{"choices":[{"message":{"content":%q}}],"usage":{"prompt_tokens":%d}}`, clean, read)
		client := connect(t, modeltest.Start(t, always(reply{Body: body})).URL)
		if !cut {
			if _, _, err := client.Ask(t.Context(), req); err != nil {
				t.Errorf("%d tokens read: %v", read, err)
			}
		} else if _, usage := mustFail(t, client, req, TooLarge); usage.PromptTokens != read {
			t.Errorf("usage is %v, want %d", usage, read)
		}
	}
}

func TestCancelAndTimeOut(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := modeltest.Start(t, func(c call) reply {
		cancel()
		<-c.Done
		return reply{Content: clean}
	})
	client := connect(t, server.URL)
	if _, _, err := client.Ask(ctx, question); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	client.config.Timeout = time.Millisecond
	mustFail(t, client, question, Unavailable)
}

func TestDroppedConnection(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	if _, usage := mustFail(t, connect(t, server.URL), question, Unavailable); usage != (Usage{}) {
		t.Errorf("usage is %v", usage)
	}
}

func TestEstimateTokens(t *testing.T) {
	for text, want := range map[string]int{"": 0, "return nil\n": 4, "2048": 4, "日本語の": 6} {
		if got := EstimateTokens(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
