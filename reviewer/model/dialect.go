package model

import (
	"cmp"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Low for steady verdicts, but not zero, which go-openai would leave out.
const temperature = 0.1

type tokenCap int

// max_tokens comes first because a server that dislikes it says so, while
// Ollama ignores max_completion_tokens in silence.
const (
	maxTokens tokenCap = iota
	maxCompletionTokens
	noCap
)

type format int

const (
	strictSchema format = iota
	jsonObject
	plainText
)

// dialect is the concessions made to a server. Each only ever grows, so
// negotiation ends, and concurrent calls agree.
type dialect struct {
	tokenCap                tokenCap
	format                  format
	noTemperature, noSystem bool
}

// dialectOf starts with what go-openai would otherwise refuse to send.
func dialectOf(model string) dialect {
	probe := openai.ChatCompletionRequest{Model: model, MaxTokens: 1, Temperature: temperature}
	if openai.NewReasoningValidator().Validate(probe) != nil {
		return dialect{tokenCap: maxCompletionTokens, noTemperature: true}
	}
	return dialect{}
}

func (d dialect) with(other dialect) dialect {
	return dialect{
		tokenCap:      max(d.tokenCap, other.tokenCap),
		format:        max(d.format, other.format),
		noTemperature: d.noTemperature || other.noTemperature,
		noSystem:      d.noSystem || other.noSystem,
	}
}

// concede gives up the parameter that a failure complains of, if there is one.
func (d dialect) concede(failure *Error) (dialect, bool) {
	switch failure.Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
	default:
		return d, false
	}
	if failure.Kind != Rejected && failure.Kind != Unavailable {
		return d, false
	}
	switch said := strings.ToLower(failure.Detail); {
	case d.tokenCap < noCap && containsAny(said, "max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"):
		d.tokenCap++
	case !d.noTemperature && strings.Contains(said, "temperature"):
		d.noTemperature = true
	case d.format < plainText && containsAny(said, "response_format", "response format", "schema", "json_object", "json mode", "structured output", "grammar"):
		d.format++
	case !d.noSystem && containsAny(said, "system role", "system message", "'system'", "developer instruction", "roles must alternate"):
		d.noSystem = true
	default:
		return d, false
	}
	return d, true
}

func (d dialect) request(model string, req Request) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{Model: model}
	switch d.tokenCap {
	case maxTokens:
		chat.MaxTokens = req.MaxTokens //nolint:staticcheck // Deprecated by OpenAI, yet the only name some servers read.
	case maxCompletionTokens:
		chat.MaxCompletionTokens = req.MaxTokens
	}
	if !d.noTemperature {
		chat.Temperature = temperature
	}
	switch d.format {
	case strictSchema:
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: cmp.Or(req.Name, "answer"), Schema: req.Schema, Strict: true},
		}
	case jsonObject:
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
		// This mode is refused unless a message holds the word.
		if !strings.Contains(req.System, "JSON") && !strings.Contains(req.User, "JSON") {
			req.User += reminder
		}
	}
	switch {
	case req.System == "":
	case d.noSystem:
		req.User = req.System + "\n\n" + req.User
	default:
		chat.Messages = []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: req.System}}
	}
	chat.Messages = append(chat.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: req.User})
	return chat
}
