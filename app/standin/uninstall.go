package standin

import (
	"encoding/json"

	"github.com/google/go-github/v66/github"
)

func getInstallation(c *call) reply {
	owner := find(c.s.installations(), func(a *account) bool { return a.installation == c.id("id") })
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
