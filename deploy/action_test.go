package deploy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/tiergate/tiergate/reviewer/tooltest"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

func TestTheWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	// As a local action in a repository, its inputs and outputs are checked too.
	dir := t.TempDir()
	write(t, dir, ".git/HEAD", "")
	write(t, dir, "action/action.yml", read(t, "action/action.yml"))
	write(t, dir, ".github/workflows/tiergate.yml", strings.ReplaceAll(templates.ActionWorkflow(), "tiergate/tiergate/deploy/action@main", "./action"))
	write(t, dir, ".github/workflows/relay.yml", templates.ActionRelay())
	cmd := tool(t, "actionlint")
	cmd.Dir = dir
	succeeds(t, cmd)
}

func TestNoJobHasBothAChangesCodeAndPrivileges(t *testing.T) {
	t.Parallel()
	for _, text := range []string{templates.ActionWorkflow(), templates.ActionRelay()} {
		contains(t, text, "\npermissions: {}\n")
		var workflow struct{ Jobs map[string]yaml.MapSlice }
		check(t, yaml.Unmarshal([]byte(text), &workflow))
		for id, job := range workflow.Jobs {
			whole, err := yaml.Marshal(job)
			check(t, err)
			has := func(part string) bool { return strings.Contains(string(whole), part) }
			if (has(": write") || has("secrets.")) && (has("checkout") || has(" run:") || has("'pull_request'") || has("pull_request_review")) {
				t.Errorf("the job %s could run a pull request's code with privileges", id)
			}
			name := fmt.Sprint(job.ToMap()["name"])
			if id != "verify" && (name == "tiergate" || (tiers.Evidence{Check: "*", App: "*"}).Covers(tiers.CIRun{Name: name})) {
				t.Errorf("the job %q could pass for the gate or for evidence", name)
			}
		}
	}
}

// The archive holds a program that prints how it was called.
func TestTheActionsScripts(t *testing.T) {
	t.Parallel()
	site, temp := t.TempDir(), t.TempDir()
	write(t, site, "release/tiergate", "#!/bin/sh\necho \"$* model=$TIERGATE_MODEL\"\n")
	succeeds(t, tool(t, "tar", "-C", site, "-czf", filepath.Join(site, "a.tar.gz"), "release"))
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()
	tooltest.Program(t, "curl")
	tooltest.Program(t, "sha256sum")
	script := func(name string, env ...string) *exec.Cmd {
		cmd := tool(t, "bash", "action/"+name)
		cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + temp, "AST_GREP=none", "ARCHIVE=" + server.URL + "/a.tar.gz"}, env...)
		return cmd
	}

	fails(t, script("install.sh", "ARCHIVE_SHA256="), "needs archive-sha256")
	fails(t, script("install.sh", "ARCHIVE_SHA256="+strings.Repeat("0", 64)), "does not match")
	succeeds(t, script("install.sh", fmt.Sprintf("ARCHIVE_SHA256=%X", sha256.Sum256([]byte(read(t, filepath.Join(site, "a.tar.gz")))))))

	contains(t, succeeds(t, script("run.sh", "COMMAND=gate", "TIERGATE_MODEL=m")), "::stop-commands::", "\naction model=m")
	output := filepath.Join(temp, "output")
	succeeds(t, script("run.sh", "COMMAND=route", "GITHUB_OUTPUT="+output))
	contains(t, read(t, output), "action --route")
	contains(t, succeeds(t, script("run.sh", "COMMAND=verify", "GITHUB_EVENT_NAME=pull_request", "GITHUB_BASE_REF=main")), "verify --base=refs/remotes/origin/main")
	fails(t, script("run.sh", "COMMAND=verify", "GITHUB_EVENT_NAME=pull_request_target"), "Use pull_request")
	fails(t, script("run.sh", "COMMAND=review"), "must be gate, route or verify")
}
