package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// failureIn reads the error in a reply, in whichever shape, or returns nil.
func failureIn(status int, header http.Header, body []byte) *Error {
	raw := errorIn(body)
	succeeded := status/100 == 2
	if succeeded && raw == nil {
		return nil
	}
	if raw == nil {
		raw = body
	}
	detail, code := describe(raw)
	if status/100 == 3 {
		detail = "redirects are not followed; correct the base URL"
	}
	if succeeded {
		status = 0
		if code >= 400 && code < 600 {
			status = code
		}
	}
	failure := &Error{Kind: kindOf(status, strings.ToLower(detail)), Status: status, Detail: detail}
	if failure.Kind == Unavailable {
		failure.RetryAfter = retryAfter(header, detail)
	}
	return failure
}

// errorIn finds the error member: at the top, in an array (Gemini) or in a
// choice (OpenRouter). vLLM's flat error is the body itself.
func errorIn(body []byte) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var reply struct {
		Object  string
		Error   json.RawMessage
		Choices []struct{ Error json.RawMessage }
	}
	// A member of an unexpected type leaves the others decoded.
	_ = json.Unmarshal(body, &reply)
	if reply.Object == "error" && reply.Error == nil {
		return body
	}
	candidates := []json.RawMessage{reply.Error}
	for _, choice := range reply.Choices {
		candidates = append(candidates, choice.Error)
	}
	for _, raw := range candidates {
		if !slices.Contains([]string{"", "null", "false", `""`, "{}"}, string(raw)) {
			return raw
		}
	}
	return nil
}

// describe returns an error's words, and its code if that is a number.
func describe(raw []byte) (detail string, code int) {
	if json.Unmarshal(raw, &detail) == nil {
		return detail, 0
	}
	var e struct {
		Message, Type, Param string
		Code                 json.RawMessage
		Metadata             struct{ Raw string }
	}
	_ = json.Unmarshal(raw, &e)
	name := string(bytes.Trim(e.Code, `"`))
	code, _ = strconv.Atoi(name)
	if e.Message == "" {
		return string(raw), code
	}
	labels := slices.DeleteFunc([]string{e.Type, name, e.Param, e.Metadata.Raw}, func(s string) bool { return s == "" || s == "null" })
	if len(labels) == 0 {
		return e.Message, code
	}
	return e.Message + " [" + strings.Join(slices.Compact(labels), ", ") + "]", code
}

// kindOf takes status 0 for an error that came inside a 200 without a code.
func kindOf(status int, said string) Kind {
	switch {
	case status/100 == 3, status == http.StatusUnauthorized, status == http.StatusPaymentRequired:
		return Rejected
	case status == http.StatusRequestEntityTooLarge, containsAny(said,
		"context_length_exceeded", "context window", "context length", "context size", "exceed_context_size",
		"prompt is too long", "prompt too long", "input is too long", "input token count",
		"request too large", "request_too_large", "maximum model length", "maximum prompt length"):
		return TooLarge
	// Gemini words a per-minute limit as an exceeded quota, so only codes tell them apart.
	case containsAny(said, "insufficient_quota", "billing_hard_limit", "invalid_api_key", "model_not_found"):
		return Rejected
	case containsAny(said, "content_filter", "content_policy", "content management policy", "flagged"):
		return Refused
	case status == 0, status >= 500, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Unavailable
	}
	return Rejected
}

var waitInMessage = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) (?:((?:[\d.]+(?:ms|h|m|s))+)|([\d.]+) sec)`)

func retryAfter(header http.Header, detail string) time.Duration {
	// A wrong clock or a wild figure must not park a review for days.
	const longest = time.Hour
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		waits = append(waits, time.Until(date).String())
	}
	if m := waitInMessage.FindStringSubmatch(detail); m != nil {
		waits = append(waits, cmp.Or(m[1], m[2]+"s"))
	}
	for _, wait := range waits {
		if d, err := time.ParseDuration(wait); err == nil && d > 0 {
			return min(d, longest)
		}
	}
	return 0
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
