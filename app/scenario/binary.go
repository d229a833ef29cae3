// Package scenario runs the built binary as its users do: against the stand-in
// GitHub, a Redis and a scripted model, or on a local repository.
package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

var binaryDir string

// Main runs a package's tests, and then deletes the binary if one was built.
func Main(m *testing.M) {
	code := m.Run()
	if binaryDir != "" {
		_ = os.RemoveAll(binaryDir)
	}
	os.Exit(code)
}

// Raced reports whether the test, and so the binary, has the race detector.
func Raced() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// build makes the binary once. CI makes it beforehand, once for all packages.
var build = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("TIERGATE_TEST_BINARY"); path != "" {
		return path, nil
	}
	if binaryDir, err = os.MkdirTemp("", "tiergate-test-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "tiergate")
	args := []string{"build", "-ldflags=-s -w", "-o", path}
	if Raced() {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "github.com/tiergate/tiergate/cmd/tiergate")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the binary: %w\n%s", err, out)
	}
	return path, nil
})

// Command is the binary with none of the developer's own settings.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc([]string{"TIERGATE_", "OPENAI_", "GITHUB_", "REDIS_", "CI="}, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
	// The race detector otherwise sleeps for a second at every exit.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_GLOBAL="+os.DevNull, "TIERGATE_CACHE_DIR="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir())
	cmd.Env = append(append(cmd.Env, "TIERGATE_ADMIN_LISTEN=127.0.0.1:0"), env...)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the binary in dir to its end.
func Run(t testing.TB, dir string, env []string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := Command(t, env, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	checkLog(t, stderr.String())
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func checkLog(t testing.TB, log string) {
	t.Helper()
	if strings.Contains(log, "DATA RACE") || strings.Contains(log, "goroutine ") {
		t.Errorf("the binary raced or crashed:\n%s", log)
	}
}
