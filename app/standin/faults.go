package standin

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// RateLimit is one of GitHub's two ways to say "slow down".
type RateLimit int

const (
	// PrimaryLimit answers with no requests remaining and a reset time; on GraphQL, with 200 and an error.
	PrimaryLimit RateLimit = iota + 1
	// SecondaryLimit answers with Retry-After.
	SecondaryLimit
)

// Fault disturbs API or git requests. Of the faults that match a request, the oldest applies.
type Fault struct {
	// Match picks the requests; nil picks all. It must not call the server. See [Matching].
	Match func(Request) bool
	// Times is how many requests are disturbed: 0 means 1, and a negative number means until removed.
	Times int
	// After lets the request take effect first, so that its client sees a failure for a write that happened.
	After bool
	// Do runs while the client waits. It may block, and may call anything on the server.
	Do func()
	// Status replaces the answer. With neither it nor Limit, the request is answered as usual.
	Status int
	// Limit replaces the answer with a rate limit that lasts RetryAfter; Status then defaults to 403.
	Limit      RateLimit
	RetryAfter time.Duration
}

// Matching matches requests of a method, or any if it is empty, whose path contains part.
func Matching(method, part string) func(Request) bool {
	return func(r Request) bool { return (method == "" || r.Method == method) && strings.Contains(r.Path, part) }
}

// Inject arms a fault and returns the function that removes it.
func (s *Server) Inject(fault Fault) (remove func()) {
	defer s.lock()()
	fault.Times = cmp.Or(fault.Times, 1)
	s.faults = append(s.faults, &fault)
	return func() {
		defer s.lock()()
		fault.Times = 0
	}
}

type disturbance struct {
	Fault
	graphQL bool
}

func (s *Server) takeFault(r Request) disturbance {
	defer s.lock()()
	s.faults = slices.DeleteFunc(s.faults, func(f *Fault) bool { return f.Times == 0 })
	f := find(s.faults, func(f *Fault) bool { return f.Match == nil || f.Match(r) })
	if f == nil {
		return disturbance{}
	}
	f.Times--
	return disturbance{*f, r.Path == "/graphql"}
}

func (d disturbance) around(held *heldReply, handle func()) {
	if d.After {
		handle()
	}
	if d.Do != nil {
		d.Do()
	}
	switch {
	case d.Status != 0 || d.Limit != 0:
		held.Reset()
		clear(held.header)
		d.reply(held.header).send(held)
	case !d.After:
		handle()
	}
}

func (d disturbance) reply(header http.Header) reply {
	status := cmp.Or(d.Status, http.StatusForbidden)
	seconds := int64((d.RetryAfter + time.Second - 1) / time.Second)
	switch d.Limit {
	case PrimaryLimit:
		setQuota(header, 0, time.Now().Unix()+seconds)
		const message = "API rate limit exceeded for installation."
		if d.graphQL {
			return ok(graphQLReply{Errors: []graphQLError{{Type: "RATE_LIMITED", Message: message}}})
		}
		return failed(refuse(status, message))
	case SecondaryLimit:
		header.Set("Retry-After", strconv.FormatInt(seconds, 10))
		limited := refuse(status, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
		// go-github knows a secondary limit by this address alone.
		limited.Docs += "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
		return failed(limited)
	}
	return failed(refuse(status, http.StatusText(status)))
}

// Lag makes REST lag behind the pull request's next change: call it first, and once the pull request
// has changed, that many reads still show it as it is now.
func (p *Pull) Lag(reads int) {
	defer p.repo.s.lock()()
	p.stale, p.staleReads = p.state, reads
}

func (p *Pull) read() pullState {
	if p.staleReads > 0 && p.stale != p.state {
		p.staleReads--
		return p.stale
	}
	return p.state
}

// LagCommit makes that many requests that name the commit by its SHA, REST and git alike, fail as if
// it did not exist yet. Hold the deliveries while committing, so that the App cannot get there first.
func (r *Repo) LagCommit(sha string, reads int) {
	defer r.s.lock()()
	r.root().unseen[sha] = reads
}

func (r *Repo) lags(sha string) bool {
	if r.unseen[sha] <= 0 {
		return false
	}
	r.unseen[sha]--
	return true
}
