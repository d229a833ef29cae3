// Package auth gets the App into GitHub: as itself, and as one of its installations.
package auth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/app"
)

// GitHub is the App's credentials for one GitHub.
type GitHub struct {
	api       API
	transport *ghinstallation.AppsTransport
	identity  atomic.Pointer[app.Identity]

	mu            sync.Mutex
	installations map[int64]credential
}

// credential is an installation's token, which lasts an hour.
type credential struct {
	*ghinstallation.Transport
	made time.Time
}

// reuse leaves a token enough life for git, which holds on to it for a whole run.
const reuse = 10 * time.Minute

// API is where a GitHub's APIs are.
type API struct {
	rest    *url.URL
	graphQL string
}

// ParseAPI takes the root of the REST API: https://api.github.com, or
// https://HOST/api/v3 for Enterprise Server.
func ParseAPI(address string) (API, error) {
	address = strings.TrimRight(strings.TrimSpace(address), "/")
	rest, err := url.Parse(address + "/")
	if err != nil || rest.Host == "" || rest.Scheme != "https" && rest.Scheme != "http" {
		return API{}, fmt.Errorf("GITHUB_API_URL %q is not a URL such as https://api.github.com or https://HOST/api/v3", address)
	}
	return API{rest, strings.TrimSuffix(address, "/v3") + "/graphql"}, nil
}

// requestTimeout is well past the ten seconds after which GitHub itself gives up.
const requestTimeout = 30 * time.Second

// Clients returns REST and GraphQL clients that send through transport.
func (a API) Clients(transport http.RoundTripper) (*github.Client, *githubv4.Client) {
	client := &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		// The transport adds the token to every request, wherever it goes.
		if req.URL.Host != a.rest.Host || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	rest := github.NewClient(client)
	rest.BaseURL, rest.UserAgent = a.rest, "tiergate"
	return rest, githubv4.NewEnterpriseClient(a.graphQL, client)
}

// New checks the key without contacting GitHub.
func New(apiURL string, appID int64, privateKey []byte) (*GitHub, error) {
	api, err := ParseAPI(apiURL)
	if err != nil {
		return nil, err
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = 64
	transport, err := ghinstallation.NewAppsTransport(base, appID, privateKey)
	if err != nil {
		return nil, fmt.Errorf("GITHUB_PRIVATE_KEY is not the App's key in PEM form: %w", err)
	}
	transport.BaseURL = strings.TrimSuffix(api.rest.String(), "/")
	return &GitHub{api: api, transport: transport, installations: map[int64]credential{}}, nil
}

// AsApp is a client for the App's own endpoints.
func (g *GitHub) AsApp() *github.Client {
	rest, _ := g.api.Clients(g.transport)
	return rest
}

// Known is the App's identity if GitHub has told it, and else the zero one.
func (g *GitHub) Known() app.Identity {
	if known := g.identity.Load(); known != nil {
		return *known
	}
	return app.Identity{}
}

// Identity asks GitHub who the App is, once.
func (g *GitHub) Identity(ctx context.Context) (app.Identity, error) {
	if g.identity.Load() == nil {
		self, _, err := g.AsApp().Apps.Get(ctx, "")
		if err != nil {
			return app.Identity{}, fmt.Errorf("authenticate as the App: %w", err)
		}
		g.identity.Store(&app.Identity{ID: self.GetID(), Login: self.GetSlug() + "[bot]"})
	}
	return g.Known(), nil
}

// Session authenticates as an installation. Every request passes through wrap.
func (g *GitHub) Session(ctx context.Context, installation int64, wrap func(http.RoundTripper) http.RoundTripper) (s app.Session, err error) {
	if s.Self, err = g.Identity(ctx); err != nil {
		return s, err
	}
	g.mu.Lock()
	transport := g.installations[installation]
	if time.Since(transport.made) > reuse {
		own := *g.transport // minting a token writes to it
		transport = credential{ghinstallation.NewFromAppsTransport(&own, installation), time.Now()}
		transport.InstallationTokenOptions = &github.InstallationTokenOptions{} // or the body is null, which GitHub's description forbids
		g.installations[installation] = transport
	}
	g.mu.Unlock()

	minting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if s.Token, err = transport.Token(minting); err != nil {
		return s, fmt.Errorf("authenticate as installation %d: %w", installation, err)
	}
	permissions, err := transport.Permissions()
	s.CanPush = permissions.GetContents() == "write"
	s.REST, s.GraphQL = g.api.Clients(wrap(transport))
	return s, err
}

// Forget drops an installation's token, which may have been revoked.
func (g *GitHub) Forget(installation int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.installations, installation)
}
