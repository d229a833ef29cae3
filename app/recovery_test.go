package app_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func requests(w *scenario.World, pattern string) int {
	match := regexp.MustCompile(pattern)
	return len(slices.DeleteFunc(w.GitHub.Requests(), func(r standin.Request) bool { return !match.MatchString(r.Method + " " + r.Path) }))
}

func TestRecoveryByPatrol(t *testing.T) {
	redistest.RequireReal(t) // keys must expire
	w := start(t, "TIERGATE_PATROL=1s")
	w.GitHub.SetWebhook("")
	repo := w.Repo(nil)
	w.GitHub.Advance(-30 * 24 * time.Hour)
	dormant := propose(w, repo, "dormant", files{"old.py": "fine()\n"})
	w.GitHub.Advance(30 * 24 * time.Hour)
	pull := propose(w, repo, "unheard", files{"a.py": "print(1)\n"})
	await(w, pull, green)

	// Once it has seen its own writes, a patrol reads only the list and the default branch.
	w.Eventually("patrols are quiet", func() bool {
		w.GitHub.ResetRequests()
		w.Eventually("three patrols", func() bool { return requests(w, "GET .*/pulls$") >= 3 })
		return requests(w, "GET /repos/") == requests(w, "GET .*/(pulls|git/ref/heads/main)$") && len(w.GitHub.GitRequests()) == 0
	})
	equal(t, "checks of the dormant pull request", dormant.Check().ID, 0)

	w.Check(second(repo.Commit(standin.Commit{By: "owner", Files: files{scenario.Policy: "checks: [{id: no-print, forbid: 'print\\(', message: Log it.}]\n"}})))
	await(w, pull, red)
	w.Check(second(pull.Comment("owner", "/tiergate waive It is a script.")))
	await(w, pull, green)

	reviews, comments := len(pull.Reviews()), len(pull.Comments())
	w.Check(w.Redis.Client.FlushAll(t.Context()).Err())
	state := fmt.Sprintf("tiergate:repo:%d:%d:pull:%d", repo.InstallationID(), repo.ID(), pull.Number())
	receipt := strings.Replace(state, "pull:", "cache:receipt/", 1)
	w.Eventually("the state is rebuilt", func() bool { return w.Redis.Client.Exists(t.Context(), state, receipt).Val() == 2 })
	await(w, pull, green)
	equal(t, "what was posted", [2]int{len(pull.Reviews()), len(pull.Comments())}, [2]int{reviews, comments})

	w.Check(pull.Close("agent"))
	w.Eventually("the state is to expire soon", func() bool { return w.Redis.Client.TTL(t.Context(), state).Val() <= 14*24*time.Hour })
	repo.Uninstall("owner")
	w.Eventually("the data is deleted", func() bool { return keys(w, repo) == 0 })
}

func keys(w *scenario.World, repo scenario.Repo) int {
	return len(w.Redis.Client.Keys(w.T.Context(), fmt.Sprintf("tiergate:repo:*:%d:*", repo.ID())).Val())
}

func TestRecoveryDeletesWhatTheAppWasRemovedFrom(t *testing.T) {
	w := start(t)
	repos := []scenario.Repo{w.Repo(nil), w.Repo(nil), w.Repo(nil), w.RepoFrom(standin.RepoSpec{Owner: "other"})}
	var pulls []scenario.Pull
	for _, repo := range repos {
		pulls = append(pulls, repo.Propose(files{"a.py": "same()\n"}))
	}
	equal(t, "no answer crosses repositories, so reviews", len(asked(w, "findings")), len(repos))
	kept := func() (has [4]bool) {
		w.Settle()
		for i, repo := range repos {
			has[i] = keys(w, repo) > 0
		}
		return has
	}
	stale := fmt.Sprintf(`{"action":"deleted","installation":{"id":%d}}`, repos[0].InstallationID())
	deliver(w, w.Server, stale, "X-GitHub-Event", "installation")
	equal(t, "after a notice that is not true", kept(), [4]bool{true, true, true, true})
	repos[0].Deselect("owner")
	equal(t, "after a removal", kept(), [4]bool{false, true, true, true})

	// A job finds out by itself when the notice is lost.
	w.GitHub.Hold()
	w.Check(pulls[1].EditBody("agent", "New."))
	edit := w.GitHub.Held()[0].GUID
	repos[1].Deselect("owner")
	w.Check(w.GitHub.Release(edit))
	w.Check(w.GitHub.Drop())
	w.GitHub.Resume()
	equal(t, "after a job of a removed repository", kept(), [4]bool{false, false, true, true})
	repos[2].Uninstall("owner")
	equal(t, "after an uninstall", kept(), [4]bool{false, false, false, true})
	equal(t, "jobs", w.Depth(), queue.Depth{})
}

func breakGit(w *scenario.World) (cure func()) {
	return w.GitHub.Inject(standin.Fault{Match: func(r standin.Request) bool { return r.Git }, Status: http.StatusInternalServerError, Times: -1})
}

// retryIn moves the next attempt of every delayed job, which stands for time passing or standing still.
func retryIn(w *scenario.World, wait time.Duration) {
	w.T.Helper()
	const script = `for _, key in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
		redis.call('HSET', 'tiergate:job:' .. key, 'retry', ARGV[1])
		redis.call('ZADD', KEYS[1], ARGV[1], key)
	end
	return 0`
	w.Check(w.Redis.Client.Eval(w.T.Context(), script, []string{"tiergate:due"}, time.Now().Add(wait).UnixMilli()).Err())
}

