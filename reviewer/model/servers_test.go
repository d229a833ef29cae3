package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/reviewer/porttest"
	"github.com/tiergate/tiergate/templates"
)

var yesOrNo = json.RawMessage(`{"type":"object","properties":{"answer":{"type":"string","enum":["yes","no"]}},"required":["answer"],"additionalProperties":false}`)

// wantKind asks, and wants a failure of that kind or, for 0, an answer.
func wantKind(t *testing.T, config model.Config, req model.Request, want model.Kind) {
	t.Helper()
	client, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	answer, usage, err := client.Ask(t.Context(), req)
	failure, failed := errors.AsType[*model.Error](err)
	if want == 0 && (err != nil || usage.PromptTokens == 0) || want != 0 && (!failed || failure.Kind != want) {
		t.Errorf("a prompt of %d bytes: got %s, %+v, %v; want kind %d", len(req.User), answer, usage, err, want)
	}
	t.Logf("%s %+v %v", answer, usage, err)
}

func yesOrNoAbout(bytes int) model.Request {
	return model.Request{Name: "answer", System: "Answer in JSON.", User: strings.Repeat("a = b + c\n", bytes/10), Schema: yesOrNo, MaxTokens: 300}
}

func TestOllamasSlightestCutIsFound(t *testing.T) {
	t.Parallel()
	const window = 3000
	server := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Body: fmt.Sprintf(`{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d},`+
			`"choices":[{"finish_reason":"stop","message":{"content":"{\"answer\":\"no\"}"}}]}`, min(len(call.User)/2, window))}
	})
	config := model.Config{BaseURL: server.URL, Model: "tiny"}
	wantKind(t, config, yesOrNoAbout(2*window-100), 0)
	wantKind(t, config, yesOrNoAbout(2*window+10), model.TooLarge)
}

// tinyModel skips the test unless real servers were asked for, and else writes a model.
func tinyModel(t *testing.T, server string) (path, address string) {
	t.Helper()
	if !strings.Contains(os.Getenv("TIERGATE_TEST_MODEL_SERVERS"), server) {
		t.Skipf("set TIERGATE_TEST_MODEL_SERVERS=%s; see docs/models.md", server)
	}
	path = filepath.Join(t.TempDir(), "tiny.gguf")
	if out, err := exec.Command("python3", "testdata/tiny_model.py", path).CombinedOutput(); err != nil {
		t.Fatalf("write the model: %v\n%s", err, out)
	}
	return path, porttest.Reserve(t)
}

func serveUntilCleanup(t *testing.T, server *exec.Cmd, health string) {
	t.Helper()
	var log strings.Builder
	server.Stdout, server.Stderr, server.WaitDelay = &log, &log, 10*time.Second
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) } // so that it stops its own children
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() {
			t.Log(log.String())
		}
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if resp, err := http.Get(health); err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK {
			return
		}
	}
	t.Fatal("the server did not start")
}

func TestRealLlamaCpp(t *testing.T) {
	path, address := tinyModel(t, "llama-server")
	host, port, _ := net.SplitHostPort(address)
	serveUntilCleanup(t, exec.CommandContext(t.Context(), "llama-server", "--model", path, "--host", host, "--port", port,
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--api-key", "right", "--offline"), "http://"+address+"/health")
	config := model.Config{BaseURL: "http://" + address + "/v1", Model: "tiny", APIKey: "right"}

	// Random weights give valid JSON only if the server holds them to the schema.
	wantKind(t, config, yesOrNoAbout(500), 0)
	wantKind(t, config, yesOrNoAbout(6000), model.TooLarge)
	for _, q := range []templates.Question{templates.Findings, templates.Challenge, templates.Recheck, templates.PlanReview, templates.SpecCompliance} {
		wantKind(t, config, model.Request{Name: string(q), System: q.Task(), User: "+x = 1", Schema: q.Schema(), MaxTokens: 5}, model.CutOff)
	}
	config.APIKey = "wrong"
	wantKind(t, config, yesOrNoAbout(500), model.Rejected)
}

func TestRealOllama(t *testing.T) {
	path, address := tinyModel(t, "ollama")
	home := filepath.Dir(path)
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "ollama", args...)
		cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home, "OLLAMA_HOST="+address, "OLLAMA_CONTEXT_LENGTH=3000", "OLLAMA_NO_CLOUD=1")
		return cmd
	}
	serveUntilCleanup(t, ollama("serve"), "http://"+address)
	if err := os.WriteFile(filepath.Join(home, "Modelfile"), []byte("FROM ./tiny.gguf\nPARAMETER num_thread 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := ollama("create", "tiny").CombinedOutput(); err != nil {
		t.Fatalf("import the model: %v\n%s", err, out)
	}
	config := model.Config{BaseURL: "http://" + address + "/v1", Model: "tiny"}

	wantKind(t, config, yesOrNoAbout(2000), 0)
	wantKind(t, config, yesOrNoAbout(2000), 0) // the count must hold for a cached prompt too
	wantKind(t, config, yesOrNoAbout(3200), model.TooLarge)
	config.Model = "absent"
	wantKind(t, config, yesOrNoAbout(500), model.Rejected)
}
