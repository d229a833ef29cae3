// Package modeltest is a scripted OpenAI-compatible server on loopback, for tests.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	openai "github.com/sashabaranov/go-openai"
)

// Call is one request that the server received.
type Call struct {
	// Name is the schema's name; it is empty when the request has no schema.
	Name, Model, System, User string
	// Raw is the request's body.
	Raw          []byte
	PromptTokens int
	// Done is closed when the client hangs up, or once the call is answered.
	Done <-chan struct{}
}

// Reply is what a script answers.
type Reply struct {
	// Content is the model's text or, under an error status, the error's message.
	Content string
	// Status defaults to 200, and FinishReason to "stop".
	Status                int
	FinishReason, Refusal string
	// Body, if set, is sent as it is in place of a generated one.
	Body   string
	Header http.Header
}

// Server answers chat completions, and counts a token for every four bytes.
type Server struct {
	// URL is the base URL to give a client.
	URL string

	mu     sync.Mutex
	script func(Call) Reply
	calls  []Call
}

// Start serves until the test ends. The script runs concurrently for concurrent calls.
func Start(t testing.TB, script func(Call) Reply) *Server {
	t.Helper()
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		// Close alone would wait for ever on a script that waits for Done.
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Calls returns the calls so far in order of arrival, unanswered ones included.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Reset forgets the calls and keeps the script.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = nil
}

// Script replaces the script for later calls.
func (s *Server) Script(script func(Call) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	call, err := readCall(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.calls = append(s.calls, call)
	script := s.script
	s.mu.Unlock()

	reply := script(call)
	w.Header().Set("Content-Type", "application/json")
	for name, values := range reply.Header {
		w.Header()[http.CanonicalHeaderKey(name)] = values
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	// A write fails only when the client has hung up, which tests do on purpose.
	switch {
	case reply.Body != "":
		_, _ = io.WriteString(w, reply.Body)
	case reply.Status >= http.StatusBadRequest:
		message := cmp.Or(reply.Content, http.StatusText(reply.Status))
		_ = json.NewEncoder(w).Encode(openai.ErrorResponse{Error: &openai.APIError{Message: message}})
	default:
		_ = json.NewEncoder(w).Encode(completion(call, reply))
	}
}

func readCall(r *http.Request) (Call, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Call{}, err
	}
	var req openai.ChatCompletionRequest
	if err := json.Unmarshal(raw, &req); err != nil {
		return Call{}, err
	}
	text := map[string][]string{}
	for _, message := range req.Messages {
		text[message.Role] = append(text[message.Role], message.Content)
	}
	call := Call{
		Model:  req.Model,
		System: strings.Join(text[openai.ChatMessageRoleSystem], "\n"),
		User:   strings.Join(text[openai.ChatMessageRoleUser], "\n"),
		Raw:    raw,
		Done:   r.Context().Done(),
	}
	call.PromptTokens = tokens(call.System + call.User)
	if format := req.ResponseFormat; format != nil && format.JSONSchema != nil {
		call.Name = format.JSONSchema.Name
	}
	return call, nil
}

func completion(call Call, reply Reply) openai.ChatCompletionResponse {
	written := tokens(reply.Content + reply.Refusal)
	return openai.ChatCompletionResponse{
		Object: "chat.completion",
		Model:  call.Model,
		Choices: []openai.ChatCompletionChoice{{
			Message:      openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: reply.Content, Refusal: reply.Refusal},
			FinishReason: openai.FinishReason(cmp.Or(reply.FinishReason, "stop")),
		}},
		Usage: openai.Usage{PromptTokens: call.PromptTokens, CompletionTokens: written, TotalTokens: call.PromptTokens + written},
	}
}

func tokens(text string) int { return (len(text) + 3) / 4 }
