package standin_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"
	"github.com/shurcooL/githubv4"

	"github.com/tiergate/tiergate/app/standin"
)

const org, name = "acme", "shop"

// world is a repository with one open pull request, which changes lines 5 and 25 of a.txt, and an App
// that listens.
type world struct {
	*testing.T
	server  *standin.Server
	repo    *standin.Repo
	pull    *standin.Pull
	apps    *ghinstallation.AppsTransport
	rest    *github.Client
	graphQL *githubv4.Client

	mu     sync.Mutex
	events []event
}

type event struct {
	guid    string
	payload any
}

func newWorld(t *testing.T, adjust ...func(*standin.Options)) *world {
	options := standin.Options{
		Permissions: map[string]string{
			"contents": "read", "pull_requests": "write", "checks": "write", "issues": "read",
			"statuses": "read", "merge_queues": "read", "members": "read",
		},
		Events: []string{"pull_request", "pull_request_review", "pull_request_review_comment", "issue_comment", "push", "merge_group"},
	}
	for _, change := range adjust {
		change(&options)
	}
	w := &world{T: t, server: must(standin.Start(options))}
	hook := httptest.NewServer(http.HandlerFunc(w.receive))
	t.Cleanup(func() {
		w.ok(w.server.Close())
		hook.Close()
	})
	w.repo = must(w.server.CreateRepo(standin.RepoSpec{
		Owner: org, Name: name, Files: map[string]string{"a.txt": lines(), "b.txt": "b\n"},
		Roles: map[string]standin.Role{"owner": standin.RoleMaintain, "agent": standin.RoleWrite},
	}))
	must(w.repo.Commit(standin.Commit{By: "agent", Branch: "feature/x", Files: map[string]string{"a.txt": lines(5, 25)}}))
	w.pull = must(w.repo.Open(standin.PullSpec{By: "agent", Branch: "feature/x"}))
	w.server.SetWebhook(hook.URL)

	w.apps = must(ghinstallation.NewAppsTransport(http.DefaultTransport, w.server.App().ID, w.server.App().PrivateKey))
	w.apps.BaseURL = w.server.APIURL()
	installation := ghinstallation.NewFromAppsTransport(w.apps, w.repo.InstallationID())
	w.rest = w.client(installation)
	w.graphQL = githubv4.NewEnterpriseClient(w.server.GraphQLURL(), &http.Client{Transport: installation})
	return w
}

func granting(permission string) func(*standin.Options) {
	return func(o *standin.Options) { o.Permissions[permission] = "write" }
}

func (w *world) client(transport http.RoundTripper) *github.Client {
	client := github.NewClient(&http.Client{Transport: transport})
	client.BaseURL = must(client.BaseURL.Parse(w.server.APIURL() + "/"))
	return client
}

func (w *world) receive(reply http.ResponseWriter, r *http.Request) {
	body, err := github.ValidatePayload(r, []byte(w.server.App().WebhookSecret))
	if err != nil {
		w.Error(err)
	}
	payload, err := github.ParseWebHook(github.WebHookType(r), body)
	if err != nil {
		w.Error(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, event{github.DeliveryID(r), payload})
	reply.WriteHeader(http.StatusAccepted)
}

func (w *world) arrived() []event {
	w.ok(w.server.Wait(w.Context()))
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.events
}

// last is the newest payload of its type that the App received.
func last[T any](w *world) *T {
	w.Helper()
	var found *T
	for _, e := range w.arrived() {
		if payload, matches := e.payload.(*T); matches {
			found = payload
		}
	}
	if found == nil {
		w.Fatalf("no %T arrived", found)
	}
	return found
}

func (w *world) git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), err
}

func (w *world) remote(token string) string {
	return strings.Replace(w.repo.CloneURL(), "://", "://x-access-token:"+token+"@", 1)
}

func (w *world) review(comments ...*github.DraftReviewComment) error {
	return errOf(w.rest.PullRequests.CreateReview(w.Context(), org, name, 1,
		&github.PullRequestReviewRequest{Body: new("Findings"), Event: new("COMMENT"), Comments: comments}))
}

func (w *world) getPull() *github.PullRequest {
	return got(w.rest.PullRequests.Get(w.Context(), org, name, 1))
}

func on(line int) *github.DraftReviewComment {
	return &github.DraftReviewComment{Path: new("a.txt"), Line: &line, Body: new("Look here")}
}

// lines is a file of 30 lines, of which the given ones are changed.
func lines(changed ...int) string {
	text := make([]string, 30)
	for i := range text {
		text[i] = fmt.Sprintln("line", i+1)
	}
	for _, number := range changed {
		text[number-1] = fmt.Sprintln("changed", number)
	}
	return strings.Join(text, "")
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, have, want any) {
	w.Helper()
	if !reflect.DeepEqual(have, want) {
		w.Errorf("%s: have %v, want %v", what, have, want)
	}
}

func (w *world) refused(what string, status int, err error) {
	w.Helper()
	if refusal, is := errors.AsType[*github.ErrorResponse](err); !is || refusal.Response.StatusCode != status {
		w.Errorf("%s: have %v, want status %d", what, err, status)
	}
}

func (w *world) fails(want string, err error) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.Errorf("have %v, want an error with %q", err, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func got[T any](value T, _ *github.Response, err error) T   { return must(value, err) }
func errOf[T any](_ T, _ *github.Response, err error) error { return err }
func second[T any](_ T, err error) error                    { return err }
