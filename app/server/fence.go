package server

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
)

// fenced sends a write only while the lease holds and the installation's pace
// allows. If the lease is lost in the moment between, finishing the job finds
// that out and queues it again.
type fenced struct {
	next  http.RoundTripper
	lease *queue.Lease
	term  time.Duration
}

func (f fenced) RoundTrip(req *http.Request) (*http.Response, error) {
	graphQL := req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/graphql")
	if req.Method != http.MethodGet && (!graphQL || mutates(req)) {
		until := time.Now().Add(f.term)
		if err := f.lease.Write(req.Context(), app.Urgent(req.Context())); err != nil {
			if req.Body != nil {
				_ = req.Body.Close()
			}
			return nil, err
		}
		if req.Body != nil {
			req = req.Clone(req.Context())
			req.Body = perishable{req.Body, until}
		}
	}
	resp, err := f.next.RoundTrip(req)
	if err != nil || !graphQL {
		return resp, err
	}
	return withinGraphQLLimit(resp)
}

// perishable is a body that a process cannot send if it was frozen past its
// lease while it got a token or a connection.
type perishable struct {
	io.ReadCloser
	until time.Time
}

func (p perishable) Read(into []byte) (int, error) {
	if time.Now().After(p.until) {
		return 0, queue.ErrLost
	}
	return p.ReadCloser.Read(into)
}

// mutates takes whatever is not plainly a GraphQL query for a write.
func mutates(req *http.Request) bool {
	if req.GetBody == nil {
		return true
	}
	body, err := req.GetBody()
	if err != nil {
		return true
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, 16))
	return !bytes.HasPrefix(start, []byte(`{"query":"query`)) && !bytes.HasPrefix(start, []byte(`{"query":"{`))
}

// graphQLLimit is a rate limit, of which the GraphQL client would keep only the words.
type graphQLLimit struct{ wait time.Duration }

func (graphQLLimit) Error() string { return "GitHub's GraphQL rate limit is reached" }

func withinGraphQLLimit(resp *http.Response) (*http.Response, error) {
	wait, limited := askedToWait(resp)
	body, err := io.ReadAll(resp.Body)
	if _ = resp.Body.Close(); err != nil {
		return nil, err
	}
	// The request that uses up the last point has the same headers, and an answer.
	switch resp.StatusCode {
	case http.StatusOK:
		limited = bytes.Contains(body, []byte(`"type":"RATE_LIMIT`))
	case http.StatusForbidden:
		limited = limited || bytes.Contains(body, []byte("rate limit"))
	}
	if limited {
		return nil, graphQLLimit{wait}
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}
