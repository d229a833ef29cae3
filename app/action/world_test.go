package action_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/templates"
)

func TestMain(m *testing.M) { scenario.Main(m) }

type files = scenario.Files

// world is a repository with no server, whose token has the starter workflow's permissions.
type world struct {
	*testing.T
	github *standin.Server
	repo   *standin.Repo
	model  *modeltest.Server
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, content files) world {
	t.Helper()
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct{ Permissions map[string]string }
	}
	if err := yaml.Unmarshal([]byte(templates.ActionWorkflow()), &workflow); err != nil {
		t.Fatal(err)
	}
	// The stand-in sends merge_group events only to those who may read the queue.
	granted := map[string]string{"merge_queues": "read"}
	for name, level := range workflow.Jobs["gate"].Permissions {
		granted[strings.ReplaceAll(name, "-", "_")] = level
	}
	w := world{T: t, model: modeltest.Start(t, modeltest.Reviewer)}
	w.github = must(standin.Start(standin.Options{Permissions: granted, Events: must(templates.AppManifest()).Events}))
	t.Cleanup(func() { _ = w.github.Close() })
	content["README.md"] = "# Shop\n"
	w.repo = must(w.github.CreateRepo(standin.RepoSpec{
		Owner: "acme", Name: "shop", Files: content, Roles: map[string]standin.Role{"owner": standin.RoleAdmin, "agent": standin.RoleWrite},
	}))
	return w
}

func (w world) open(spec standin.PullSpec, content files) *standin.Pull {
	spec.By, spec.Branch = cmp.Or(spec.By, "agent"), cmp.Or(spec.Branch, "change")
	must(cmp.Or(spec.Fork, w.repo).Commit(standin.Commit{By: spec.By, Branch: spec.Branch, Files: content}))
	return must(w.repo.Open(spec))
}

// last is the payload of the newest event of a kind that a person caused. What
// the workflow's token does starts no workflow.
func (w world) last(event string) []byte {
	w.Helper()
	for _, d := range slices.Backward(w.github.Deliveries()) {
		if d.Event == strings.TrimSuffix(event, "_target") && d.Sender != w.github.App().Login {
			return d.Payload
		}
	}
	w.Fatalf("there was no %s event", event)
	return nil
}

// workflowRun is the payload of a workflow that has ended on a commit.
func (w world) workflowRun(commit string) []byte {
	var event map[string]json.RawMessage
	if err := json.Unmarshal(w.last("pull_request"), &event); err != nil {
		w.Fatal(err)
	}
	return must(json.Marshal(map[string]json.RawMessage{
		"repository": event["repository"], "workflow_run": json.RawMessage(`{"head_sha": "` + commit + `", "pull_requests": []}`),
	}))
}

func (w world) env(event string, payload []byte) []string {
	path := filepath.Join(w.TempDir(), "event.json")
	if err := os.WriteFile(path, payload, 0o600); err != nil {
		w.Fatal(err)
	}
	self := w.github.App()
	return []string{
		"GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + path, "GITHUB_TOKEN=" + w.repo.Token(), "GITHUB_API_URL=" + w.github.APIURL(),
		"GITHUB_RUN_ID=77", "TIERGATE_APP_SLUG=" + self.Slug, "TIERGATE_APP_ID=" + strconv.FormatInt(self.ID, 10),
		"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + w.model.URL,
	}
}

func (w world) step(event string, payload []byte, args ...string) scenario.Result {
	w.Helper()
	return scenario.Run(w, w.TempDir(), w.env(event, payload), append([]string{"action"}, args...)...)
}

// on runs the step on the newest event of a kind, and returns what it printed.
func (w world) on(event string, args ...string) string {
	w.Helper()
	return w.ended(w.step(event, w.last(event), args...), 0)
}

func (w world) ended(r scenario.Result, code int, texts ...string) string {
	w.Helper()
	if r.Code != code {
		w.Fatalf("exit %d, want %d:\n%s%s", r.Code, code, r.Stdout, r.Stderr)
	}
	w.contains(r.Stdout+r.Stderr, texts...)
	return r.Stdout
}

func (w world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

func (w world) expect(pull *standin.Pull, conclusion standin.Conclusion, texts ...string) {
	w.Helper()
	run := pull.Gate(app.GateName)
	if run.ID == 0 || run.Conclusion != conclusion {
		w.Fatalf("the conclusion is %q, want %q: %s\n%s", run.Conclusion, conclusion, run.Title, run.Summary)
	}
	w.contains(run.Title+"\n"+run.Summary, texts...)
}

func (w world) count(what string, got, want int) {
	w.Helper()
	if got != want {
		w.Fatalf("%s: got %d, want %d", what, got, want)
	}
}
