package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

const noEvalPolicy = "checks: [{id: no-eval, forbid: 'eval\\('}]\n"

// withBinary runs another program that finds tiergate on its PATH.
func withBinary(t *testing.T, dir, stdin string, args ...string) scenario.Result {
	t.Helper()
	binary := scenario.Command(t, nil)
	var stdout, stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(binary.Environ(), "PATH="+filepath.Dir(binary.Path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return scenario.Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func TestInitWritesWhatPassesAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"apps/admin/go.mod": "module admin\n", "init.sh": "ours\n", ".claude/settings.json": "{}\n"})
	all := []string{"init", "--observe", "--stop-hook", "--contract", "--action"}
	expect(t, scenario.Run(t, repo.Dir, nil, append(all, "--dry-run")...), 0, "mode: observe")
	if status := repo.Git("status", "--short"); status != "" {
		t.Fatalf("a dry run wrote %s", status)
	}
	expect(t, scenario.Run(t, filepath.Join(repo.Dir, "apps"), nil, all...), 0,
		"T2  apps/admin/**", "wrote .github/tiergate.yml", "wrote .github/workflows/tiergate.yml", "kept  init.sh", "merge this into it")
	if changed := repo.Git("diff", "--name-only"); changed != "" {
		t.Fatalf("overwrote %s", changed)
	}
	expect(t, scenario.Run(t, repo.Dir, nil, "review", "--checks-only"), 4, "changes the gate itself")

	repo.Commit(gittest.Files{".github/tiergate.yml": gittest.Gone, ".github/tiergate.yaml": "solo: true\n"})
	expect(t, scenario.Run(t, repo.Dir, nil, all...), 0, "kept  .github/tiergate.yaml")
	if status := repo.Git("status", "--short"); status != "" {
		t.Fatalf("a second run wrote %s", status)
	}
}

func TestInitWritesNothingOutsideTheRepository(t *testing.T) {
	t.Parallel()
	repo, outside := gittest.New(t), t.TempDir()
	repo.Write(gittest.Files{".github": gittest.LinkTo + outside})
	repo.Git("config", "core.hooksPath", outside)
	expect(t, scenario.Run(t, repo.Dir, nil, "init", "--pre-push"), 2, "write .github/tiergate.yml", "hooks are outside this repository")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Fatalf("wrote %v", entries)
	}
}

func TestHooksStopOnlyWhatTheAuthorCanFix(t *testing.T) {
	t.Parallel()
	repo, remote := gittest.New(t), gittest.New(t)
	repo.Write(gittest.Files{".github/tiergate.yml": noEvalPolicy})
	expect(t, scenario.Run(t, repo.Dir, nil, "init", "--pre-push", "--stop-hook"), 0, "wrote .git/hooks/pre-push")
	repo.Commit(nil)
	repo.Git("switch", "--create", "work")
	push := func(spec string) scenario.Result { return withBinary(t, repo.Dir, "", "git", "push", remote.Dir, spec) }
	stop := func(again string) scenario.Result {
		return withBinary(t, repo.Dir, `{"hook_event_name":"Stop","stop_hook_active":`+again+`}`, "sh", ".claude/hooks/tiergate-stop.sh")
	}

	repo.Commit(gittest.Files{"CODEOWNERS": "* @owner\n"})
	expect(t, push("work"), 0, "changes the gate itself")
	expect(t, stop("false"), 0)

	repo.Commit(gittest.Files{"a.py": "eval(text)\n"})
	expect(t, push("work"), 1, "a.py:1", "--no-verify")
	expect(t, push(":work"), 0)
	if r := stop("false"); r.Code != 2 || !strings.Contains(r.Stderr, "a.py:1") {
		t.Fatalf("the agent was not sent back: %+v", r)
	}
	expect(t, stop("true"), 1, "still blocks")

	// Tiergate's own 2 is a fault of the set-up, and must not read as "go back to work".
	repo.Git("branch", "--delete", "main")
	expect(t, stop("false"), 1, "could not finish")
}
