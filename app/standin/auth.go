package standin

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v66/github"
)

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

func createToken(c *call) reply {
	owner := c.installation()
	if owner == nil {
		return failed(notFound())
	}
	var asked struct {
		Permissions map[string]string `json:"permissions"`
		IDs         []int64           `json:"repository_ids"`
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
