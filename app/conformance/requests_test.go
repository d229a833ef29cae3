package conformance

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-github/v66/github"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

type exchange struct {
	request        *http.Request
	sent, received []byte
	status         int
	header         http.Header
}

// record replaces the world's server with one whose API calls pass through a proxy.
func record(w *scenario.World) (api string, exchanges func() []exchange) {
	target, err := url.Parse(w.GitHub.APIURL())
	w.Check(err)
	var mu sync.Mutex
	var seen []exchange
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // a short body fails validation
		r.Body = io.NopCloser(bytes.NewReader(sent))
		reply := httptest.NewRecorder()
		forward.ServeHTTP(reply, r)
		if r.Context().Err() == nil && !strings.Contains(r.URL.Path, ".git/") {
			mu.Lock()
			seen = append(seen, exchange{r.Clone(w.T.Context()), sent, reply.Body.Bytes(), reply.Code, reply.Header()})
			mu.Unlock()
		}
		for name, values := range reply.Header() {
			out.Header()[name] = values
		}
		out.WriteHeader(reply.Code)
		_, _ = out.Write(reply.Body.Bytes())
	}))
	w.T.Cleanup(proxy.Close)
	w.Env = append(w.Env, "GITHUB_API_URL="+proxy.URL)
	restart(w)
	return proxy.URL, func() []exchange {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

func restart(w *scenario.World, env ...string) {
	w.Server.Kill()
	w.Server = w.Serve(env...)
	w.GitHub.SetWebhook(w.Server.URL + "/webhook")
}

func second[T any](_ T, err error) error { return err }

// everyKindOfRequest takes one pull request from its first review to the merge queue.
func everyKindOfRequest(w *scenario.World) {
	const policy = "owners: ['@acme/leads']\nconfirm: button\nevidence: [{check: lint, annotations: true}]\n"
	repo := w.RepoFrom(standin.RepoSpec{DefaultBranch: "trunk", Files: scenario.Files{scenario.Policy: policy}})
	w.Check(w.GitHub.SetTeam("acme", "leads", "lead"))
	faulty := scenario.Files{"pay.py": "charge() # BUG\n", "list.py": "rows() # BUG(critical)\n"}
	pull := repo.Propose(faulty)
	w.Check(repo.ReportStatus(standin.Status{By: "peer", SHA: pull.Head(), Context: "other", State: "success"}))
	pull.Did(second(repo.ReportCheck(standin.CheckRun{
		App: "github-actions", Name: "lint", SHA: pull.Head(), Status: standin.Completed, Conclusion: standin.Success,
		Annotations: []standin.Annotation{{Path: "pay.py", StartLine: 1, EndLine: 1, Level: "warning", Message: "Too terse."}},
	})))
	comment := pull.Threads()[0].Comments[0].ID
	w.Check(pull.React("lead", comment, standin.ThumbDown))
	pull.Did(second(pull.Reply("lead", comment, "/tiergate waive It is meant.")))
	pull.Did(repo.Click("lead", pull.Check().ID, pull.Check().Buttons[0].Identifier))
	pull.Say("agent", "/tiergate review")
	pull.Change(scenario.Files{"pay.py": "charge_once() # FIX\n"})
	pull.Change(faulty)
	pull.Did(second(pull.Approve("lead")))

	repo.Land(scenario.Files{scenario.Policy: "matrix: comment\n"})
	pull.Change(scenario.Files{"pay.py": "charge_once() # FIX\n", "list.py": "page()\n"})
	pull.Did(second(repo.Enqueue("lead", pull.Pull)))
}

// everyKindOfUpkeep has the routines, a default policy and doctor make their
// requests, and makes the two of setup, whose page needs a browser.
func everyKindOfUpkeep(w *scenario.World, api string) {
	w.RepoFrom(standin.RepoSpec{Name: ".github", Files: scenario.Files{scenario.Policy: "mode: enforce\n"}}).Land(scenario.Files{scenario.Policy: "solo: false\n"})
	w.Repo(nil).Propose(scenario.Files{"a.py": "a()\n"})
	indebted := w.Repo(scenario.Files{scenario.Policy: "checks: [{id: no-print, forbid: 'print', fix: log}]\nsweep: {fix_prs: 1}\n", "a.py": "print(a)\n"})
	indebted.Require(standin.Requirement{Branch: "main", Check: "tiergate", Classic: true})
	restart(w, "TIERGATE_SWEEP=1s", "TIERGATE_PATROL=1s")
	w.Eventually("a fix is proposed", func() bool { return len(indebted.Issues()) > 0 && len(indebted.Pulls()) > 0 })
	indebted.Land(scenario.Files{"b.py": "print(b)\n"})
	w.Check(w.Redis.Client.FlushAll(w.T.Context()).Err()) // so that a sweep is due again
	w.Eventually("the issue is brought up to date", func() bool { return strings.Contains(indebted.Issues()[0].Body, "2 violations") })
	scenario.Run(w.T, w.T.TempDir(), w.Env, "doctor")
	scenario.Run(w.T, w.T.TempDir(), w.Env, "doctor", indebted.FullName())

	registered := w.GitHub.App()
	credentials, err := auth.New(api, registered.ID, registered.PrivateKey)
	w.Check(err)
	apps, ctx := credentials.AsApp().Apps, w.T.Context()
	_, _, err = apps.UpdateHookConfig(ctx, &github.HookConfig{Secret: &registered.WebhookSecret})
	w.Check(err)
	_, _, _ = apps.CompleteAppManifest(ctx, "stale") // the refusal is judged too
	_, _, err = apps.GetInstallation(ctx, indebted.InstallationID())
	w.Check(err)
}

func TestRequestsAndRepliesFitGitHubsDescriptions(t *testing.T) {
	t.Parallel()
	var rest description
	check(t, json.Unmarshal(octokit(t, "openapi/generated/api.github.com.json"), &rest))
	w := scenario.Start(t, scenario.Options{GitHub: standin.Options{Permissions: map[string]string{"contents": "write", "issues": "write"}}})
	api, exchanges := record(w)
	everyKindOfRequest(w)
	everyKindOfUpkeep(w, api)

	var calls, queries []exchange
	for _, x := range exchanges() {
		if x.request.URL.Path == "/graphql" {
			queries = append(queries, x)
		} else {
			calls = append(calls, x)
		}
	}
	made, faults := rest.judge(t, calls)
	for _, fault := range faults {
		t.Error(fault)
	}
	made = append(made, judgeQueries(t, queries)...)
	for _, want := range strings.Fields(`apps/get-authenticated apps/create-installation-access-token
		checks/create checks/update checks/list-for-ref checks/list-annotations git/get-ref git/list-matching-refs
		issues/create-comment issues/list-comments issues/update-comment reactions/list-for-pull-request-review-comment
		pulls/get pulls/list pulls/update pulls/create-review pulls/list-reviews pulls/list-review-comments
		pulls/create-reply-for-review-comment pulls/update-review-comment teams/get-membership-for-user-in-org
		repos/compare-commits-with-basehead repos/get-collaborator-permission-level repos/list-commit-statuses-for-ref
		apps/list-installations apps/get-installation apps/get-repo-installation apps/list-repos-accessible-to-installation
		apps/get-webhook-config-for-app apps/update-webhook-config-for-app apps/list-webhook-deliveries apps/create-from-manifest
		repos/get repos/get-content repos/get-branch repos/get-branch-rules issues/list-for-repo issues/create issues/update pulls/create
		node repository resolveReviewThread unresolveReviewThread`) {
		if !slices.Contains(made, want) {
			t.Errorf("the story no longer leads to %s", want)
		}
	}
}

// judgeQueries returns the first field of each query.
func judgeQueries(t *testing.T, exchanges []exchange) (fields []string) {
	t.Helper()
	schema, err := gqlparser.LoadSchema(&ast.Source{Name: "GitHub", Input: string(octokit(t, "graphql-schema/schema.graphql"))})
	check(t, err)
	for _, x := range exchanges {
		var sent struct {
			Query     string
			Variables map[string]any
		}
		check(t, json.Unmarshal(x.sent, &sent))
		query, faults := gqlparser.LoadQueryWithRules(schema, sent.Query, nil)
		if len(faults) > 0 {
			t.Fatalf("%s: %v", sent.Query, faults)
		}
		if _, err := validator.VariableValues(schema, query.Operations[0], sent.Variables); err != nil {
			t.Errorf("%s: %v", sent.Query, err)
		}
		fields = append(fields, query.Operations[0].SelectionSet[0].(*ast.Field).Name)
	}
	return fields
}
