package server

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"
)

// response is GitHub's answer behind an error, if it gave one.
func response(err error) *http.Response {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response
	}
	if answer, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		return answer.Response
	}
	return nil
}

// status is that of GitHub's answer behind an error, or 0.
func status(err error) int {
	if answer := response(err); answer != nil { //nolint:bodyclose // the client has closed it
		return answer.StatusCode
	}
	return 0
}

// isRejection reports whether GitHub said no, as opposed to not answering.
func isRejection(err error) bool {
	_, limited := rateLimit(err)
	return status(err)/100 == 4 && !limited
}

// rateLimit says how long GitHub has asked us to wait.
func rateLimit(err error) (time.Duration, bool) {
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return max(time.Until(limit.Rate.Reset.Time), 0), true
	}
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		if limit.RetryAfter == nil {
			return time.Minute, true
		}
		return max(*limit.RetryAfter, 0), true
	}
	if limit, ok := errors.AsType[graphQLLimit](err); ok {
		return limit.wait, true
	}
	if answer := response(err); answer != nil { //nolint:bodyclose // the client has closed it
		return askedToWait(answer)
	}
	return 0, false
}

func askedToWait(answer *http.Response) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(answer.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(answer.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && answer.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0), true
	}
	return time.Minute, answer.StatusCode == http.StatusTooManyRequests
}
