// Package gittest builds small real repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git"
)

// Files maps paths to their content, to Gone, or to LinkTo a target.
type Files map[string]string

// Gone deletes a file, and LinkTo followed by a path makes a symbolic link.
const (
	Gone   = "\x00gone"
	LinkTo = "\x00link:"
)

// Repo is a work tree on the branch main.
type Repo struct {
	Dir string
	t   testing.TB
}

// New makes an empty repository that goes when the test ends.
func New(t testing.TB) *Repo {
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

// Git runs git there and returns what it printed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=agent", "-c", "user.email=agent@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Write changes the work tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		r.must(os.RemoveAll(path))
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, LinkTo); ok {
			r.must(os.Symlink(target, path))
		} else if content != Gone {
			r.must(os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Commit writes files, commits everything and returns the commit.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

// Open opens the repository as the product does.
func (r *Repo) Open() *git.Local {
	r.t.Helper()
	local, err := git.Open(r.t.Context(), r.Dir)
	r.must(err)
	r.t.Cleanup(local.Close)
	return local
}

// Tree commits files and lists the result.
func (r *Repo) Tree(files Files) *git.Tree {
	r.t.Helper()
	commit := r.Commit(files)
	tree, err := r.Open().Tree(r.t.Context(), commit)
	r.must(err)
	return tree
}

// Diff reads the change between two commits.
func (r *Repo) Diff(base, head string) *git.Change {
	r.t.Helper()
	change, err := r.Open().Diff(r.t.Context(), base, head)
	r.must(err)
	return change
}
