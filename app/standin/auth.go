package standin

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v66/github"
)

const (
	appID        = 424242
	appSlug      = "tiergate"
	appLogin     = appSlug + "[bot]"
	actionsAppID = 15368

	levelRead  = "read"
	levelWrite = "write"
)

// App is what an operator gets when registering the App.
type App struct {
	ID            int64
	Slug          string
	Login         string // the App's account in REST and webhooks
	PrivateKey    []byte // PEM
	WebhookSecret string
}

// Generating a key takes longer than most tests, so all servers of a process share one.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

func encodeKey(key *rsa.PrivateKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func allows(granted map[string]string, permission, level string) bool {
	return granted[permission] == levelWrite || level == levelRead && granted[permission] == levelRead
}

func checkManifest(options Options) error {
	for permission, level := range options.Permissions {
		if level != levelRead && level != levelWrite {
			return fmt.Errorf("permission %s is %q: use read or write", permission, level)
		}
	}
	for _, event := range options.Events {
		var permission string
		switch event {
		case "pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread":
			permission = "pull_requests"
		case "issues", "issue_comment":
			permission = "issues"
		case "check_run", "check_suite":
			permission = "checks"
		case "merge_group":
			permission = "merge_queues"
		case "push":
			permission = "contents"
		case "status":
			permission = "statuses"
		case "installation", "installation_repositories", "ping":
			return fmt.Errorf("event %s cannot be subscribed to: it is always sent", event)
		default:
			return fmt.Errorf("the stand-in GitHub cannot send the event %q", event)
		}
		if !allows(options.Permissions, permission, levelRead) {
			return fmt.Errorf("event %s needs the permission %s: read", event, permission)
		}
	}
	return nil
}

type token struct {
	owner       *account
	permissions map[string]string
	repos       []*Repo // empty: all of the owner's
	expires     time.Time
}

func (t *token) reaches(r *Repo) bool {
	return r != nil && r.parent == nil && !r.removed && r.owner == t.owner && (len(t.repos) == 0 || slices.Contains(t.repos, r))
}

// Token returns a new installation token with all the App's permissions on this repository alone, much
// as a workflow is handed one.
func (r *Repo) Token() string {
	defer r.s.lock()()
	return r.s.mint(&token{owner: r.owner, permissions: r.s.options.Permissions, repos: []*Repo{r}})
}

// ExpireTokens makes every installation token issued so far invalid.
func (s *Server) ExpireTokens() {
	defer s.lock()()
	clear(s.tokens)
}

// mint uses the long form of token, so that redaction written for 40 characters is caught.
func (s *Server) mint(t *token) string {
	secret := fmt.Sprintf("ghs_%d_%s.%s-%s", appID, rand.Text(), rand.Text(), rand.Text())
	t.expires = time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	s.tokens[secret] = t
	return secret
}

func (s *Server) validToken(secret string) *token {
	if t := s.tokens[secret]; t != nil && time.Now().Before(t.expires) {
		return t
	}
	return nil
}

func (s *Server) authenticate(r *http.Request) (*token, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "token") && !strings.EqualFold(scheme, "bearer") {
		return nil, refuse(http.StatusUnauthorized, "Requires authentication")
	}
	if t := s.validToken(secret); t != nil {
		return t, nil
	}
	return nil, refuse(http.StatusUnauthorized, "Bad credentials")
}

// appClaims takes the issuer as a number or a string, as GitHub does.
type appClaims struct {
	Issuer  json.Number `json:"iss"`
	Issued  int64       `json:"iat"`
	Expires int64       `json:"exp"`
}

func (c *appClaims) Valid() error {
	now := time.Now().Unix()
	switch {
	case c.Issuer.String() != strconv.Itoa(appID):
		return fmt.Errorf("iss is %q, which is not the App's id", c.Issuer)
	case c.Issued == 0 || c.Issued > now:
		return fmt.Errorf("iat is %d, which is missing or in the future", c.Issued)
	case c.Expires <= now || c.Expires > now+600:
		return fmt.Errorf("exp is %d, which is not within the next 10 minutes", c.Expires)
	}
	return nil
}

