package conformance

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
)

func TestEveryExamplePayloadIsAccepted(t *testing.T) {
	t.Parallel()
	var events []struct {
		Name     string
		Examples []map[string]json.RawMessage
	}
	check(t, json.Unmarshal(octokit(t, "webhooks-examples/api.github.com/index.json"), &events))
	w := scenario.Start(t, scenario.Options{})

	queued, sent := map[string]int{}, 0
	for _, event := range events {
		for i, example := range event.Examples {
			// Many were recorded from a repository's webhook; an App's always names its installation.
			if example["installation"] == nil {
				example["installation"] = json.RawMessage(`{"id":1}`)
			}
			body, err := json.Marshal(example)
			check(t, err)
			signature := hmac.New(sha256.New, []byte(w.GitHub.App().WebhookSecret))
			signature.Write(body)
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.Server.URL+"/webhook", bytes.NewReader(body))
			check(t, err)
			req.Header.Set("Content-Type", "application/json")
			req.Header.Set("X-GitHub-Event", event.Name)
			req.Header.Set("X-GitHub-Delivery", fmt.Sprint(event.Name, i))
			req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
			resp, err := http.DefaultClient.Do(req)
			check(t, err)
			check(t, resp.Body.Close())
			if sent++; resp.StatusCode == http.StatusAccepted {
				queued[event.Name]++
			} else if resp.StatusCode != http.StatusOK {
				t.Errorf("%s %s: %s", event.Name, example["action"], resp.Status)
			}
		}
	}
	t.Logf("%d payloads; queued: %v", sent, queued)
	for _, name := range []string{"pull_request", "pull_request_review", "check_suite", "merge_group"} {
		if queued[name] == 0 {
			t.Errorf("no %s was queued", name)
		}
	}
	// Their repositories do not exist here, which must not keep a real one waiting.
	w.Repo(nil).Propose(scenario.Files{"pay.py": "charge()\n"}).Expect("success")
}
