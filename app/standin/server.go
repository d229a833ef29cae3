// Package standin is a strict, stateful stand-in for GitHub, over real bare repositories, for tests
// and for the demo.
//
// An App meets it as it would meet GitHub: through REST, GraphQL, git over HTTP and signed webhooks.
// What people do is done through the methods of [Repo] and [Pull], each of which sends the webhooks
// that GitHub would. Their "by" argument is a login. An account exists from its first mention, and is a
// bot if its login ends in "[bot]". Roles decide what the API says about people, not what these methods
// let them do.
//
// Everything is safe for concurrent use, also from a webhook handler or a [Fault]. One mutex guards all
// state; unexported methods expect it held, and let go of it only through unlocked, to run git.
// Rebasing, merging and the merge queue need git 2.38 or later.
package standin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// Options configures a [Server].
type Options struct {
	// Latency delays every HTTP request, git's too.
	Latency time.Duration
	// Enterprise serves REST under /api/v3 and GraphQL at /api/graphql, as GitHub Enterprise Server does.
	Enterprise bool
	// Permissions and Events are the default_permissions and default_events of the App's manifest.
	// "metadata: read" is implied, and "checks: write" implies check_run and check_suite.
	Permissions map[string]string
	Events      []string
	// RateLimits enforces, by the server's clock, 5,000 requests an hour, and 80 writes a minute and
	// 500 an hour.
	RateLimits bool
	// NoWebhookSecret makes the manifest flow hand over no webhook secret, as GitHub may.
	NoWebhookSecret bool
}

// Server is one stand-in GitHub with one App, which is installed on every repository but forks.
type Server struct {
	options Options
	app     App
	url     string
	dir     string
	git     string
	http    *http.Server
	routes  *http.ServeMux
	hooks   *outbox
	ahead   atomic.Int64

	mu       sync.Mutex
	lastID   int64
	accounts map[string]*account
	repos    []*Repo
	tokens   map[string]*token
	apps     map[string]int64
	faults   []*Fault
	requests []Request
	spent    spending

	registrations []*registration
}

// Start listens on a free loopback port. The caller must Close the server.
func Start(options Options) (*Server, error) {
	options.Permissions, options.Events = implied(options.Permissions, options.Events)
	if err := checkManifest(options); err != nil {
		return nil, err
	}

	git, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("the stand-in GitHub needs git on the PATH: %w", err)
	}
	key, err := appKey()
	if err != nil {
		return nil, fmt.Errorf("generate the App's key: %w", err)
	}
	dir, err := makeStateDir()
	if err != nil {
		return nil, fmt.Errorf("make the stand-in GitHub's folder: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the stand-in GitHub: %w", err), os.RemoveAll(dir))
	}
	s := &Server{
		options: options,
		app:     App{ID: appID, Slug: appSlug, Login: appLogin, PrivateKey: encodeKey(key), WebhookSecret: rand.Text()},
		url:     "http://" + listener.Addr().String(),
		dir:     dir,
		git:     git,
		// GitHub's ids have outgrown 32 bits, and a client that narrows them should fail here too.
		lastID:   1 << 32,
		accounts: map[string]*account{},
		tokens:   map[string]*token{},
		apps:     map[string]int64{appSlug: appID, "github-actions": actionsAppID},
	}
	s.account(appLogin)
	s.account(webCommitter)
	s.hooks = newOutbox(s.app.WebhookSecret, options.Enterprise)
	s.routes = s.newRoutes()
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.http.Serve(listener) }() // Serve ends only through Close.
	return s, nil
}

// Close stops the server, abandons undelivered webhooks and removes the repositories.
func (s *Server) Close() error {
	s.hooks.close()
	// A git process that is still serving would write into the folder while it is removed.
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if err := s.http.Shutdown(ctx); err != nil {
		return errors.Join(s.http.Close(), os.RemoveAll(s.dir))
	}
	return os.RemoveAll(s.dir)
}

// App returns the App's identity and secrets.
func (s *Server) App() App { return s.app }

// APIURL is the root of the REST API, without a trailing slash.
func (s *Server) APIURL() string {
	if s.options.Enterprise {
		return s.url + "/api/v3"
	}
	return s.url
}

// GraphQLURL is the GraphQL endpoint.
func (s *Server) GraphQLURL() string {
	if s.options.Enterprise {
		return s.url + "/api/graphql"
	}
	return s.url + "/graphql"
}

// Now is the clock behind every timestamp and the Date header: real time plus what Advance added, in
// whole seconds. JWTs, tokens and injected rate limits follow real time, as their clients do.
func (s *Server) Now() time.Time {
	return time.Now().Add(time.Duration(s.ahead.Load())).UTC().Truncate(time.Second)
}

// Advance moves the clock forward.
func (s *Server) Advance(d time.Duration) { s.ahead.Add(int64(d)) }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// unlocked lets other requests run while git does. State read before it may have changed after it,
// except for branches while the caller has the repository's turn.
func unlocked[T any](s *Server, work func() (T, error)) (T, error) {
	s.mu.Unlock()
	defer s.mu.Lock()
	return work()
}
