// Package tooltest says what becomes of a test whose tool is not installed. It is
// skipped, so that Go and git are enough, but with TIERGATE_TEST_TOOLS=required,
// as in CI, it fails.
package tooltest

import (
	"os"
	"os/exec"
	"testing"
)

// Required reports whether no test may be skipped, or make do with a substitute.
func Required() bool { return os.Getenv("TIERGATE_TEST_TOOLS") == "required" }

// Need ends the test if looking for a tool gave an error.
func Need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case Required():
		t.Fatal(err)
	default:
		t.Skipf("%v; `source .ci/tools` installs it", err)
	}
}

// Program returns the path of a program, or ends the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, err)
	return path
}
