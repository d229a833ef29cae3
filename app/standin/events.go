package standin

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/go-github/v66/github"
)

// envelope is the part that all payloads share.
type envelope struct {
	Action       string               `json:"action,omitempty"`
	Repository   *github.Repository   `json:"repository"`
	Organization *github.Organization `json:"organization,omitempty"`
	Installation *github.Installation `json:"installation"`
	Sender       *github.User         `json:"sender"`
}

func (r *Repo) sends(event string) bool {
	return r.parent == nil && !r.removed && slices.Contains(r.s.options.Events, event)
}

// emit queues a webhook. detail is a struct, never empty, with the event's own fields.
func emit[T any](r *Repo, event, action, by string, detail T) {
	sender := r.s.account(by)
	if !r.sends(event) {
		return
	}
	shared := envelope{
		Action: action, Repository: r.json(), Sender: r.s.userJSON(sender),
		Installation: &github.Installation{ID: new(r.owner.installation), NodeID: nodeID("II", r.owner.installation)},
	}
	if r.owner.kind == kindOrganization {
		shared.Organization = &github.Organization{ID: new(r.owner.id), Login: new(r.owner.login)}
	}
	// Neither can fail: both hold only strings, numbers and times.
	head, _ := json.Marshal(shared)
	tail, _ := json.Marshal(detail)
	payload := slices.Concat(head[:len(head)-1], []byte(","), tail[1:])
	if len(payload) > 25<<20 {
		return
	}
	r.s.deliver(event, action, sender, payload)
}

func (s *Server) deliver(event, action string, sender *account, payload []byte) {
	var id [16]byte
	rand.Read(id[:])
	guid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	s.hooks.add(&Delivery{GUID: guid, Event: event, Action: action, Sender: sender.login, Payload: payload})
}
