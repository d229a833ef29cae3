package app_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

const (
	forbidsPrint = "checks: [{id: no-print, forbid: 'print\\(', message: Use the logger.}]\n"
	allowsPrint  = "limits: {rounds: 4}\n"
)

var printing = files{"pay.py": "print(total)\n"}

func defaults(w *scenario.World, content files) scenario.Repo {
	return w.RepoFrom(standin.RepoSpec{Name: app.DefaultsRepo, Files: content})
}

func TestTheOrganisationsDefaultAppliesWhereThereIsNoPolicy(t *testing.T) {
	w := start(t)
	org, repo := defaults(w, nil), w.Repo(nil)
	pull := repo.Propose(printing)
	pull.Expect(green)
	own := w.Repo(files{scenario.Policy: allowsPrint}).Propose(printing)
	w.GitHub.ResetRequests()
	pull.Change(files{"more.py": "run()\n"})
	equal(t, "reads of a default known to be absent", requests(w, "/contents/"), 0)

	org.Land(files{".github/Tiergate.yaml": "\ufeff" + strings.ReplaceAll(forbidsPrint, "\n", "\r\n")})
	pull.Expect(red, "Use the logger", "the default in `acme/.github` applies")
	own.Expect(green)

	w.GitHub.ResetRequests()
	// The default is read alongside the review's first call, and so adds no round trip.
	w.GitHub.Inject(standin.Fault{Match: standin.Matching("GET", "/pulls/"), Do: func() {
		w.Eventually("the default is read", func() bool { return requests(w, "/contents/") == 2 })
	}})
	w.Repo(nil).Propose(printing).Expect(red, "Use the logger")
	if calls := w.GitHub.Requests(); len(calls) > 12 {
		t.Errorf("a first review with nothing cached made %d API calls: %v", len(calls), calls)
	}

	adding := repo.Propose(files{scenario.Policy: allowsPrint, "pay.py": "print(total)\n"})
	adding.Expect(red, "Use the logger")
}

func TestADefaultThatCannotBeUsedIsNeverGreen(t *testing.T) {
	w := start(t)
	org, repo := defaults(w, files{scenario.Policy: allowsPrint}), w.Repo(nil)
	pull, own := repo.Propose(printing), w.Repo(files{scenario.Policy: allowsPrint}).Propose(printing)
	pull.Expect(green)

	mend := w.GitHub.Inject(standin.Fault{Match: standin.Matching("GET", "/contents/"), Status: http.StatusBadGateway, Times: -1})
	org.Land(files{scenario.Policy: "default_teir: T3\n"})
	equal(t, "green while the default cannot be read", pull.Check().Conclusion == green, false)
	own.Expect(green)
	mend()
	w.Eventually("the retry reads it", func() bool { return pull.Check().Conclusion == red })
	pull.Expect(red, "did you mean", "cannot be used")

	org.Land(files{scenario.Policy: allowsPrint})
	pull.Expect(green)
	org.Deselect("owner")
	w.Settle()
	pull.Expect(red, "can no longer see")

	wayOut := repo.Propose(files{scenario.Policy: allowsPrint})
	wayOut.Did(second(wayOut.Approve("lead")))
	wayOut.Expect(green)
}

func TestAMergeGroupIsHeldToTheDefault(t *testing.T) {
	w := start(t)
	// Under the built-in policy, a group for this branch would report under another name.
	defaults(w, files{scenario.Policy: "gated_branches: [main, release]\n"})
	repo := w.Repo(nil)
	w.Check(second(repo.Commit(standin.Commit{By: "owner", Branch: "release", Files: files{"VERSION": "1\n"}})))
	pull := repo.ProposeWith(standin.PullSpec{Base: "release"}, standin.Commit{Files: printing})
	groups, err := repo.Enqueue("lead", pull.Pull)
	pull.Did(err)
	equal(t, "the group's check", repo.Gate(app.GateName, groups[0].HeadSHA).Conclusion, green)
}

func TestThePatrolNoticesADefaultWhosePushWasLost(t *testing.T) {
	w := start(t, "TIERGATE_PATROL=1s")
	org := defaults(w, files{scenario.Policy: allowsPrint})
	pull := w.Repo(nil).Propose(printing)
	w.Eventually("it is green", func() bool { return pull.Check().Conclusion == green })
	w.GitHub.SetWebhook("")
	org.Land(files{scenario.Policy: forbidsPrint})
	w.Eventually("the patrol has it judged again", func() bool {
		// This stands for the minutes in which the patrol trusts its copy.
		for _, key := range w.Redis.Client.Keys(t.Context(), "*:cache:default-policy").Val() {
			w.Redis.Client.Del(t.Context(), key)
		}
		return pull.Check().Conclusion == red
	})
}

func TestDeletingThePolicyAnswersForTheDefault(t *testing.T) {
	w := start(t)
	org := defaults(w, files{scenario.Policy: "tiers: {T3: {paths: [web]}}\n"})
	repo := w.Repo(files{scenario.Policy: allowsPrint, "web/a.py": "run()\n"})
	pull := repo.ProposeWith(standin.PullSpec{}, standin.Commit{Changes: []standin.Change{{Path: scenario.Policy, Delete: true}}})
	pull.Expect(standin.ActionRequired, "lowers 1 file from T0 to T3")
	org.Land(files{scenario.Policy: "teirs: {}\n"})
	pull.Expect(red, "The new policy is invalid")
}
