package app_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/debt"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/app/store"
)

const printCheck = `checks: [{id: no-print, forbid: '\bprint\(', fix: 'log(', message: Use the logger.}]` + "\n"

// tendOn calls debt.Tend some days from now, with a store that the server does not share.
func tendOn(t *testing.T, w *scenario.World, repo scenario.Repo, day int) (debt.Result, error) {
	t.Helper()
	credentials, err := auth.New(w.GitHub.APIURL(), w.GitHub.App().ID, w.GitHub.App().PrivateKey)
	w.Check(err)
	s, err := credentials.Session(t.Context(), repo.InstallationID(), func(next http.RoundTripper) http.RoundTripper { return next })
	w.Check(err)
	s.Store, s.Spend, s.Log = store.Shared(w.Redis.Client), store.Shared(w.Redis.Client), slog.New(slog.DiscardHandler)
	owner, name, _ := strings.Cut(repo.FullName(), "/")
	defer w.Settle()
	return debt.Tend(t.Context(), &app.App{}, s, app.Job{Installation: repo.InstallationID(), Owner: owner, Repo: name}, time.Now().AddDate(0, 0, day))
}

func TestDebtIsListedAndPaidDown(t *testing.T) {
	t.Parallel()
	w := scenario.Start(t, scenario.Options{GitHub: standin.Options{Permissions: map[string]string{"contents": "write", "issues": "write"}}})
	tree := files{scenario.Policy: printCheck + "tiers: {T1: {paths: [web/**]}}\nsweep: {every: 2d, fix_prs: 1}", "api/setup.py": "", "web/setup.py": "", "web/a.py": "print(a)\n"}
	for i := range 11 {
		tree[fmt.Sprintf("api/m%02d.py", i)] = "\uFEFFprint(a)\r\n"
	}
	repo := w.Repo(tree)
	tend := func(day int, swept bool, pulls int) {
		t.Helper()
		result, err := tendOn(t, w, repo, day)
		w.Check(err)
		equal(t, "swept", result.Swept, swept)
		equal(t, "problems", strings.Join(result.Problems, ""), "")
		equal(t, "pull requests", len(repo.Pulls()), pulls)
		equal(t, "issues", len(repo.Issues()), 1)
	}
	pull := func(i int) scenario.Pull { return scenario.Pull{Pull: repo.Pulls()[i], Repo: repo} }

	// It dies between the push and the pull request.
	w.GitHub.Inject(standin.Fault{Match: standin.Matching(http.MethodPost, "/pulls"), Status: http.StatusBadGateway})
	if _, err := tendOn(t, w, repo, 0); err == nil {
		t.Fatal("want the failure to be reported")
	}
	tend(0, true, 1)
	contains(t, repo.Issues()[0].Body, "12 violations", "| `api` | 11 |", "- #2", "Use the logger")
	equal(t, "title", pull(0).Snapshot().Title, "Fix 10 violations of no-print in api")
	pull(0).Expect(green, "10 files: 10 reviewed")
	fixed, err := repo.ReadFile(pull(0).Head(), "api/m00.py")
	w.Check(err)
	equal(t, "the fixed file", string(fixed), "\uFEFFlog(a)\r\n")

	tend(1, false, 1)
	body := repo.Issues()[0].Body
	tend(3, true, 1)
	equal(t, "the issue", repo.Issues()[0].Body, body)

	pull(0).Did(second(pull(0).SquashMerge("owner")))
	tend(6, true, 2)
	equal(t, "title", pull(1).Snapshot().Title, "Fix 1 violation of no-print in api")
	contains(t, repo.Issues()[0].Body, "2 violations", "-10 since")

	pull(1).Did(pull(1).Close("owner"))
	w.Check(repo.DeleteBranch("owner", pull(1).Snapshot().Branch))
	tend(9, true, 3)
	equal(t, "title", pull(2).Snapshot().Title, "Fix 1 violation of no-print in web")
	pull(2).Did(pull(2).Close("owner"))
	tend(12, true, 3)

	repo.Land(files{"api/m10.py": "log(a)\n", "web/a.py": "log(a)\n"})
	tend(15, true, 3)
	equal(t, "closed", repo.Issues()[0].Closed, true)
	repo.Land(files{"web/a.py": "print(a)\n"})
	tend(18, true, 3)
	equal(t, "closed", repo.Issues()[0].Closed, false)
}

func TestASweepIsOptInAndNamesMissingPermissions(t *testing.T) {
	w := start(t)
	repo := w.Repo(files{scenario.Policy: printCheck, "a.py": "print(a)\n"})
	result, err := tendOn(t, w, repo, 0)
	w.Check(err)
	equal(t, "swept", result.Swept, false)

	repo.Land(files{scenario.Policy: printCheck + "sweep: {fix_prs: 2}"})
	result, err = tendOn(t, w, repo, 0)
	w.Check(err)
	contains(t, strings.Join(result.Problems, ""), "`contents: write`", "`issues: write`")
}

func TestASweepFollowsTheOrganisationsDefault(t *testing.T) {
	t.Parallel()
	w := scenario.Start(t, scenario.Options{GitHub: standin.Options{Permissions: map[string]string{"issues": "write"}}})
	org, repo := defaults(w, files{scenario.Policy: printCheck}), w.Repo(files{"a.py": "print(a)\n"})
	tend := func(what string, day int, swept bool) {
		t.Helper()
		result, err := tendOn(t, w, repo, day)
		w.Check(err)
		equal(t, "swept "+what, result.Swept, swept)
	}
	tend("unasked", 0, false)
	org.Land(files{scenario.Policy: printCheck + "sweep: {every: 2d}"})
	tend("once the default asks", 0, true)
	contains(t, repo.Issues()[0].Body, "1 violation", "Use the logger")

	w.GitHub.ResetRequests()
	tend("early", 1, false)
	equal(t, "fetches while nothing is due", len(w.GitHub.GitRequests()), 0)
	tend("when due", 3, true)
	org.Land(files{scenario.Policy: "sweep: {evry: 2d}"})
	tend("under a broken default", 6, false)
	org.Land(files{scenario.Policy: printCheck + "sweep: {every: 2d}"})
	repo.Land(files{scenario.Policy: printCheck})
	tend("under its own policy", 9, false)
}
