package main

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

// copies commits one content under many names, at the cost of one blob.
func copies(repo *gittest.Repo, content string, n int) {
	repo.Write(gittest.Files{".git/content": content})
	blob := repo.Git("hash-object", "-w", ".git/content")
	const perCall = 2000
	for from := 0; from < n; from += perCall {
		args := []string{"update-index", "--add"}
		for i := from; i < min(from+perCall, n); i++ {
			args = append(args, "--cacheinfo", fmt.Sprintf("100644,%s,f%05d.txt", blob, i))
		}
		repo.Git(args...)
	}
	repo.Git("commit", "--quiet", "--message=copies")
}

func TestPastALimitIsAClearRefusalInBoundedMemory(t *testing.T) {
	t.Parallel()
	const mostKiB = 1 << 20
	bomb := "exclude: &a0 [a, b, c, d, e, f, g, h]\nrules: ["
	for i := range 20 {
		bomb += fmt.Sprintf("&a%d [%s], ", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	policy := func(text string) func(*gittest.Repo) {
		return func(repo *gittest.Repo) {
			repo.Commit(gittest.Files{scenario.Policy: text})
			repo.Commit(gittest.Files{"pay.py": "charge()\n"})
		}
	}
	files := func(content string, n int) func(*gittest.Repo) {
		return func(repo *gittest.Repo) { repo.Commit(nil); copies(repo, content, n) }
	}
	server := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Body: strings.Repeat(" ", 5<<20)} })
	for name, test := range map[string]struct {
		commit func(*gittest.Repo)
		code   int
		text   string
	}{
		"policy size":    {policy(strings.Repeat("# words\n", 40_000)), 2, "larger than 256 KiB"},
		"policy nesting": {policy("rules: " + strings.Repeat("[", 20_000)), 2, "nested more deeply"},
		"alias bomb":     {policy(bomb + "]\n"), 2, "tiergate.yml:2"},
		"files":          {files("x\n", git.MaxFiles+1), 3, "the limit is 20000"},
		"bytes in file":  {files(strings.Repeat("x", git.MaxFileBytes+1), 1), 3, "larger than 16 MiB"},
		"lines":          {files(strings.Repeat("\n", 1<<20), 500), 3, "more than 10 million lines"},
		"model's reply":  {files("x\n", 1), 3, "longer than 4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			test.commit(repo)
			cmd := scenario.Command(t, []string{"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + server.URL}, "review", "--repo", repo.Dir, "--base", "HEAD~", "--head", "HEAD")
			// The race detector maps far more than it uses, so under it only the peak is checked.
			if prlimit, err := exec.LookPath("prlimit"); err == nil && !scenario.Raced() {
				cmd.Path, cmd.Args = prlimit, append([]string{prlimit, fmt.Sprint("--data=", mostKiB<<10)}, cmd.Args...)
			}
			out, _ := cmd.CombinedOutput() // the exit code is checked next
			expect(t, scenario.Result{Code: cmd.ProcessState.ExitCode(), Stdout: string(out)}, test.code, test.text)
			if peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; peak > mostKiB {
				t.Errorf("it took %d MiB", peak>>10)
			}
		})
	}
}
