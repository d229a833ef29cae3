package app_test

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/porttest"
)

func TestScalePacesWritesButNeverKeepsAStaleGreen(t *testing.T) {
	w := start(t, "TIERGATE_WRITES_PER_HOUR=6")
	w.Serve()
	repo := w.Repo(files{scenario.Policy: "tiers: {T3: {paths: ['**']}}\n"})
	first := repo.Propose(files{"a.py": "charge() # BUG\n"})
	first.Expect(green)

	w.GitHub.ResetRequests()
	waiting := repo.Propose(files{"b.py": "fine()\n"})
	equal(t, "writes out of turn", len(w.GitHub.Writes()), 0)
	equal(t, "the waiting check", waiting.Check().ID, 0)
	equal(t, "jobs that wait", w.Depth().Delayed, 1)
	w.RepoFrom(standin.RepoSpec{Owner: "other"}).Propose(files{"b.py": "fine()\n"}).Expect(green)

	first.Did(first.EditBody("agent", "Tier: T0"))
	first.Expect(running)
}

// documentedACL is the rule in the manual, so that the manual is what is tested.
func documentedACL(t *testing.T) []string {
	page, err := os.ReadFile("../docs/reliability.md")
	rule := regexp.MustCompile(`(?m)^user (tiergate .*)$`).FindSubmatch(page)
	if rule == nil {
		t.Fatalf("the manual has no ACL rule: %v", err)
	}
	return append([]string{"--user"}, strings.Fields(string(rule[1]))...)
}

// certificate writes one for 127.0.0.1 that is its own authority.
func certificate(t *testing.T) (certFile, keyFile string) {
	source := httptest.NewTLSServer(nil)
	defer source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	equal(t, "error", err, nil)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	equal(t, "error", os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw}), 0o600), nil)
	equal(t, "error", os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600), nil)
	return certFile, keyFile
}

func TestScaleWithTLSAndAnACL(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	address := porttest.Reserve(t)
	_, port, _ := net.SplitHostPort(address)
	secured := redistest.StartReal(t, append(documentedACL(t), "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")...)
	w := scenario.Start(t, scenario.Options{Redis: secured, Env: []string{"REDIS_URL=rediss://tiergate:PASSWORD@" + address, "REDIS_CA_FILE=" + cert, "TIERGATE_PATROL=1s"}})
	repo := w.Repo(nil)
	repo.Propose(files{"a.py": "charge() # BUG\n"}).Expect(red)
	repo.Uninstall("owner")
	w.Eventually("the data is deleted", func() bool { return keys(w, repo) == 0 })
	lacks(t, w.Server.Log(), "NOPERM", "can't run", "can't access")

	for cause, setting := range map[string]string{"unknown authority": "REDIS_CA_FILE=", "WRONGPASS": "REDIS_URL=rediss://tiergate:mistyped@" + address} {
		refused := w.Serve(setting)
		equal(t, cause, deliver(w, refused, opened(1)), http.StatusServiceUnavailable)
		w.Eventually("the log says "+cause, func() bool { return strings.Contains(refused.Log(), cause) })
		lacks(t, refused.Log(), "mistyped", "PASSWORD")
	}
}

func TestScaleThroughASentinelFailover(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	primary := redistest.StartReal(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(primary.Client.Options().Addr)
	replica := redistest.StartReal(t, "--replicaof", host, port)
	w := scenario.Prepare(t, scenario.Options{Redis: primary})
	w.Eventually("the replica follows", func() bool { return strings.Contains(primary.Client.Info(ctx, "replication").Val(), "state=online") })
	sentinel := redistest.StartSentinel(t, "gate", primary)
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Client.Options().Addr})
	defer watcher.Close()
	w.Eventually("the Sentinel knows the replica", func() bool {
		known := watcher.Replicas(ctx, "gate").Val()
		return len(known) == 1 && known[0]["master-link-status"] == "ok"
	})
	w.Env = append(w.Env, "REDIS_URL="+sentinel.URL+"?master_name=gate", "TIERGATE_LEASE=2s")

	w.Server = w.Serve()
	front := w.Serve("TIERGATE_ROLE=webhook", "TIERGATE_REDIS_REPLICAS=1")
	w.GitHub.SetWebhook(front.URL + "/webhook")
	repo := w.Repo(nil)
	// The primary dies under a running job, once its delivery has been acknowledged.
	failed := make(chan struct{})
	w.GitHub.Inject(standin.Fault{Match: standin.Matching("", "/compare/"), Do: func() { <-failed }})
	before := propose(w, repo, "before", files{"a.py": "charge() # BUG\n"})
	deliveries := w.GitHub.Deliveries()
	primary.Stop()
	close(failed)
	equal(t, "the answer", deliveries[len(deliveries)-1].Status, http.StatusAccepted)
	await(w, before, red)
	equal(t, "reviews", len(before.Reviews()), 1)

	w.Redis = replica
	equal(t, "with no replica left", deliver(w, front, opened(1), "X-GitHub-Delivery", "1"), http.StatusServiceUnavailable)
	w.GitHub.SetWebhook(w.Server.URL + "/webhook")
	await(w, propose(w, repo, "after", files{"b.py": "fine()\n"}), green)
}