func checkJWT(r *http.Request) error {
	scheme, signed, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	key, err := appKey()
	if err != nil {
		return err
	}
	if !strings.EqualFold(scheme, "bearer") {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	public := func(*jwt.Token) (any, error) { return &key.PublicKey, nil }
	if _, err := jwt.ParseWithClaims(signed, &appClaims{}, public, jwt.WithValidMethods([]string{"RS256"})); err != nil {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded: "+err.Error())
	}
	return nil
}

// go-github's own struct has no field for newer permissions such as merge_queues.
type appReply struct {
	*github.App
	Permissions map[string]string `json:"permissions"`
}

func (s *Server) appJSON(slug string) *github.App {
	return &github.App{ID: new(s.apps[slug]), Slug: &slug, Name: &slug, HTMLURL: new(s.url + "/apps/" + slug)}
}

func getApp(c *call) reply {
	app := c.s.appJSON(appSlug)
	app.Events = c.s.options.Events
	return ok(appReply{app, c.s.options.Permissions})
}

type installationReply struct {
	*github.Installation
	Permissions map[string]string `json:"permissions"`
}

func (s *Server) installationJSON(owner *account) installationReply {
	return installationReply{&github.Installation{
		ID: new(owner.installation), AppID: new(int64(appID)), AppSlug: new(appSlug), Account: s.userJSON(owner),
		TargetID: new(owner.id), TargetType: new(owner.kind), RepositorySelection: new("all"), Events: s.options.Events,
	}, s.options.Permissions}
}

func (s *Server) installations() []*account {
	var owners []*account
	for _, r := range s.repos {
		if !r.removed && !slices.Contains(owners, r.owner) {
			owners = append(owners, r.owner)
		}
	}
	return owners
}

func listInstallations(c *call) reply {
	return ok(page(c, c.s.installations(), c.s.installationJSON))
}

func getRepoInstallation(c *call) reply {
	r := c.s.findRepo(c.PathValue("owner"), c.PathValue("repo"))
	if r == nil || r.removed {
		return failed(notFound())
	}
	return ok(c.s.installationJSON(r.owner))
}

func createToken(c *call) reply {
	owner := find(c.s.installations(), func(a *account) bool { return a.installation == c.id("id") })
	if owner == nil {
		return failed(notFound())
	}
	var asked struct {
		Permissions map[string]string `json:"permissions"`
		IDs         []int64           `json:"repository_ids"`
		Names       []string          `json:"repositories"`
	}
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	t := &token{owner: owner, permissions: c.s.options.Permissions}
	if len(asked.Permissions) > 0 {
		for permission, level := range asked.Permissions {
			if !allows(t.permissions, permission, level) || level != levelRead && level != levelWrite {
				return failed(refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation."))
			}
		}
		asked.Permissions["metadata"] = levelRead
		t.permissions = asked.Permissions
	}
	for _, id := range asked.IDs {
		t.repos = append(t.repos, find(c.s.repos, func(r *Repo) bool { return r.id == id }))
	}
	for _, name := range asked.Names {
		t.repos = append(t.repos, c.s.findRepo(owner.login, name))
	}
	if len(t.repos) > 500 || slices.ContainsFunc(t.repos, func(r *Repo) bool { return !t.reaches(r) }) {
		return failed(refuse(http.StatusUnprocessableEntity,
			"There is at least one repository that does not exist or is not accessible to the parent installation."))
	}
	secret := c.s.mint(t)
	return created(struct {
		Token       string               `json:"token"`
		Expires     time.Time            `json:"expires_at"`
		Permissions map[string]string    `json:"permissions"`
		Repos       []*github.Repository `json:"repositories,omitempty"`
	}{secret, t.expires, t.permissions, each(t.repos, (*Repo).json)})
}

func listInstallationRepos(c *call) reply {
	repos := where(c.s.repos, c.token.reaches)
	return ok(github.ListRepositories{TotalCount: new(len(repos)), Repositories: page(c, repos, (*Repo).json)})
}
