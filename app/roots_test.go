package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

// addsThenRemoves opens a pull request whose commits add a guarded file and delete it
// again. Once its base has merged the branch "adds", all that it does is delete.
func addsThenRemoves(w *scenario.World, repo scenario.Repo, base string) scenario.Pull {
	const workflow = ".github/workflows/scan.yml"
	w.Check(second(repo.Commit(standin.Commit{By: "agent", Branch: "adds", Files: files{workflow: "on: push\n"}})))
	pull := repo.ProposeWith(standin.PullSpec{Base: base}, standin.Commit{From: "adds", Changes: []standin.Change{{Path: workflow, Delete: true}}, Files: files{"a.py": "a()\n"}})
	await(w, pull, green)
	return pull
}

func TestAMergeIntoTheBaseCanChangeWhatAPullRequestDoes(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	removes := addsThenRemoves(w, repo, "main")
	removes.Expect(green, "1 file")
	removes.Did(second(repo.Merge("owner", "main", "adds")))
	removes.Expect(stopped, "changes the gate itself")
}

func TestAMergeBaseIsWatchedThoughGitHubListsFewCommits(t *testing.T) {
	w := start(t)
	breakFirstPageOfCompare(w)
	repo := w.Repo(nil)
	removes := addsThenRemoves(w, repo, "main")
	removes.Did(second(repo.Merge("owner", "main", "adds")))
	removes.Expect(stopped, "changes the gate itself")

	removes.Did(removes.Close("agent"))
	w.GitHub.ResetRequests()
	repo.Land(files{"b.py": "b()\n"})
	equal(t, "requests for a closed pull request", len(w.GitHub.Requests()), 0)
}

// aWholePatrol waits until one has begun and ended.
func aWholePatrol(w *scenario.World) {
	w.T.Helper()
	begun := requests(w, "GET .*/pulls$")
	w.Eventually("a patrol passes", func() bool { return requests(w, "GET .*/pulls$") > begun+1 })
}

func TestThePatrolNoticesAMergeBaseWhosePushWasLost(t *testing.T) {
	redistest.RequireReal(t) // keys must expire
	for _, base := range []string{"main", "release"} {
		t.Run(base, func(t *testing.T) {
			w := start(t, "TIERGATE_PATROL=1s")
			repo := w.Repo(files{scenario.Policy: "gated_branches: [main, release]\n"})
			w.Check(repo.SetBranch("owner", "release", repo.Tip("main")))
			removes := addsThenRemoves(w, repo, base)
			other := repo.ProposeWith(standin.PullSpec{Base: base}, standin.Commit{Files: files{"b.py": "b()\n"}})
			await(w, other, green)
			w.GitHub.SetWebhook("")
			runs := func() int { return requests(w, `GET .*/pulls/\d+$`) }
			quiet := func() {
				w.GitHub.Advance(2 * time.Second)
				w.Eventually("patrols are quiet", func() bool {
					w.GitHub.ResetRequests()
					aWholePatrol(w)
					return runs()+requests(w, "/compare/") == 0
				})
			}
			quiet()
			before := repo.Tip(base)

			w.Check(second(repo.Commit(standin.Commit{By: "owner", Branch: base, Files: files{"c.py": "c()\n"}})))
			w.Eventually("the push is looked into", func() bool { return requests(w, "/compare/") > 0 })
			aWholePatrol(w)
			equal(t, "comparisons and runs for a push that moves no merge base", [2]int{requests(w, "/compare/"), runs()}, [2]int{1, 0})

			w.Check(second(repo.Merge("owner", base, "adds")))
			await(w, removes, stopped)
			equal(t, "runs of the other", requests(w, fmt.Sprintf("/pulls/%d$", other.Number())), 0)

			quiet()
			w.Check(repo.SetBranch("owner", base, before))
			await(w, removes, green)
		})
	}
}

func TestThePatrolTakesUpAnIdlePullRequestThatRedisForgot(t *testing.T) {
	redistest.RequireReal(t)
	w := start(t)
	repo := w.Repo(nil)
	w.GitHub.Advance(-30 * 24 * time.Hour)
	removes := addsThenRemoves(w, repo, "main")
	w.GitHub.Advance(30 * 24 * time.Hour)
	w.Check(w.Redis.Client.FlushAll(t.Context()).Err())
	removes.Did(second(repo.Merge("owner", "main", "adds")))
	w.Serve("TIERGATE_PATROL=1s")
	await(w, removes, stopped)
}

func TestAMergeGroupDoesNotRestOnAVerdictForAnotherMergeBase(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	removes := addsThenRemoves(w, repo, "main")
	adds, err := repo.Open(standin.PullSpec{By: "agent", Branch: "adds"})
	removes.Did(err)
	removes.Did(second(adds.Approve("owner")))

	// The stand-in's queue squashes, so one that makes merge commits is laid out here.
	enqueue := func(pull *standin.Pull, onto string) (commit string) {
		branch := fmt.Sprintf("gh-readonly-queue/main/pr-%d-%s", pull.Number(), onto)
		w.Check(repo.SetBranch("owner", branch, onto))
		w.Check(second(repo.Merge("owner", branch, pull.Snapshot().Branch)))
		return repo.Tip(branch)
	}
	check := func(commit string) standin.CheckRun {
		owner, name, _ := strings.Cut(repo.FullName(), "/")
		deliver(w, w.Server, fmt.Sprintf(`{"installation":{"id":%d},"repository":{"id":%d,"name":%q,"owner":{"login":%q}},"merge_group":{"head_sha":%q,"base_ref":"refs/heads/main"}}`,
			repo.InstallationID(), repo.ID(), name, owner, commit), "X-GitHub-Event", "merge_group")
		w.Settle()
		return repo.Gate(app.GateName, commit)
	}
	first := enqueue(adds, repo.Tip("main"))
	behind := enqueue(removes.Pull, first)
	equal(t, "the first group", check(first).Conclusion, green)
	equal(t, "the group behind it", check(behind).Conclusion, running)
	contains(t, check(behind).Summary, "shares commits")

	w.GitHub.SetWebhook("") // the push is lost
	w.Check(repo.SetBranch("owner", "main", first))
	equal(t, "that group, once the first has merged", check(behind).Conclusion, running)
	removes.Expect(stopped, "changes the gate itself")
	equal(t, "that group, after the new review", check(behind).Conclusion, red)
}
