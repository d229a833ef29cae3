package admin_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/app/admin"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/tiers"
)

const token, scraper = "the-operators-own-token", "the-scrapers-own-token"

func TestWhoIsLetIn(t *testing.T) {
	t.Parallel()
	open := start(t)
	locked, retry := open, "/retry?job="+open.park(job(0, 1))
	locked.Access = admin.Access{Token: token, MetricsToken: scraper}
	const auth = "Authorization"
	for _, c := range []struct {
		w            world
		method, path string
		header       []string
		want         int
	}{
		{open, "GET", "/", []string{"Host", "LocalHost"}, 200},
		{open, "GET", "/", []string{"Host", "[::1]:1"}, 200},
		{open, "GET", "/", []string{"Host", "localhost.example"}, 403},
		{open, "GET", "/metrics", []string{"Host", "127.0.0.1.example:1"}, 403},
		{open, "GET", "/", []string{"X-Forwarded-For", "192.0.2.1"}, 403},
		{open, "GET", retry, nil, 405},
		{open, "POST", retry, []string{"Sec-Fetch-Site", "cross-site"}, 403},
		{open, "POST", retry, []string{"Sec-Fetch-Site", "same-site"}, 403},
		{open, "POST", retry, []string{"Origin", "http://localhost:2"}, 403},
		{open, "POST", retry, []string{"Origin", "null"}, 403},
		{open, "GET", "/pulls/1/1/x", nil, 404},
		{open, "GET", "/?repo=acme/none", nil, 404},
		{open, "GET", "/export/matrices.xls", nil, 404},
		{open, "GET", "/export/matrices.csv?since=May", nil, 400},
		{locked, "GET", "/metrics", nil, 401},
		{locked, "GET", "/", []string{auth, "Bearer " + token + "x"}, 401},
		{locked, "GET", "/", []string{auth, "Bearer " + scraper}, 401},
		{locked, "GET", "/metrics", []string{auth, "Bearer " + scraper}, 200},
		{locked, "GET", "/", []string{auth, "Basic " + base64.StdEncoding.EncodeToString([]byte("any:"+token)), "Host", "gate.example"}, 200},
		{locked, "POST", retry, []string{auth, "Bearer " + token, "Sec-Fetch-Site", "cross-site"}, 403},
		{locked, "POST", retry, []string{auth, "bearer " + token}, 303}, // so none of the above has retried it
	} {
		if got := c.w.ask(c.method, c.path, c.header...).Code; got != c.want {
			t.Errorf("%s %s %q: got %d, want %d", c.method, c.path, c.header, got, c.want)
		}
	}
}

func TestATakenPortStopsOnlyWhoChoseIt(t *testing.T) {
	t.Parallel()
	w := world{TB: t}
	first, err := w.Listen("127.0.0.1:0", true)
	w.check(err)
	defer first.Close()
	second, err := w.Listen(first.Addr().String(), false)
	w.check(err)
	defer second.Close()
	w.contains(second.Addr().String(), "127.0.0.1:")

	for _, c := range []struct {
		access       admin.Access
		address, why string
	}{
		{admin.Access{}, first.Addr().String(), "TIERGATE_ADMIN_LISTEN"},
		{admin.Access{}, ":0", "TIERGATE_ADMIN_TOKEN must be set"},
		{admin.Access{}, "8081", "HOST:PORT"},
		{admin.Access{Token: "short"}, "127.0.0.1:0", "at least 16"},
		{admin.Access{MetricsToken: scraper}, "127.0.0.1:0", "guards nothing"},
	} {
		if _, err := c.access.Listen(c.address, true); err == nil || !strings.Contains(err.Error(), c.why) {
			t.Errorf("%s: got %v, want %q", c.address, err, c.why)
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	t.Parallel()
	w, number := start(t), 0
	formula := regexp.MustCompile(`(^|[;,\t\r\n])[\s"]*[-=+@＝]`)
	rapid.Check(t, func(t *rapid.T) {
		number++
		title := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@＝;,\"'\t\r\n a")), 1, 8, -1).Draw(t, "title")
		e := entry(job(number+4, 1), time.Now(), tiers.T0, tiers.NeedsOwner)
		e.Shown.Pull.Title, e.Shown.Decisions[0].Reason, e.Shown.Report.Matrix[0].Evidence, e.Exchanges = &title, title, title, nil
		w.record(e)
		for _, name := range []string{"decisions", "matrices"} {
			rows, err := csv.NewReader(strings.NewReader(w.get("/export/" + name + ".csv?repo=acme/" + e.Job.Repo))).ReadAll()
			if err != nil || len(rows) != 2 {
				t.Fatalf("want a heading and a row: %q, %v", rows, err)
			}
			for _, cell := range rows[1] {
				if formula.MatchString(cell) {
					t.Fatalf("%q has a formula", cell)
				}
			}
		}
		var export struct{ Decisions []struct{ Reason string } }
		if err := json.Unmarshal([]byte(w.get("/export/decisions.json?repo=acme/"+e.Job.Repo)), &export); err != nil || export.Decisions[0].Reason != title {
			t.Fatalf("want the reason as it was: %q, %v", export, err)
		}
	})
}

