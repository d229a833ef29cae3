package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

// visit returns the status and the body, as one text.
func visit(w *scenario.World, method, url string, header ...string) string {
	w.T.Helper()
	req, err := http.NewRequestWithContext(w.T.Context(), method, url, nil)
	w.Check(err)
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	w.Check(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	w.Check(err)
	return resp.Status + "\n" + string(body)
}

func dashboard(w *scenario.World, path string) string {
	w.T.Helper()
	return visit(w, http.MethodGet, w.Server.Admin()+path)
}

func linkIn(t *testing.T, page, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(`"(`+pattern+`)"`).FindAllStringSubmatch(page, -1)
	if found == nil {
		t.Fatalf("want a link like %s in:\n%s", pattern, page)
	}
	return found[len(found)-1][1]
}

func TestTheDashboardFollowsAPullRequest(t *testing.T) {
	t.Parallel()
	w := scenario.Start(t, scenario.Options{GitHub: standin.Options{RateLimits: true}})
	repo := w.Repo(nil)
	token := "ghp_" + strings.Repeat("aB3dE5gH7jK9", 3)
	pull := repo.ProposeWith(standin.PullSpec{Title: "=1+1 <b>" + token}, standin.Commit{Files: files{"pay.py": "charge(\"<b>\") # BUG\n", "AGENTS.md": "Be kind.\n"}})
	pull.Say("peer", "/tiergate review")
	pull.Say("agent", "/tiergate help")
	metrics := dashboard(w, "/metrics")
	contains(t, metrics, `tiergate_verdicts_total{tier="T0",verdict="blocked"} 1`+"\n", `tiergate_queue_age_seconds 0`, `tiergate_redis_up 1`,
		`tiergate_stage_seconds_count{stage="publish"}`, `tiergate_stage_seconds_count{stage="queue"}`, `tiergate_github_rate_limit_remaining{installation=`,
		`tiergate_tokens_total{kind="prompt",model="scripted"}`, fmt.Sprintf(`tiergate_stage_seconds_count{stage="model"} %d`+"\n", len(w.Model.Calls())))
	contains(t, dashboard(w, "/"), "No pull request needs an owner", "Blocked by 1 finding")

	pull.Say("owner", "/tiergate waive "+pull.Open()[0]+" @risk accepted")
	overview := dashboard(w, "/")
	contains(t, overview, "Needs an owner: it changes the gate", "<title>blocked: 1</title>", "<title>needs owner: 1</title>", "0.0 : 1")
	lacks(t, overview, "No pull request needs an owner", "<b>", token)
	page := dashboard(w, linkIn(t, overview, `/pulls/\d+/\d+/\d+`))
	contains(t, page, "Findings of round 1", "pay.py:1", "@risk accepted")

	var sent struct{ Question, System, User string }
	call := linkIn(t, page, `/pulls/[\d/]+/calls/[\w-]+`)
	w.Check(json.Unmarshal([]byte(strings.TrimPrefix(dashboard(w, call+"/json"), "200 OK")), &sent))
	equal(t, "the model got that text", slices.Contains(asked(w, sent.Question), sent.System+"\n"+sent.User), true)
	contains(t, dashboard(w, call), "System message", "# BUG")

	// Another replica has the same pages, behind its own token.
	const password = "a-token-of-enough-length"
	other := w.Serve("TIERGATE_ROLE=webhook", "TIERGATE_ADMIN_TOKEN="+password)
	contains(t, visit(w, http.MethodGet, other.Admin()+call), "401 Unauthorized")
	contains(t, visit(w, http.MethodGet, other.Admin()+"/export/decisions.csv", "Authorization", "Bearer "+password), ",'=1+1 <b>", ",waive,owner,"+pull.Head()+",'@risk accepted,")
	contains(t, dashboard(w, "/export/matrices.json"), `"round":1`, `"round":2`, `"verdict":"needs_owner"`)
	lacks(t, dashboard(w, "/export/matrices.json"), `"round":3`)
	for _, path := range []string{"/", "/metrics", "/export/decisions.csv", call} {
		contains(t, visit(w, http.MethodGet, w.Server.URL+path), "404 Not Found")
	}

	pull.Did(pull.Close("agent"))
	contains(t, dashboard(w, "/"), "No pull request needs an owner", ">closed<")
	for _, key := range w.Redis.Client.Keys(t.Context(), "tiergate:repo:*").Val() {
		equal(t, key+" expires", w.Redis.Client.TTL(t.Context(), key).Val() > 0, true)
	}
	repo.Uninstall("owner")
	w.Settle()
	equal(t, "history left", len(w.Redis.Client.Keys(t.Context(), "*history*").Val()), 0)
	lacks(t, dashboard(w, "/"), repo.FullName())
}

func TestAParkedJobIsRetriedFromTheDashboard(t *testing.T) {
	w := start(t, "TIERGATE_KEEP_PROMPTS=0")
	cure := breakGit(w)
	pull := w.Repo(nil).Propose(files{"a.py": "fine()\n"})
	park(w)
	overview := dashboard(w, "/")
	contains(t, overview, "git fetch", ">unknown<")
	cure()
	retry := w.Server.Admin() + linkIn(t, overview, `/retry\?[^"]+`)
	contains(t, visit(w, http.MethodPost, retry), "200 OK", "No job has been given up on")
	w.Settle()
	pull.Expect(green)
	contains(t, visit(w, http.MethodPost, retry), "409 Conflict")
	contains(t, dashboard(w, linkIn(t, overview, `/pulls/\d+/\d+/\d+`)), "not kept")
	equal(t, "prompts kept", len(w.Redis.Client.Keys(t.Context(), "*history:prompt*").Val()), 0)
}

func TestAFailureToRecordFailsNoReview(t *testing.T) {
	w := start(t)
	pull := w.Repo(nil).Propose(files{"a.py": "charge() # BUG\n"})
	key := w.Redis.Client.Keys(t.Context(), "*history:pull:*").Val()[0]
	w.Check(w.Redis.Client.Set(t.Context(), key, `{"version":99}`, 0).Err())
	pull.Change(files{"a.py": "charge() # FIX\n"})
	pull.Expect(green)
	contains(t, w.Server.Log(), "the dashboard will lack this run", "format 99")
	lacks(t, w.Server.Log(), "the job failed")
	lacks(t, dashboard(w, "/metrics"), "tiergate_history_failures_total 0")

	w.Redis.Stop()
	metrics := dashboard(w, "/metrics")
	contains(t, metrics, "tiergate_redis_up 0")
	lacks(t, metrics, "tiergate_queue_jobs")
	contains(t, dashboard(w, "/"), "503 Service Unavailable")
}

func TestTheServerSweepsWhereThePolicyAsks(t *testing.T) {
	t.Parallel()
	w := scenario.Prepare(t, scenario.Options{GitHub: standin.Options{Permissions: map[string]string{"contents": "write", "issues": "write"}}})
	unasked := w.Repo(files{scenario.Policy: printCheck, "a.py": "print(a)\n"})
	repo := w.Repo(files{scenario.Policy: printCheck + "sweep: {fix_prs: 1}", "a.py": "print(a)\n"})
	w.Server = w.Serve("TIERGATE_SWEEP=1s", "TIERGATE_PATROL=1s")
	w.GitHub.SetWebhook(w.Server.URL + "/webhook")
	w.Eventually("the fix is reviewed, and both repositories were visited twice", func() bool {
		visits := regexp.MustCompile(`tiergate_jobs_total\{kind="sweep",next="done"\} ([4-9]|\d\d)`)
		return len(repo.Pulls()) > 0 && repo.Pulls()[0].Gate("tiergate").Passes() && visits.MatchString(dashboard(w, "/metrics"))
	})
	equal(t, "issues", len(repo.Issues()), 1)
	equal(t, "pull requests", len(repo.Pulls()), 1)
	contains(t, repo.Issues()[0].Body, "1 violation")
	equal(t, "writes where nobody asked", len(unasked.Issues())+len(unasked.Pulls()), 0)
}
