package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/auth"
)

// selfContained are the events whose readers need neither Redis nor GitHub.
var selfContained = []string{"pull_request", "issue_comment", "merge_group"}

// JobsFor is the server's reading of an event, for a caller that has no server.
func JobsFor(ctx context.Context, event string, body []byte) ([]app.Wake, error) {
	if !slices.Contains(selfContained, event) {
		return nil, fmt.Errorf("only a server can read the event %s", event)
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return nil, fmt.Errorf("read the %s event: %w", event, err)
	}
	events, err := readers[event](ctx, &Server{GitHub: &auth.GitHub{}}, p)
	jobs := make([]app.Wake, len(events))
	for i, e := range events {
		jobs[i] = app.Wake{Job: e.Job, Note: e.Note}
	}
	return jobs, err
}

// RetryAfter is how long to wait after a job's attempt has failed with err, and
// whether GitHub refused the request, which waiting seldom cures.
func RetryAfter(err error, attempt int) (wait time.Duration, refused bool) {
	if wait, limited := rateLimit(err); limited {
		return wait + backoff(1), false
	}
	return backoff(attempt), isRejection(err)
}
