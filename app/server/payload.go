package server

import (
	"encoding/json"
	"time"

	"github.com/tiergate/tiergate/app"
)

type account struct{ Login string }

type remark struct {
	ID        int64
	Body      string
	State     string
	InReplyTo int64 `json:"in_reply_to_id"`
}

// payload is the few fields of any event that say which job it calls for.
// Decoding no more keeps the answer quick, and safe from changes to the rest.
type payload struct {
	Action       string
	Installation struct{ ID int64 }
	Sender       account
	Repository   struct {
		ID            int64
		Name          string
		Owner         account
		DefaultBranch string `json:"default_branch"`
	}

	PullRequest struct {
		Number      int
		State, Body string
		Draft       bool
		UpdatedAt   time.Time `json:"updated_at"`
		Head, Base  struct{ SHA, Ref string }
	} `json:"pull_request"`
	Changes struct{ Base, Body json.RawMessage }
	Issue   struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment, Review remark

	CheckRun struct {
		Name       string
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
		App        struct{ Slug string }
	} `json:"check_run"`
	RequestedAction struct{ Identifier string } `json:"requested_action"`
	CheckSuite      struct {
		HeadSHA string `json:"head_sha"`
	} `json:"check_suite"`
	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`

	SHA, Context    string // of a status
	Ref             string // of a push
	Forced, Deleted bool
	Commits         []struct {
		ID                       string
		Added, Modified, Removed []string
	}

	Added   []selected `json:"repositories_added"`
	Removed []selected `json:"repositories_removed"`
}

type selected struct {
	ID       int64
	FullName string `json:"full_name"`
}

func (p payload) job(kind app.JobKind) app.Job {
	return app.Job{Kind: kind, Installation: p.Installation.ID, RepoID: p.Repository.ID, Owner: p.Repository.Owner.Login, Repo: p.Repository.Name}
}

func (p payload) pullJob(number int) app.Job { return p.job(app.PullJob).ForPull(number) }

func (p payload) note(kind app.NoteKind, value string) *app.Note {
	return &app.Note{Kind: kind, Value: value, By: p.Sender.Login, At: p.PullRequest.UpdatedAt, Received: time.Now()}
}