// park skips the minute in which a failing job uses up its attempts.
func park(w *scenario.World) {
	w.T.Helper()
	w.Eventually("the job is parked", func() bool {
		retryIn(w, -time.Second)
		depth := w.Depth()
		return depth.Parked > 0 && depth.Active+depth.Delayed == 0
	})
}

func TestRecoverySpendsNoAttemptsOnABurstOfEvents(t *testing.T) {
	w := start(t)
	cure := breakGit(w)
	pull := w.Repo(nil).Propose(files{"a.py": "fine()\n"})
	w.Eventually("the job waits", func() bool { retryIn(w, time.Hour); return w.Depth() == queue.Depth{Delayed: 1} })
	failures := func() int { return strings.Count(w.Server.Log(), "the job failed") }
	for edit := range 10 {
		before := failures()
		pull.Did(pull.EditBody("agent", fmt.Sprint("Edit ", edit)))
		equal(t, "an event still runs the job at once", failures() > before, true)
		equal(t, "jobs", w.Depth(), queue.Depth{Delayed: 1})
	}
	cure()
	retryIn(w, 0)
	await(w, pull, green)
}

func TestRecoveryParksAPoisonJobAndSaysSo(t *testing.T) {
	w := start(t)
	cure := breakGit(w)
	pull := w.Repo(nil).Propose(files{"a.py": "fine()\n"})
	park(w)
	pull.Expect(stopped, "could not finish this review (the repository or the queue could not be read, run `")
	run := regexp.MustCompile("run `(\\w+)`").FindStringSubmatch(pull.Check().Summary)[1]
	if !regexp.MustCompile(`the job failed.* run=` + run + `.*git fetch`).MatchString(w.Server.Log()) {
		t.Errorf("the log has no cause for the run %s", run)
	}
	lacks(t, pull.Check().Summary+pull.Body(), "git fetch", "fatal")
	cure()
	pull.Did(pull.Repo.Rerun("agent", pull.Check().ID))
	pull.Expect(green)
}

func TestRecoveryFromAnExpiredTokenInGit(t *testing.T) {
	w := start(t)
	w.GitHub.Inject(standin.Fault{Match: func(r standin.Request) bool { return r.Git }, Do: w.GitHub.ExpireTokens})
	await(w, w.Repo(nil).Propose(files{"a.py": "fine()\n"}), green)
	equal(t, "git's first answer", w.GitHub.GitRequests()[0].Status, http.StatusUnauthorized)
	equal(t, "failed runs", strings.Count(w.Server.Log(), "the job failed"), 1)
}

func TestRecoveryHonoursRateLimitsForTheWholeInstallation(t *testing.T) {
	w := start(t)
	for _, path := range []string{"/graphql", "/compare/"} {
		for _, limit := range []standin.RateLimit{standin.PrimaryLimit, standin.SecondaryLimit} {
			repo := w.RepoFrom(standin.RepoSpec{Owner: fmt.Sprintf("org%d-%d", len(path), limit)})
			pull := repo.Propose(files{"README.md": "Text.\n"})
			delayed := w.Depth().Delayed
			w.GitHub.Inject(standin.Fault{Match: standin.Matching("", path), Limit: limit, RetryAfter: time.Hour})
			pull.Say("agent", "/tiergate help")
			w.GitHub.ResetRequests()
			pull.Change(files{"README.md": "More.\n"})
			repo.Propose(files{"b.py": "fine()\n"})
			equal(t, "requests during the limit", len(w.GitHub.Requests()), 0)
			equal(t, "jobs that wait", w.Depth().Delayed, delayed+2)
		}
	}
	lacks(t, w.Server.Log(), "the job failed")
}

func TestRecoveryOnSIGTERM(t *testing.T) {
	for name, drain := range map[string]string{"drains": "1h", "hands back": "0s"} {
		t.Run(name, func(t *testing.T) {
			scratch := t.TempDir()
			w := start(t, "TIERGATE_DRAIN="+drain, "TIERGATE_LEASE=1h", "TIERGATE_CACHE_DIR="+scratch)
			release := make(chan struct{})
			w.Model.Script(func(call modeltest.Call) modeltest.Reply {
				select {
				case <-release:
				case <-call.Done:
				}
				return modeltest.Reviewer(call)
			})
			pull := propose(w, w.Repo(nil), "slow", files{"a.py": "fine()\n"})
			w.Eventually("the model is asked", func() bool { return len(w.Model.Calls()) == 1 })
			w.Check(w.Server.Process.Signal(syscall.SIGTERM))
			if name == "drains" {
				w.Eventually("the listener closes", func() bool {
					resp, err := http.Get(w.Server.URL + "/readyz")
					return err != nil || resp.Body.Close() != nil
				})
				close(release)
			}
			w.Check(w.Server.Wait())
			left, err := os.ReadDir(scratch)
			w.Check(err)
			equal(t, "scratch folders", len(left), 0)
			if name == "hands back" {
				equal(t, "jobs", w.Depth(), queue.Depth{Active: 1})
				close(release)
				w.Serve()
				w.Settle()
			}
			pull.Expect(green)
		})
	}
}
