package app_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

// restartWithPatrol lets a test set the scene before the first patrol.
func restartWithPatrol(w *scenario.World) {
	w.Server.Kill()
	w.Server = w.Serve("TIERGATE_PATROL=1s")
}

func TestThePatrolTidiesAPullRequestThatItNeverSawOpen(t *testing.T) {
	redistest.RequireReal(t)
	w := start(t)
	repo := w.Repo(nil)
	pull := repo.Propose(files{"a.py": "a()\n"})
	pull.Expect(green)
	w.GitHub.SetWebhook("")
	w.Check(pull.Close("agent"))

	restartWithPatrol(w)
	state := fmt.Sprintf("tiergate:repo:%d:%d:pull:%d", repo.InstallationID(), repo.ID(), pull.Number())
	w.Eventually("the state is to expire soon", func() bool {
		left := w.Redis.Client.TTL(t.Context(), state).Val()
		return left > 0 && left <= 14*24*time.Hour
	})
	w.Eventually("it is left alone", func() bool {
		w.GitHub.ResetRequests()
		aWholePatrol(w)
		return requests(w, `GET .*/pulls/\d+$`) == 0
	})
}

// approved is a pull request that is green only by a review, after which webhooks are lost.
func approved(w *scenario.World, repo scenario.Repo) (pull scenario.Pull, review int64) {
	pull = repo.Propose(files{".github/workflows/scan.yml": "on: push\n"})
	pull.Expect(stopped)
	review, err := pull.Approve("owner")
	pull.Did(err)
	pull.Expect(green)
	w.GitHub.SetWebhook("")
	return pull, review
}

func TestThePatrolNoticesWhatHappenedDuringASlowLook(t *testing.T) {
	redistest.RequireReal(t)
	w := start(t)
	repo := w.Repo(nil)
	pull, review := approved(w, repo)

	// A run reads the reviews before the dismissal, and the pull request well after it.
	w.GitHub.ResetRequests()
	path := fmt.Sprintf("/repos/%s/pulls/%d", repo.FullName(), pull.Number())
	w.GitHub.Inject(standin.Fault{
		Match: func(r standin.Request) bool { return r.Method == http.MethodGet && r.Path == path },
		Do: func() {
			for t.Context().Err() == nil && requests(w, "GET .*/reviews$") == 0 {
				time.Sleep(5 * time.Millisecond)
			}
			if err := pull.Dismiss("owner", review); err != nil {
				t.Error(err)
			}
			time.Sleep(2 * time.Second)
		},
	})
	w.Check(pull.EditTitle("agent", "Scan every push"))
	restartWithPatrol(w)
	await(w, pull, stopped)
}

func TestThePatrolWithdrawsAGreenCheckThoughGitIsDown(t *testing.T) {
	redistest.RequireReal(t)
	w := start(t)
	pull, review := approved(w, w.Repo(nil))
	breakGit(w)
	w.Check(pull.Dismiss("owner", review))
	restartWithPatrol(w)
	w.Eventually("the check is withdrawn", func() bool { return pull.Check().Conclusion != green })
}
