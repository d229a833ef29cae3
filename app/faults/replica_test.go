//go:build unix

package faults

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
)

// stage is how far a job has come, as told by the request that it makes.
type stage string

var stages = []stage{"token", "look", "git", "model", "review", "matrix", "check"}

func stageOf(r *http.Request) stage {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/v1/"):
		return "model"
	case strings.Contains(path, ".git/"):
		return "git"
	case strings.HasSuffix(path, "/access_tokens"):
		return "token"
	case r.Method == http.MethodGet && strings.Contains(path, "/compare/"):
		return "look"
	case r.Method == http.MethodGet:
		return ""
	case strings.Contains(path, "/check-runs"):
		return "check"
	case strings.HasSuffix(path, "/reviews"):
		return "review"
	case r.Method == http.MethodPatch && !strings.Contains(path, "/comments"):
		return "matrix"
	}
	return ""
}

// trap stops the first server to reach a stage.
type trap struct {
	at stage
	// after lets the request take effect first.
	after, freeze bool
}

// replica is one server, which is started again whenever it is killed. It reaches
// GitHub, git and the model through a relay of its own, so the harness knows who is where.
type replica struct {
	h     *harness
	relay *httptest.Server
	// thawed is when it last woke, in Unix nanoseconds.
	thawed atomic.Int64

	mu      sync.Mutex
	process *scenario.Process
	out     bool
	dead    atomic.Bool
}

func (h *harness) newReplica() *replica {
	r := &replica{h: h}
	r.relay = httptest.NewServer(r)
	h.T.Cleanup(func() { r.relay.CloseClientConnections(); r.relay.Close() })
	r.start()
	return r
}

func (r *replica) start() {
	process := r.h.Serve("GITHUB_API_URL="+r.relay.URL, "OPENAI_BASE_URL="+r.relay.URL+"/v1", "http_proxy="+r.relay.URL, "no_proxy=", "NO_PROXY=")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.process, r.out = process, false
}

// running returns nil while the server is dead or frozen.
func (r *replica) running() *scenario.Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.out {
		return nil
	}
	return r.process
}

var addedMark = regexp.MustCompile(`\\n\+(step_\d+_\d+)`)

// ServeHTTP passes a request on to the stand-in GitHub or the scripted model, and nowhere else.
func (r *replica) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return
	}
	at, to := stageOf(req), r.h.GitHub.APIURL()
	if at == "model" {
		to = strings.TrimSuffix(r.h.Model.URL, "/v1")
		// A server that has just woken sends what it was about to before it froze.
		if m := addedMark.FindSubmatch(body); m != nil && bytes.Contains(body, []byte(`"name":"findings"`)) && time.Since(time.Unix(0, r.thawed.Load())) > lease {
			r.h.noteAsked(string(m[1]))
		}
	}
	target, _ := url.Parse(to)
	t, sprung := r.spring(at)
	if sprung && !t.after {
		if r.stop(t); !t.freeze {
			return
		}
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	if at != "model" {
		req = req.WithContext(context.WithoutCancel(req.Context())) // what was sent takes effect
	}
	reply := httptest.NewRecorder()
	(&httputil.ReverseProxy{
		Rewrite:      func(p *httputil.ProxyRequest) { p.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}).ServeHTTP(reply, req)
	if sprung && t.after {
		r.stop(t)
	}
	for name, values := range reply.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (r *replica) spring(at stage) (trap, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.out || r.process == nil {
		return trap{}, false
	}
	t, sprung := r.h.takeTrap(at)
	r.out = sprung
	return t, sprung
}

func (r *replica) stop(t trap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !t.freeze {
		_ = r.process.Process.Kill()
		r.dead.Store(true)
		return
	}
	_ = r.process.Process.Signal(syscall.SIGSTOP)
	time.AfterFunc(2*lease, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.thawed.Store(time.Now().UnixNano())
		_ = r.process.Process.Signal(syscall.SIGCONT)
		r.out = false
	})
}
