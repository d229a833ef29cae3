//go:build unix

package verify_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tiergate/tiergate/reviewer/contract/verify"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

type files = gittest.Files

const todoPath = "docs/todo/active/a.md"

func todo(mark, title, command, expect string) string {
	return fmt.Sprintf("- [%s] %s\n  Verify: %s\n  Expect: %s\n", mark, title, command, expect)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prepare(t *testing.T, repo *gittest.Repo, policy string, r verify.Request) *verify.Plan {
	t.Helper()
	var err error
	r.Repo = repo.Open()
	r.Policy, err = tiers.ParsePolicy("tiergate.yml", strings.Split(policy, "\n"))
	must(t, err)
	plan, err := verify.Prepare(t.Context(), r)
	must(t, err)
	return plan
}

func runs(t *testing.T, plan *verify.Plan, want string) verify.Outcome {
	t.Helper()
	var got []string
	outcome := plan.Run(t.Context(), 0, func(r verify.Result) { got = append(got, r.Title+":"+string(r.Status)) })
	if all := strings.Join(got, " "); all != want || outcome.OK == strings.Contains(want, ":fail") {
		t.Errorf("got %s (ok: %t), want %s\n%+v", all, outcome.OK, want, outcome)
	}
	return outcome
}

func TestAChangeRunsItsOwnClaims(t *testing.T) {
	const list = `[{"id": "F1", "description": "mail", "status": "failing", "verification_steps": ["test -f sent", "Read the mail"]}]`
	repo := gittest.New(t)
	old := todo("x", "old", "false", "a")
	repo.Commit(files{"features.json": list, todoPath: old})
	repo.Write(files{
		"features.json": strings.Replace(list, "failing", "passing", 1),
		todoPath:        old + todo("x", "good", "echo ok >&2", "ok") + todo("x", "silent", "echo no", "ok") + todo("x", "exits", "echo ok; exit 3", "ok") + todo(" ", "open", "false", "a"),
	})
	r := runs(t, prepare(t, repo, "", verify.Request{}), "mail:fail mail:needs_person good:pass silent:fail exits:fail").Results
	if r[1].Claim != "F1" || r[2].Output != "" || r[3].Output != "no" || r[4].Reason != "exit status 3" {
		t.Errorf("%+v", r)
	}
	repo.Write(files{"sent": "", todoPath: old})
	runs(t, prepare(t, repo, "", verify.Request{}), "mail:pass mail:needs_person")
	runs(t, prepare(t, repo, "", verify.Request{All: true}), "mail:pass mail:needs_person old:fail")
	repo.Write(files{"features.json": list[:len(list)-1]})
	runs(t, prepare(t, repo, "", verify.Request{}), "Read the feature list:fail")
}

func TestTheEnvironmentComesFirstAndStopsAtAFailure(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"init.sh": "echo up > state; : > " + todoPath, "CLAUDE.md": "gstack:verify: mkdir once"})
	repo.Write(files{todoPath: todo("x", "a", "cat state", "up"), "TODOS.md": "- [x] b\n- [x] c"})
	runs(t, prepare(t, repo, "contract: {environment: ['true', 'false', 'echo']}", verify.Request{}), "true:pass false:fail echo:not_run a:not_run")
	plan := prepare(t, repo, "contract: {adapter: gstack}", verify.Request{})
	runs(t, plan, plan.Steps[0].Title+":pass mkdir once:pass b:pass c:pass a:pass")
}

