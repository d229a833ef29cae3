package model

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Kind says what a caller can do about a failure.
type Kind int

const (
	// Unavailable is an outage, a time-out or a rate limit: worth retrying later.
	Unavailable Kind = iota + 1
	// Rejected is a bad key, a spent quota or an unknown model: the operator must act.
	Rejected
	// Refused is a refusal or a content filter.
	Refused
	// TooLarge is a prompt that was not read whole: split it and ask again.
	TooLarge
	// CutOff is an answer that ran into the token cap.
	CutOff
	// Invalid is an answer that is empty, is not JSON or fails the schema.
	Invalid
)

// Lasting reports whether the next call, whatever it asks, would fail the same way.
func (k Kind) Lasting() bool { return k == Unavailable || k == Rejected }

// String returns a phrase that is safe to publish.
func (k Kind) String() string {
	switch k {
	case Unavailable:
		return "the model server is unavailable"
	case Rejected:
		return "the model server rejected the request"
	case Refused:
		return "the model refused to answer"
	case TooLarge:
		return "the request is too large for the model"
	case CutOff:
		return "the model's answer was cut off"
	case Invalid:
		return "the model's answer was not valid"
	}
	return "the model call failed"
}

// Error is a question that got no valid answer.
type Error struct {
	Kind Kind
	// RetryAfter is the wait that the server asked for, if any.
	RetryAfter time.Duration
	// Status is the HTTP status of the server's error, if it sent one.
	Status int
	// Detail is for logs and not for publishing. It never holds the API key.
	Detail string

	timedOut bool
}

func (e *Error) Error() string {
	text := e.Kind.String()
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	return text
}

// forLogs makes one short line of what a server said. Servers echo a wrong key.
func forLogs(detail, apiKey string) string {
	const longest = 500
	if apiKey != "" {
		detail = strings.ReplaceAll(detail, apiKey, "[masked]")
	}
	if len(detail) > longest {
		detail = detail[:longest] + "..."
	}
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(detail, ""), blank), " ")
}
