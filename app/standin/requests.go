package standin

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"
)

// Request is an API or git request as the log and faults see it.
type Request struct {
	Method string
	Path   string // without the Enterprise prefix, so GraphQL is always "/graphql"
	Query  string
	Body   string // empty for git
	Status int    // 0 until it is answered
	Write  bool   // it asks for a change: a GraphQL query and minting a token do not
	Git    bool
}

// Requests lists the REST and GraphQL requests answered since the last reset, refused ones too.
func (s *Server) Requests() []Request { return s.logged(func(r Request) bool { return !r.Git }) }

// Writes lists those of Requests that asked for a change.
func (s *Server) Writes() []Request {
	return s.logged(func(r Request) bool { return !r.Git && r.Write })
}

// GitRequests lists git's HTTP requests since the last reset.
func (s *Server) GitRequests() []Request { return s.logged(func(r Request) bool { return r.Git }) }

// ResetRequests empties the log.
func (s *Server) ResetRequests() {
	defer s.lock()()
	s.requests = nil
}

func (s *Server) logged(keep func(Request) bool) []Request {
	defer s.lock()()
	return where(s.requests, keep)
}

// heldReply keeps an answer back, so that a fault can replace it and the log has it before the client does.
type heldReply struct {
	header http.Header
	status int
	bytes.Buffer
}

func (h *heldReply) Header() http.Header    { return h.header }
func (h *heldReply) WriteHeader(status int) { h.status = status }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 100<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	// A request that was sent takes effect even if its client has given up, as it would on GitHub.
	time.Sleep(s.options.Latency)

	// github.com has one host for the API and another for git and pages. Here the path tells them apart.
	owner, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	name, rest, _ := strings.Cut(rest, "/")
	request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery}
	handle := s.serveAPI
	switch newApp := newAppPath.FindStringSubmatch(r.URL.Path); {
	case newApp != nil:
		s.serveNewApp(w, r, newApp[1])
		return
	case reserved(owner):
		request.describe(s.options.Enterprise, body)
	case strings.HasSuffix(name, ".git"):
		request.Git, request.Write = true, rest == receivePack
		handle = func(w http.ResponseWriter, r *http.Request) {
			s.serveGit(w, r, owner, strings.TrimSuffix(name, ".git"), rest, body)
		}
	default:
		s.servePage(w, r, owner, name, rest)
		return
	}

	held := &heldReply{header: w.Header(), status: http.StatusOK}
	s.takeFault(request).around(held, func() {
		if request.Git || s.withinLimits(held, request) {
			handle(held, r)
		}
	})
	request.Status = held.status
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	w.Header().Set("Date", s.Now().Format(http.TimeFormat))
	w.WriteHeader(held.status)
	_, _ = held.WriteTo(w) // A client that has left needs no answer.
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/") && !strings.Contains(r.URL.Path, "/git/matching-refs/") {
		failed(notFound()).send(w)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// reserved reports whether a path that starts with this segment is the API's. That includes parts of
// the API that are not served, so that the log shows a call to them.
func reserved(segment string) bool {
	switch segment {
	case "api", "app", "app-manifests", "apps", "graphql", "installation", "meta", "orgs", "rate_limit", "repos", "repositories", "search", "user", "users":
		return true
	}
	return false
}

func (r *Request) describe(enterprise bool, body []byte) {
	if enterprise {
		r.Path = strings.TrimPrefix(strings.TrimPrefix(r.Path, "/api/v3"), "/api")
	}
	r.Body = string(body)
	r.Write = r.Method != http.MethodGet && r.Method != http.MethodHead && !strings.HasSuffix(r.Path, "/access_tokens")
	if r.Path == "/graphql" {
		var asked graphQLRequest
		r.Write = json.Unmarshal(body, &asked) == nil && strings.HasPrefix(strings.TrimSpace(asked.Query), "mutation")
	}
}
