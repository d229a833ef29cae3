package main

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/reviewer/porttest"
	"github.com/tiergate/tiergate/templates"
)

// examine runs doctor. wanted maps a subject to its status and a part of what is said.
func examine(w *scenario.World, env []string, code int, wanted map[string]string, args ...string) {
	t := w.T
	t.Helper()
	r := scenario.Run(t, t.TempDir(), slices.Concat(w.Env, env), append([]string{"doctor", "--format", "json"}, args...)...)
	var report struct{ Results []templates.Diagnosis }
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || r.Code != code {
		t.Fatalf("exit %d, want %d:\n%s%s", r.Code, code, r.Stdout, r.Stderr)
	}
	for _, d := range report.Results {
		if (d.Remedy == "") != (d.Health == templates.Healthy) {
			t.Errorf("a remedy belongs to exactly what is not ok: %+v", d)
		}
	}
	for subject, want := range wanted {
		health, text, _ := strings.Cut(want, " ")
		if !slices.ContainsFunc(report.Results, func(d templates.Diagnosis) bool {
			return d.Subject == subject && string(d.Health) == health && strings.Contains(d.Detail+d.Remedy, text)
		}) {
			t.Errorf("want %s to be %q in:\n%s", subject, want, templates.Pen{}.Diagnoses(report.Results))
		}
	}
}

func TestDoctorTellsWhetherARepositoryIsGated(t *testing.T) {
	t.Parallel()
	w := scenario.Prepare(t, scenario.Options{})
	self := w.GitHub.App().ID
	wanted := map[string]string{}
	for name, c := range map[string]struct {
		standin.Requirement
		want string
	}{
		"ruleset": {standin.Requirement{App: self}, "ok a ruleset"},
		"classic": {standin.Requirement{App: self, Classic: true}, "ok branch protection"},
		"loose":   {standin.Requirement{}, "failed any source"},
		"old":     {standin.Requirement{Classic: true}, "failed any source"},
		"other":   {standin.Requirement{App: 7}, "failed from App 7"},
		"trial":   {standin.Requirement{App: self, Evaluate: true}, "failed nothing requires"},
		"hidden":  {standin.Requirement{App: self}, "unknown rulesets could not be read"},
	} {
		c.Branch, c.Check, wanted["acme/"+name+" gate"] = "main", app.GateName, c.want
		w.RepoFrom(standin.RepoSpec{Name: name}).Require(c.Requirement)
	}
	w.GitHub.Inject(standin.Fault{Match: standin.Matching("GET", "hidden/rules"), Status: http.StatusForbidden, Times: -1})
	w.RepoFrom(standin.RepoSpec{Name: ".github", Files: scenario.Files{scenario.Policy: "mode: observe\n"}})
	w.RepoFrom(standin.RepoSpec{Name: "broken", Files: scenario.Files{scenario.Policy: "teirs: {}\n"}})
	wanted["acme/loose policy"], wanted["acme/broken policy"], wanted["acme/old git"] = "warning only observes", "failed tiers", "ok"
	wanted["webhook"] = "failed no real webhook URL"
	examine(w, nil, 1, wanted)
	examine(w, nil, 1, map[string]string{"acme/none": "failed not installed", "acme/old": "failed no branch a/b"}, "acme/none", "acme/old@a/b")

	// With nothing failed, what is unknown still does not pass.
	w.GitHub.SetWebhook("http://" + porttest.Reserve(t) + "/webhook")
	examine(w, nil, 3, map[string]string{"deliveries": "unknown none", "model": "ok structured"}, "acme/hidden")
	if writes := w.GitHub.Writes(); len(writes) > 0 {
		t.Errorf("doctor wrote to GitHub: %v", writes)
	}
	expect(t, scenario.Run(t, t.TempDir(), w.Env, "doctor", "shop"), 2, "OWNER/REPO")
}

func TestDoctorNamesEveryFaultAtOnce(t *testing.T) {
	t.Parallel()
	w := scenario.Start(t, scenario.Options{Env: []string{"GITHUB_WEBHOOK_SECRET=another"}})
	w.Repo(nil).Propose(scenario.Files{"a.py": "run()\n"})
	prose := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Content: "Looks good!"} })
	examine(w, []string{"OPENAI_BASE_URL=" + prose.URL, "PATH=" + t.TempDir()}, 1,
		map[string]string{"deliveries": "failed same webhook secret", "model": "failed not valid", "git": "failed Install git", "App key": "ok", "Redis": "ok"})
	w.Redis.Stop()
	examine(w, []string{"GITHUB_APP_ID=7", "TIERGATE_MODEL="}, 1,
		map[string]string{"App key": "failed refuses", "Redis": "failed does not answer", "model": "failed TIERGATE_MODEL"})
}

func TestDoctorReadsPermissionsAndRedisSettings(t *testing.T) {
	t.Parallel()
	redistest.RequireReal(t)
	w := scenario.Prepare(t, scenario.Options{Redis: redistest.StartReal(t, "--appendonly", "no", "--maxmemory-policy", "allkeys-lru")})
	narrow, err := standin.Start(standin.Options{Permissions: map[string]string{"checks": "read", "contents": "write"}, Events: []string{"push"}})
	w.Check(err)
	defer narrow.Close()
	env := []string{"GITHUB_API_URL=" + narrow.APIURL()}
	examine(w, env, 1, map[string]string{
		"permissions": "failed lacks checks: write (the gate), issues", "events": "failed merge_group", "installation": "failed nowhere",
		"Redis persistence and eviction": "warning may evict",
	})
	w.Check(w.Redis.Client.Do(t.Context(), "ACL", "SETUSER", "default", "-info").Err())
	examine(w, env, 1, map[string]string{"Redis persistence and eviction": "unknown does not tell"})
}