func TestListsAndExportsMissNothing(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.fill(210, 3)
	seen := map[string]int{}
	for path := "/pulls"; ; {
		page := w.get(path)
		for _, link := range regexp.MustCompile(`"/pulls/[\d/]+"`).FindAllString(page, -1) {
			if seen[link]++; seen[link] > 1 {
				t.Fatalf("%s is listed twice", link)
			}
		}
		older := regexp.MustCompile(`"(/pulls\?before=[^"]+)"`).FindStringSubmatch(page)
		if older == nil {
			break
		}
		path = html.UnescapeString(older[1])
	}
	passed := func(query string) int {
		return strings.Count(w.get("/export/matrices.json"+query), `"verdict":"passed"`)
	}
	middle := time.Now().UTC().AddDate(0, 0, -10).Format(time.DateOnly)
	if late := passed("?since=" + middle); len(seen) != 210 || passed("") != 198 || late == 0 || late > 80 || late+passed("?before="+middle) != 198 {
		t.Errorf("listed %d, and exported %d that passed, %d of them lately", len(seen), passed(""), late)
	}
	w.contains(w.get("/"), "The 10 that have waited longest, of 12.")
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.History.PromptBytes = 40_000
	now, kept := time.Now(), 0
	for i := range 60 {
		e := entry(job(0, 1), now.Add(time.Duration(i)), tiers.T0, tiers.Blocked)
		e.Exchanges[0].User = rand.Text()
		first := w.record(e)
		if e.Exchanges = nil; first == nil || w.record(e) != nil {
			t.Fatal("want a new commit's verdict to count, once")
		}
	}
	for _, key := range w.Queue.Redis.Keys(t.Context(), "*history:prompt:*").Val() {
		kept += len(w.Queue.Redis.Get(t.Context(), key).Val())
	}
	if share := 40_000 / 4; kept > share || kept < share-1000 {
		t.Errorf("%d bytes of prompts are kept, of a share of %d", kept, share)
	}
	w.contains(w.get("/pulls/1/1/1"), "The 50 latest, of 60.", "not kept", ">Read<")

	// One that has waited for longer than history is kept is no longer counted.
	w.record(entry(job(0, 2), now.AddDate(0, 0, -91), tiers.T0, tiers.NeedsOwner))
	w.record(entry(job(0, 3), now, tiers.T0, tiers.Passed))
	w.contains(w.get("/"), "No pull request needs an owner.")
}

func TestTheQueuesAgeIsItsOldestJobs(t *testing.T) {
	t.Parallel()
	w := start(t)
	for repo := range 2 {
		w.check(w.Queue.Add(t.Context(), queue.Event{Job: job(repo, 1)}))
	}
	w.check(w.Queue.Redis.HIncrBy(t.Context(), "tiergate:job:"+job(1, 1).Key(), "ready", -3_000_000).Err())
	if metrics := w.ask(http.MethodGet, "/metrics").Body.String(); !regexp.MustCompile(`tiergate_queue_age_seconds 3\d\d\d\b`).MatchString(metrics) {
		t.Error(metrics)
	}
}
