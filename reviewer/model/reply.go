package model

import (
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// contentOf returns a reply's text, provided that the model read the whole
// prompt and stopped of its own accord.
func contentOf(req Request, reply openai.ChatCompletionResponse) (string, *Error) {
	if read := tokensRead(reply.Usage); truncated(req, read) {
		detail := fmt.Sprintf("the server read only %d tokens of a prompt of about %d; its context window may be set too small", read, promptEstimate(req))
		return "", &Error{Kind: TooLarge, Detail: detail}
	}
	if len(reply.Choices) != 1 {
		return "", &Error{Kind: Invalid, Detail: fmt.Sprintf("the reply has %d choices", len(reply.Choices))}
	}
	choice := reply.Choices[0]
	if choice.Message.Refusal != "" {
		return "", &Error{Kind: Refused, Detail: choice.Message.Refusal}
	}
	for _, part := range choice.Message.MultiContent {
		if part.Type == "refusal" {
			return "", &Error{Kind: Refused}
		}
	}
	// An unknown reason may be one more way to say that the answer is partial.
	kind := Invalid
	switch reason := strings.ToLower(string(choice.FinishReason)); {
	case reason == "", reason == "stop", reason == "eos", reason == "eos_token", reason == "end_turn", reason == "stop_sequence":
		return textOf(choice.Message), nil
	case containsAny(reason, "length", "max_tokens"):
		kind = CutOff
	case containsAny(reason, "context_window"):
		kind = TooLarge
	case containsAny(reason, "content_filter", "refusal", "safety", "recitation"):
		kind = Refused
	case containsAny(reason, "error", "abort", "insufficient_system_resource"):
		kind = Unavailable
	}
	return "", &Error{Kind: kind, Detail: "finish_reason is " + string(choice.FinishReason)}
}

// textOf leaves out the thinking, which comes as parts of other types.
func textOf(message openai.ChatCompletionMessage) string {
	var text strings.Builder
	text.WriteString(message.Content)
	for _, part := range message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText || part.Type == "output_text" {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// tokensRead allows for gateways that leave cached tokens out of the count.
func tokensRead(usage openai.Usage) int {
	if details := usage.PromptTokensDetails; details != nil && details.CachedTokens > usage.PromptTokens {
		return usage.PromptTokens + details.CachedTokens
	}
	return usage.PromptTokens
}

func usageOf(req Request, reply openai.ChatCompletionResponse) Usage {
	usage := Usage{tokensRead(reply.Usage), reply.Usage.CompletionTokens}
	if usage.PromptTokens <= 0 {
		usage.PromptTokens = promptEstimate(req)
	} else {
		// Gemini counts thinking, which it bills, only in the total.
		usage.CompletionTokens = max(usage.CompletionTokens, reply.Usage.TotalTokens-usage.PromptTokens)
	}
	if usage.CompletionTokens <= 0 {
		usage.CompletionTokens = 0
		for _, choice := range reply.Choices {
			usage.CompletionTokens += EstimateTokens(textOf(choice.Message)) + EstimateTokens(choice.Message.ReasoningContent)
		}
	}
	return usage
}
