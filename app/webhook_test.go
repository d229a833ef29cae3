package app_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

func signed(algorithm func() hash.Hash, secret, body string) string {
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// deliver posts a well-signed pull_request event, but for the headers given in pairs.
func deliver(w *scenario.World, to *scenario.Process, body string, headers ...string) int {
	w.T.Helper()
	req, err := http.NewRequest(http.MethodPost, to.URL+"/webhook", strings.NewReader(body))
	w.Check(err)
	headers = append([]string{
		"Content-Type", "application/json", "X-GitHub-Event", "pull_request",
		"X-Hub-Signature-256", "sha256=" + signed(sha256.New, w.GitHub.App().WebhookSecret, body),
	}, headers...)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	w.Check(err)
	w.Check(resp.Body.Close())
	return resp.StatusCode
}

func opened(number int) string {
	return fmt.Sprintf(`{"action":"opened","installation":{"id":1},"repository":{"id":2,"name":"shop","owner":{"login":"Acme"}},"pull_request":{"number":%d}}`, number)
}

// propose opens a pull request and waits for nothing.
func propose(w *scenario.World, repo scenario.Repo, branch string, content files) scenario.Pull {
	w.T.Helper()
	w.Check(second(repo.Commit(standin.Commit{By: "agent", Branch: branch, Files: content})))
	pull, err := repo.Open(standin.PullSpec{By: "agent", Branch: branch})
	w.Check(err)
	w.Check(w.GitHub.Wait(w.T.Context()))
	return scenario.Pull{Pull: pull, Repo: repo}
}

func await(w *scenario.World, pull scenario.Pull, want standin.Conclusion) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("the check is %q", want), func() bool { return pull.Check().Conclusion == want })
}

func TestWebhooksThatAreRefusedQueueNothing(t *testing.T) {
	w := start(t, "TIERGATE_ROLE=webhook", "TIERGATE_ACCOUNTS=other, acme")
	body, secret := opened(1), w.GitHub.App().WebhookSecret
	const header = "X-Hub-Signature-256"
	for name, headers := range map[string][]string{
		"no signature":    {header, ""},
		"another secret":  {header, "sha256=" + signed(sha256.New, "guess", body)},
		"another body":    {header, "sha256=" + signed(sha256.New, secret, opened(2))},
		"SHA-1 only":      {header, "", "X-Hub-Signature", "sha1=" + signed(sha1.New, secret, body)},
		"SHA-1 misplaced": {header, "sha1=" + signed(sha1.New, secret, body)},
	} {
		equal(t, name, deliver(w, w.Server, body, headers...), http.StatusUnauthorized)
	}
	equal(t, "too large", deliver(w, w.Server, strings.Repeat(" ", 25<<20+1), header, "sha256=00"), http.StatusRequestEntityTooLarge)
	equal(t, "not JSON", deliver(w, w.Server, body[1:]), http.StatusBadRequest)
	equal(t, "an empty form", deliver(w, w.Server, "a=b", "Content-Type", "application/x-www-form-urlencoded"), http.StatusBadRequest)
	equal(t, "another account", deliver(w, w.Server, strings.Replace(body, "Acme", "Acme2", 1)), http.StatusForbidden)
	equal(t, "a ping", deliver(w, w.Server, "{}", "X-GitHub-Event", "ping"), http.StatusOK)
	equal(t, "keys in Redis", w.Redis.Client.DBSize(t.Context()).Val(), 0)

	equal(t, "a form", deliver(w, w.Server, url.Values{"payload": {body}}.Encode(), "Content-Type", "application/x-www-form-urlencoded"), http.StatusAccepted)
	for _, number := range []int{1, 2, 1, 2} {
		equal(t, "JSON", deliver(w, w.Server, opened(number)), http.StatusAccepted)
	}
	equal(t, "one job for each pull request", w.Depth(), queue.Depth{Active: 2})
}

func TestWebhooksOutliveRedisAndTheirServer(t *testing.T) {
	w := start(t, "TIERGATE_ROLE=webhook")
	repo := w.Repo(nil)
	last := func() standin.Delivery { all := w.GitHub.Deliveries(); return all[len(all)-1] }
	before := propose(w, repo, "before", files{"a.py": "charge() # BUG\n"})
	acknowledged := last()
	equal(t, "with Redis", acknowledged.Status, http.StatusAccepted)

	w.Redis.Stop()
	during := propose(w, repo, "during", files{"b.py": "fine()\n"})
	refused := last()
	equal(t, "without Redis", refused.Status, http.StatusServiceUnavailable)
	w.Redis.Restart()
	w.Eventually("a redelivery is taken", func() bool {
		w.Check(w.GitHub.Redeliver(refused.GUID))
		w.Check(w.GitHub.Wait(t.Context()))
		return last().Status == http.StatusAccepted
	})
	equal(t, "a webhook server reviews", len(w.Model.Calls()), 0)
	w.Server.Kill()

	worker := w.Serve("TIERGATE_ROLE=worker")
	equal(t, "a worker takes webhooks", deliver(w, worker, opened(1)), http.StatusNotFound)
	w.Settle()
	before.Expect(red)
	during.Expect(green)
	contains(t, w.Server.Log(), "pr=1 delivery="+acknowledged.GUID)
	if !regexp.MustCompile(`msg=reviewed .* pr=1 run=\w+ delivery=` + acknowledged.GUID).MatchString(worker.Log()) {
		t.Errorf("no line ties the delivery, the pull request and the run:\n%s", worker.Log())
	}

	w.GitHub.SetWebhook(w.Serve().URL + "/webhook")
	w.GitHub.ResetRequests()
	w.Check(w.GitHub.Release(acknowledged.GUID, refused.GUID))
	w.Settle()
	equal(t, "a repeat's answer", last().Status, http.StatusAccepted)
	equal(t, "a repeat's requests", len(w.GitHub.Requests()), 0)
}
