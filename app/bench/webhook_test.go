package bench

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/porttest"
)

var (
	probot  = flag.String("probot", "", "a folder in which `npm install probot` was run, to measure a no-op app beside the server")
	payload = flag.String("payload", "", "a real pull_request.opened payload to send; the stand-in's is smaller")
)

// sender posts one signed payload over and over.
type sender struct {
	url, signature string
	body           []byte
	client         *http.Client
}

func newSender(url, secret string, body []byte) sender {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return sender{url, "sha256=" + hex.EncodeToString(mac.Sum(nil)), body, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, WriteBufferSize: 64 << 10}}}
}

func (s sender) send(b *testing.B, event string) time.Duration {
	req, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, s.url, bytes.NewReader(s.body))
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Github-Event": {event}, "X-Github-Delivery": {rand.Text()}, "X-Hub-Signature-256": {s.signature}}
	start := time.Now()
	resp, err := s.client.Do(req)
	if err != nil {
		b.Error(err)
		return 0
	}
	defer resp.Body.Close()
	if answer, _ := io.ReadAll(resp.Body); resp.StatusCode/100 != 2 {
		b.Errorf("%s: %s", resp.Status, answer)
	}
	return time.Since(start)
}

// rate is deliveries a second over 32 connections, the median of three rounds.
func (s sender) rate(b *testing.B, event string) int {
	const connections, each = 32, 400
	rates := make([]int, 3)
	for i := range rates {
		var senders sync.WaitGroup
		start := time.Now()
		for range connections {
			senders.Go(func() {
				for n := 0; n < each && !b.Failed(); n++ {
					s.send(b, event)
				}
			})
		}
		senders.Wait()
		rates[i] = int(connections * each / time.Since(start).Seconds())
	}
	return median(rates)
}

type figure struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (f figure) cells() []string { return []string{f.Name, f.Value} }

// opened returns a pull request's "opened" payload.
func opened(b *testing.B, w *scenario.World) []byte {
	if *payload != "" {
		data, err := os.ReadFile(*payload)
		w.Check(err)
		return data
	}
	w.Repo(nil).Propose(scenario.Files{"a.py": "run()\n"})
	deliveries := w.GitHub.Deliveries()
	at := slices.IndexFunc(deliveries, func(d standin.Delivery) bool { return d.Action == "opened" })
	if at < 0 {
		b.Fatal("the stand-in sent no opened event")
	}
	return deliveries[at].Payload
}

// BenchmarkWebhookRate measures a server that only receives, sharing its cores
// with the sender and Redis.
func BenchmarkWebhookRate(b *testing.B) {
	w := scenario.Start(b, scenario.Options{})
	body, secret := opened(b, w), w.GitHub.App().WebhookSecret
	w.Server.Kill()
	ours := newSender(w.Serve("TIERGATE_ROLE=webhook").URL+"/webhook", secret, body)
	rows := []figure{
		{"payload bytes", strconv.Itoa(len(body))},
		{"ignored events a second", strconv.Itoa(ours.rate(b, "star"))},
		{"stored events a second", strconv.Itoa(ours.rate(b, "pull_request"))},
	}
	if *probot != "" {
		theirs := newSender(startProbot(b, w), secret, body)
		rows = append(rows, figure{"no-op Probot events a second", strconv.Itoa(theirs.rate(b, "pull_request"))})
	}
	report(b, "figure\tvalue", rows)
}

func startProbot(b *testing.B, w *scenario.World) (url string) {
	const noOp = `import {createServer} from "node:http";
import {createNodeMiddleware, Probot} from "probot";
const [host, port] = process.env.ADDRESS.split(":");
const probot = new Probot({appId: 1, privateKey: process.env.KEY, secret: process.env.SECRET, baseUrl: process.env.API, logLevel: "fatal"});
createServer(await createNodeMiddleware(app => app.on("pull_request", async () => {}), {probot, webhooksPath: "/webhook"})).listen(port, host);`
	address, registered := porttest.Reserve(b), w.GitHub.App()
	node := exec.CommandContext(b.Context(), "node", "--input-type=module", "--eval", noOp)
	node.Dir, node.Stderr = *probot, os.Stderr
	node.Env = append(os.Environ(), "ADDRESS="+address, "KEY="+string(registered.PrivateKey), "SECRET="+registered.WebhookSecret, "API="+w.GitHub.APIURL())
	w.Check(node.Start())
	b.Cleanup(func() { _ = node.Wait() })
	w.Eventually("Probot listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address + "/webhook"
}

// BenchmarkWebhookWhileBusy sends a delivery every 5 ms while the same process
// reviews 5,000 files.
func BenchmarkWebhookWhileBusy(b *testing.B) {
	w := scenario.Start(b, scenario.Options{GitHub: standin.Options{Latency: 50 * time.Millisecond}})
	s, large := newSender(w.Server.URL+"/webhook", w.GitHub.App().WebhookSecret, opened(b, w)), changes(b, 5000)[0]
	repo := w.RepoFrom(standin.RepoSpec{From: large.dir, At: large.base})
	w.Check(repo.SetBranch("agent", "change", large.head))
	pull, err := repo.Open(standin.PullSpec{By: "agent", Branch: "change"})
	w.Check(err)

	var waits []time.Duration
	for len(waits) < 20_000 && pull.Gate(app.GateName).Status != standin.Completed {
		waits = append(waits, s.send(b, "pull_request"))
		time.Sleep(5 * time.Millisecond)
	}
	slices.Sort(waits)
	at := func(share float64) string {
		return fmt.Sprintf("%.1f ms", waits[int(share*float64(len(waits)-1))].Seconds()*1000)
	}
	report(b, "figure\tvalue", []figure{{"deliveries", strconv.Itoa(len(waits))}, {"median", at(0.5)}, {"p99", at(0.99)}, {"worst", at(1)}})
}
