package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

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
