package standin

import (
	"encoding/json"
	"slices"

	"github.com/google/go-github/v66/github"
)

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

func listInstallationRepos(c *call) reply {
	repos := where(c.s.repos, c.token.reaches)
	return ok(github.ListRepositories{TotalCount: new(len(repos)), Repositories: page(c, repos, (*Repo).json)})
}

// installation is the account whose installation the path names, or nil.
func (c *call) installation() *account {
	return find(c.s.installations(), func(a *account) bool { return a.installation == c.id("id") })
}

func getInstallation(c *call) reply {
	owner := c.installation()
	if owner == nil {
		return failed(notFound())
	}
	return ok(c.s.installationJSON(owner))
}

// Uninstall removes the App from the repository's owner.
func (r *Repo) Uninstall(by string) {
	defer r.s.lock()()
	for _, other := range r.s.repos {
		other.removed = other.removed || other.owner == r.owner
	}
	r.announceRemoval("installation", "deleted", by, nil)
}

// Deselect takes the repository out of the App's installation, which ends with its last one.
func (r *Repo) Deselect(by string) {
	defer r.s.lock()()
	r.removed = true
	r.announceRemoval("installation_repositories", "removed", by, []*github.Repository{{ID: &r.id, Name: &r.name, FullName: new(r.FullName())}})
}

func (r *Repo) announceRemoval(event, action, by string, removed []*github.Repository) {
	sender := r.s.account(by)
	// It holds only strings and numbers, so it cannot fail.
	payload, _ := json.Marshal(struct {
		Action       string               `json:"action"`
		Installation installationReply    `json:"installation"`
		Removed      []*github.Repository `json:"repositories_removed,omitempty"`
		Sender       *github.User         `json:"sender"`
	}{action, r.s.installationJSON(r.owner), removed, r.s.userJSON(sender)})
	r.s.deliver(event, action, sender, payload)
}
