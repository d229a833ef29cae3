package standin

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"sync"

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
		case "pull_request", "pull_request_review", "pull_request_review_comment":
			permission = "pull_requests"
		case "issue_comment":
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
