package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

var rewriteStories = flag.Bool("rewrite-stories", false, "write what the binary printed into the stories' golden files")

// TestStories runs testdata/stories. In each, main/ is committed and is the
// current folder, and the model is modeltest.Reviewer. The commands are:
//
//	tiergate CODE ARGS...   run the binary, and want that exit code
//	overlay DIR             copy a folder of the story over the work tree
//	calls                   print the calls since the last time: a count of each kind, then the prompts
//	write FILE TEXT...      write a file, with Go's escapes
//	steady                  print the last output again, without commit ids and token counts
//	sarif                   validate the last output against the SARIF schema
func TestStories(t *testing.T) {
	t.Parallel()
	binary := scenario.Command(t, nil).Path
	changing := regexp.MustCompile(`\b[0-9a-f]{32,40}\b|\b[0-9a-f]{7}\b|[\d,.]+k? tokens|_tokens": \d+`)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/stories", UpdateScripts: *rewriteStories,
		Setup: func(env *testscript.Env) error {
			server := modeltest.Start(t, modeltest.Reviewer)
			env.Values[storyModel{}] = server
			env.Vars = append(env.Vars, "TIERGATE_MODEL=scripted", "OPENAI_BASE_URL="+server.URL, "TIERGATE_CACHE_DIR="+env.WorkDir+"/cache",
				"GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+env.WorkDir+"/gitconfig", "EMAIL=agent@example.com", "GIT_AUTHOR_NAME=agent", "GIT_COMMITTER_NAME=agent",
				// Assembled here, so that no file of this repository holds a secret.
				"TOKEN=ghp_"+"k3Jx9QpL2mZt7VbN4sYc"+"8HdR1wFg6TuE5aOi")
			env.Cd += "/main"
			for _, args := range []string{"init -q --template= -b main", "add -A", "commit -q -m start"} {
				git := exec.Command("git", strings.Fields(args)...)
				git.Dir, git.Env = env.Cd, env.Vars
				if out, err := git.CombinedOutput(); err != nil {
					return fmt.Errorf("git %s: %w: %s", args, err, out)
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"tiergate": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				err := ts.Exec(binary, args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					code, err = exit.ExitCode(), nil
				}
				if ts.Check(err); strconv.Itoa(code) != args[0] || strings.Contains(ts.ReadFile("stderr"), "DATA RACE") {
					ts.Fatalf("exit %d, want %s and no race", code, args[0])
				}
			},
			"overlay": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec("cp", "-R", ts.Getenv("WORK")+"/"+args[0]+"/.", "."))
			},
			"write": func(ts *testscript.TestScript, _ bool, args []string) {
				text, err := strconv.Unquote(`"` + strings.Join(args[1:], " ") + `"`)
				ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600)))
			},
			"calls": func(ts *testscript.TestScript, _ bool, _ []string) {
				server := ts.Value(storyModel{}).(*modeltest.Server)
				counts, prompts := map[string]int{}, ""
				for _, call := range server.Calls() {
					counts[call.Name]++
					prompts += call.System + "\n" + call.User + "\n"
				}
				server.Reset()
				fmt.Fprintf(ts.Stdout(), "findings=%d challenge=%d recheck=%d\n%s", counts["findings"], counts["challenge"], counts["recheck"], prompts)
			},
			"steady": func(ts *testscript.TestScript, _ bool, _ []string) {
				text := changing.ReplaceAllStringFunc(ts.ReadFile("stdout"), func(s string) string {
					if strings.Contains(s, "tokens") {
						return regexp.MustCompile(`[\d,.]+k?`).ReplaceAllString(s, "N")
					}
					return "SHA"
				})
				fmt.Fprint(ts.Stdout(), text)
			},
			"sarif": func(ts *testscript.TestScript, _ bool, _ []string) {
				var report sarif.Report
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
				ts.Check(report.Validate())
			},
		},
	})
}

type storyModel struct{}
