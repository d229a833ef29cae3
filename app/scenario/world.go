package scenario

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/reviewer/porttest"
	"github.com/tiergate/tiergate/templates"
)

// Options vary a World.
type Options struct {
	// GitHub's permissions are added to those of app.yml, and its events are app.yml's.
	GitHub standin.Options
	// Env overrides the server's settings.
	Env []string
	// Redis is used in place of a new one.
	Redis *redistest.Redis
}

// World is a stand-in GitHub, a Redis, a scripted model and a running `tiergate serve`.
type World struct {
	T      testing.TB
	GitHub *standin.Server
	Redis  *redistest.Redis
	// Model starts with the script modeltest.Reviewer.
	Model  *modeltest.Server
	Server *Process
	// Env is the server's settings.
	Env []string
}

// Start starts a World, which ends with the test.
func Start(t testing.TB, options Options) *World {
	t.Helper()
	w := Prepare(t, options)
	w.Server = w.Serve()
	w.GitHub.SetWebhook(w.Server.URL + "/webhook")
	return w
}

// Prepare is Start without the server.
func Prepare(t testing.TB, options Options) *World {
	t.Helper()
	w := &World{T: t, Redis: options.Redis, Model: modeltest.Start(t, modeltest.Reviewer)}
	if w.Redis == nil {
		w.Redis = redistest.Start(t)
	}
	manifest, err := templates.AppManifest()
	w.Check(err)
	maps.Copy(manifest.Permissions, options.GitHub.Permissions)
	options.GitHub.Permissions, options.GitHub.Events = manifest.Permissions, manifest.Events
	w.GitHub, err = standin.Start(options.GitHub)
	w.Check(err)
	t.Cleanup(func() { _ = w.GitHub.Close() })

	registered := w.GitHub.App()
	w.Env = append([]string{
		"GITHUB_API_URL=" + w.GitHub.APIURL(), "GITHUB_APP_ID=" + strconv.FormatInt(registered.ID, 10),
		"GITHUB_PRIVATE_KEY=" + string(registered.PrivateKey), "GITHUB_WEBHOOK_SECRET=" + registered.WebhookSecret,
		"REDIS_URL=" + w.Redis.URL, "TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + w.Model.URL, "TIERGATE_SETTLE=50ms",
		// A test does an hour's work in seconds, and counts requests.
		"TIERGATE_PATROL=0", "TIERGATE_SWEEP=0", "TIERGATE_WRITES_PER_MINUTE=0", "TIERGATE_WRITES_PER_HOUR=0",
	}, options.Env...)
	return w
}

// Check ends the test on an error.
func (w *World) Check(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Process is one `tiergate serve`.
type Process struct {
	*exec.Cmd
	URL string
	log string
}

// Log is what the process has written so far.
func (p *Process) Log() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

var adminURL = regexp.MustCompile(`admin\W+(http://[^\s"]+)`)

// Admin is the URL of the admin listener, as the log gives it.
func (p *Process) Admin() string {
	if found := adminURL.FindStringSubmatch(p.Log()); found != nil {
		return found[1]
	}
	return ""
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// Serve starts another server, and waits until it answers. It gets no webhooks
// until GitHub is pointed at it.
func (w *World) Serve(env ...string) *Process {
	w.T.Helper()
	address := porttest.Reserve(w.T)
	p := &Process{URL: "http://" + address, log: filepath.Join(w.T.TempDir(), "log")}
	log, err := os.Create(p.log)
	w.Check(err)
	defer log.Close()
	p.Cmd = Command(w.T, append(append([]string{"TIERGATE_LISTEN=" + address}, w.Env...), env...), "serve")
	p.Stdout, p.Stderr = log, log
	w.Check(p.Start())
	w.T.Cleanup(func() {
		p.Kill()
		if checkLog(w.T, p.Log()); w.T.Failed() {
			w.T.Logf("the server's log:\n%s", p.Log())
		}
	})
	w.Eventually("the server answers", func() bool {
		resp, err := http.Get(p.URL + "/healthz")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return p
}

// Eventually waits until done is true. Its deadline only ends a test that hangs.
func (w *World) Eventually(what string, done func() bool) {
	w.T.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Depth counts the queue's jobs.
func (w *World) Depth() queue.Depth {
	w.T.Helper()
	depth, err := (&queue.Queue{Redis: w.Redis.Client}).Depth(w.T.Context())
	w.Check(err)
	return depth
}

// Settle waits until every delivery has been answered and no job is waiting or
// running. A job that is delayed, for a retry or a deadline, is not waited for.
func (w *World) Settle() {
	w.T.Helper()
	w.Eventually("the queue is empty", func() bool {
		deliveries := len(w.GitHub.Deliveries())
		w.Check(w.GitHub.Wait(w.T.Context()))
		return w.Depth().Active == 0 && len(w.GitHub.Deliveries()) == deliveries
	})
}