func TestCIRunsEveryClaimThatTheServerCouldCount(t *testing.T) {
	open, done := todo(" ", "a", "false", "a"), todo("x", "a", "false", "a")
	branch := func(t *testing.T, change files) *gittest.Repo {
		repo := gittest.New(t)
		repo.Commit(files{todoPath: open})
		repo.Git("checkout", "--quiet", "-b", "work")
		repo.Commit(change)
		repo.Commit(files{"later.go": ""})
		return repo
	}
	t.Run("a base that is too recent", func(t *testing.T) {
		runs(t, prepare(t, branch(t, files{todoPath: done}), "", verify.Request{CI: true, Base: "HEAD~1"}), "a:fail")
	})
	t.Run("no default branch in the clone", func(t *testing.T) {
		repo := branch(t, files{todoPath: gittest.Gone, "docs/todo/completed/a.md": done})
		repo.Git("branch", "--delete", "main")
		if outcome := runs(t, prepare(t, repo, "", verify.Request{CI: true}), "a:fail"); len(outcome.Notes) != 1 {
			t.Errorf("notes = %v", outcome.Notes)
		}
	})
	t.Run("an earlier step unticks it", func(t *testing.T) {
		repo := branch(t, files{todoPath: done})
		repo.Write(files{todoPath: open})
		runs(t, prepare(t, repo, "", verify.Request{CI: true}), "a:fail")
	})
	t.Run("against another gated branch", func(t *testing.T) {
		repo := branch(t, files{todoPath: done})
		repo.Git("branch", "release", "main")
		repo.Git("branch", "--force", "main", "HEAD~1")
		runs(t, prepare(t, repo, "gated_branches: [main, release]", verify.Request{CI: true}), "a:fail")
		runs(t, prepare(t, repo, "gated_branches: ['rel*']", verify.Request{CI: true}), "a:fail")
	})
	t.Run("a trial merge hides it", func(t *testing.T) {
		repo := branch(t, files{todoPath: done})
		repo.Git("checkout", "--quiet", "main")
		repo.Commit(files{todoPath: done, "other.go": "a"})
		repo.Git("checkout", "--quiet", "--detach")
		repo.Git("merge", "--quiet", "--no-edit", "work")
		runs(t, prepare(t, repo, "", verify.Request{CI: true}), "a:fail")
	})
}

func TestOutputIsSearchedWholeButShownShortAndMasked(t *testing.T) {
	token := "ghp_" + "x7Kq2Lm9Zt4Rv8Bn1Wc5Yd3Hf6Js0Pa2Ue7G"
	repo := gittest.New(t)
	repo.Commit(files{todoPath: todo("x", "early", "echo first; seq 200000", "first") + todo("x", "loud", "seq 200000; echo "+token, "never")})
	r := runs(t, prepare(t, repo, "", verify.Request{}), "early:pass loud:fail").Results[1]
	if len(r.Output) > 9000 || !strings.HasSuffix(r.Output, "200000\n[masked]") || strings.Contains(r.Command, token) {
		t.Errorf("%d bytes from %s", len(r.Output), r.Command)
	}
}

func TestNothingOutlivesTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		timeout time.Duration
		reason  string
	}{
		"a server that a step leaves": {"exec 3> alive; sleep 600 & echo up", 0, ""},
		"a step that is interrupted":  {"exec 3> alive; sleep 600 & echo stop >&3; wait", 0, "interrupted"},
		"a step that times out":       {"sleep 600 & wait", 50 * time.Millisecond, "timed out after 50ms"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Commit(files{todoPath: todo("x", "a", c.command, "up")})
			plan := prepare(t, repo, "", verify.Request{})
			// The pipe ends only when every process that holds it is gone.
			alive, gone := filepath.Join(repo.Dir, "alive"), make(chan struct{})
			must(t, syscall.Mkfifo(alive, 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				defer close(gone)
				if c.timeout != 0 {
					return
				}
				if pipe, err := os.Open(alive); err == nil {
					defer pipe.Close()
					if _, err := pipe.Read(make([]byte, 1)); err == nil {
						cancel()
					}
					_, _ = io.Copy(io.Discard, pipe)
				}
			}()
			if r := plan.Run(ctx, c.timeout, nil).Results[0]; r.Reason != c.reason {
				t.Errorf("%+v", r)
			}
			<-gone
		})
	}
}

func TestAHandOver(t *testing.T) {
	tree := gittest.New(t).Tree(files{
		"features.json":         `[{"id": "F1", "description": "Mail", "passes": false}, {"description": "Login", "passes": true}]`,
		todoPath:                "- [x] Queue\n- [ ] Send",
		"docs/plan/active/a.md": "- [ ] Not a todo",
		"claude-progress.txt":   "Monday\nKnown issues:\n- Old\nNext step: Queue\n\n## Tuesday\n**Known issues**\n- Retry: loops forever\n\nNext steps:\n1. Fix retry\n2. Rest",
	})
	h, err := verify.HandOver(t.Context(), tiers.DefaultPolicy(), tree)
	must(t, err)
	got := fmt.Sprintln(h.Plans, h.Done[0].Text, len(h.InProgress), h.KnownIssues, h.PassingFeatures, h.FailingFeatures[0].ID, h.NextStep)
	if got != "[docs/plan/active/a.md] Queue 1 [Retry: loops forever] 1 F1 Fix retry\n" {
		t.Error(got)
	}
}
