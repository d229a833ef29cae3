package standin

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"
)

// Role is a person's role on a repository. Any other value is a custom role based on write.
type Role string

// GitHub's own roles.
const (
	RoleNone     Role = ""
	RoleRead     Role = "read"
	RoleTriage   Role = "triage"
	RoleWrite    Role = "write"
	RoleMaintain Role = "maintain"
	RoleAdmin    Role = "admin"
)

const (
	kindUser         = "User"
	kindBot          = "Bot"
	kindOrganization = "Organization"

	// webCommitter commits, and signs, what is made through GitHub's own buttons.
	webCommitter = "web-flow"
	mailDomain   = "@users.standin.invalid"
)

type account struct {
	id           int64
	login        string
	kind         string
	installation int64
	teams        map[string][]*account
}

func (s *Server) findAccount(login string) *account { return s.accounts[strings.ToLower(login)] }

func (s *Server) account(login string) *account {
	a := s.findAccount(login)
	if a == nil {
		a = &account{id: s.nextID(), login: login, kind: kindUser, teams: map[string][]*account{}}
		if strings.HasSuffix(login, "[bot]") {
			a.kind = kindBot
		}
		s.accounts[strings.ToLower(login)] = a
	}
	return a
}

// SetRole gives a person or a bot a role on the repository; RoleNone takes it away.
func (r *Repo) SetRole(login string, role Role) {
	defer r.s.lock()()
	r.roles[r.s.account(login)] = role
}

// SetTeam creates a team of an organization, or replaces its members. A team grants no role.
func (s *Server) SetTeam(org, slug string, members ...string) error {
	defer s.lock()()
	a := s.findAccount(org)
	if a == nil || a.kind != kindOrganization {
		return fmt.Errorf("%s is no organization: create one of its repositories first", org)
	}
	a.teams[strings.ToLower(slug)] = each(members, s.account)
	return nil
}

func (s *Server) userJSON(a *account) *github.User {
	if a == nil {
		return nil
	}
	return &github.User{
		ID: new(a.id), NodeID: nodeID("U", a.id), Login: new(a.login), Type: new(a.kind), HTMLURL: new(s.url + "/" + a.login),
	}
}

// association hides membership, as GitHub does for private members, so that nothing can rely on it.
func (r *Repo) association(a *account) *string {
	switch {
	case a == r.owner:
		return new("OWNER")
	case r.roles[a] != RoleNone:
		return new("CONTRIBUTOR")
	}
	return new("NONE")
}

func getPermission(c *call) reply {
	a := c.s.findAccount(c.PathValue("user"))
	if a == nil || a.kind == kindOrganization {
		return failed(notFound())
	}
	role := c.repo.roles[a]
	if c.repo.public {
		role = cmp.Or(role, RoleRead)
	}
	permission := levelWrite
	switch role {
	case RoleNone:
		permission = "none"
	case RoleRead, RoleTriage:
		permission = levelRead
	case RoleAdmin:
		permission = "admin"
	}
	return ok(github.RepositoryPermissionLevel{Permission: &permission, RoleName: new(string(role)), User: c.s.userJSON(a)})
}

func getTeamMembership(c *call) reply {
	org, user := c.s.findAccount(c.PathValue("org")), c.s.findAccount(c.PathValue("user"))
	if org != c.token.owner || find(org.teams[strings.ToLower(c.PathValue("team"))], func(a *account) bool { return a == user }) == nil {
		return failed(notFound())
	}
	return ok(github.Membership{State: new("active"), Role: new("member")})
}

// nodeID is in base 36 so that a client cannot get by with the REST id.
func nodeID(kind string, id int64) *string { return new(kind + "_kw" + strconv.FormatInt(id, 36)) }

func stamp(t time.Time) *github.Timestamp {
	if t.IsZero() {
		return nil
	}
	return &github.Timestamp{Time: t}
}

// nullable leaves an empty string out of a reply, where GitHub sends null.
func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
