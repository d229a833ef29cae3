package admin_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/admin"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/tiers"
)

type world struct {
	testing.TB
	admin.Admin
}

func start(t testing.TB) world {
	const day, budget = 24 * time.Hour, 5_000_000
	q := &queue.Queue{Redis: redistest.Start(t).Client, Lease: time.Minute}
	return world{t, admin.Admin{
		History: history.History{Redis: q.Redis, Limits: history.Limits{Keep: 90 * day, KeepPrompts: 3 * day, PromptBytes: 64 << 20}},
		Queue:   q, Metrics: admin.NewMetrics(q, budget), DailyTokens: budget, Log: slog.New(slog.DiscardHandler),
	}}
}

func (w world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// ask calls the handler, with no socket.
func (w world) ask(method, path string, header ...string) *httptest.ResponseRecorder {
	req, answer := httptest.NewRequest(method, "http://localhost:1"+path, nil), httptest.NewRecorder()
	for pair := range slices.Chunk(header, 2) {
		if req.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			req.Host = pair[1]
		}
	}
	w.Handler().ServeHTTP(answer, req)
	return answer
}

func (w world) get(path string) string {
	w.Helper()
	answer := w.ask(http.MethodGet, path)
	if answer.Code != http.StatusOK {
		w.Fatalf("%s: %d\n%s", path, answer.Code, answer.Body)
	}
	return answer.Body.String()
}

func job(repo, number int) app.Job {
	name := []string{"shop", "billing", "mobile-api", "infra"}[repo%4]
	if repo >= 4 {
		name += fmt.Sprint("-", repo)
	}
	return app.Job{Installation: 1, RepoID: int64(repo + 1), Owner: "acme", Repo: name}.ForPull(number)
}

var titles = []string{"Let customers cancel an order", "Retry failed card charges", "Move invoices to the new queue", "Cache the price list", "Run the browser tests on every push"}

// entry is a round with one finding, which is fixed unless the verdict is blocked.
func entry(j app.Job, at time.Time, tier tiers.Tier, verdict tiers.Verdict) history.Entry {
	finding := tiers.Finding{
		ID: "7f3a9c", Source: tiers.FromModel, Path: "apps/shop/orders.py", Line: 41, Dimension: tiers.Security, Severity: tiers.Critical, Blocking: true, Status: tiers.Fixed,
		Title: "Any customer can cancel any order", Detail: "The order is looked up by its id alone, and its owner is never compared with the caller.",
	}
	head := tiers.Digest(at.String())
	report := tiers.Report{Verdict: verdict, Tier: tier, Head: head, Files: []tiers.File{{Coverage: tiers.Reviewed}}, Usage: tiers.Usage{ModelCalls: 2, PromptTokens: 9000 + 7*j.Pull}}
	for _, d := range tiers.Dimensions {
		report.Matrix = append(report.Matrix, tiers.Cell{Dimension: d, Status: tiers.CellPassed, Evidence: "model review of 3 files"})
	}
	var decisions []tiers.Decision
	switch verdict {
	case tiers.Blocked:
		finding.Status, report.Matrix[0].Status = tiers.Open, tiers.CellFailed
	case tiers.NeedsOwner:
		finding.Status, report.Matrix[0].Status = tiers.Waived, tiers.CellWaived
		report.Stops = []tiers.Stop{{Reason: tiers.GuardedPath, Detail: "This change edits `.github/workflows/ci.yml`.", Remedy: "An owner must approve it."}}
		decisions = []tiers.Decision{{Kind: tiers.Waive, By: "owner", Commit: head, Reason: "The gateway checks ownership.", Findings: []tiers.Subject{finding.Subject()}}}
	}
	report.Findings = []tiers.Finding{finding}
	pr := &github.PullRequest{Title: &titles[j.Pull%len(titles)], User: &github.User{Login: new("agent")}, HTMLURL: new("https://github.example/acme/shop/pull/1")}
	run := head[:10]
	return history.Entry{
		Job: j, Run: run, At: at.UTC(), Tokens: 9000, Shown: &app.Publication{Pull: pr, Check: app.GateName, Report: report, Decisions: decisions},
		Exchanges: []history.Exchange{{
			Call:   history.Call{ID: run + "-1", Run: run, At: at, Took: 7300 * time.Millisecond, Model: "reviewer", Question: "findings", PromptTokens: 8700, CompletionTokens: 300},
			System: "You are a skeptical reviewer.", User: "\n+def cancel(id):\n+    return \"</pre><script>document.title = 1</script>\"\n", Schema: []byte(`{"type":"object"}`), Answer: `{"findings":[]}`,
		}},
	}
}

func (w world) record(e history.Entry) *history.Result {
	w.Helper()
	verdict, err := w.History.Record(w.Context(), e)
	w.check(err)
	return verdict
}

// fill stores a month of pull requests. Every 17th waits for an owner.
func (w world) fill(pulls, repos int) {
	dice, step := rand.New(rand.NewPCG(1, 2)), 30*24*time.Hour/time.Duration(pulls)
	for n := 1; n <= pulls; n++ {
		j, at, tier := job(n%repos, n), time.Now().Add(-step*time.Duration(pulls-n)-time.Hour), tiers.All[dice.IntN(4)*dice.IntN(4)/3]
		last := tiers.Passed
		if n%17 == 0 {
			last = tiers.NeedsOwner
		}
		if last == tiers.NeedsOwner || dice.IntN(3) == 0 {
			w.record(entry(j, at, tier, tiers.Blocked))
		}
		w.record(entry(j, at.Add(20*time.Minute), tier, last))
		_, err := store.Shared(w.Queue.Redis).Tally(w.Context(), app.SpendTally(at), map[string]int{"tokens": 9000 + dice.IntN(400_000)})
		w.check(err)
		rule := []string{"soft-delete", "structured-logs", "AGENTS.md:12"}[n%3]
		_, err = store.Of(w.Queue.Redis, j, nil).Tally(w.Context(), app.RulesTally, map[string]int{"fixed " + rule: dice.IntN(4), "waived " + rule: dice.IntN(1 + 2*(n%3))})
		w.check(err)
	}
}

// park leaves a job parked, and returns its key.
func (w world) park(j app.Job) string {
	w.check(w.Queue.Add(w.Context(), queue.Event{Job: j}))
	for {
		lease, err := w.Queue.Next(w.Context())
		if w.check(err); lease != nil {
			w.check(lease.Finish(w.Context(), queue.Ending{Next: queue.Parked, Cause: "git fetch: the server answered 500 (run k3v9qa7m2x)"}))
			return j.Key()
		}
	}
}

func BenchmarkPagesWith5000PullRequests(b *testing.B) {
	for _, repos := range []int{4, 500} {
		w := start(b)
		w.fill(5000, repos)
		for _, path := range []string{"/", "/pulls", "/pulls?show=waiting", "/rules", "/pulls/1/2/1", "/metrics", "/export/decisions.csv", "/export/matrices.json"} {
			b.Run(fmt.Sprint(repos, "repos", path), func(b *testing.B) {
				for b.Loop() {
					world{b, w.Admin}.get(path)
				}
			})
		}
	}
}
