// Package git is the only source of changes and trees, for the server and the
// command line alike.
//
// Every read runs in a throwaway bare repository with a scrubbed environment,
// so no attribute, hook or setting, the author's or the operator's, can alter a
// diff, and nothing is ever checked out. A remote repository's objects are
// fetched into it; a local one's are borrowed.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// scratchPrefix starts the name of every throwaway repository.
const scratchPrefix = "tiergate-git-"

// Repo is a throwaway repository. It is safe for concurrent use.
type Repo struct {
	dir string
	env []string

	// fetch brings blobs in. It is nil where all are at hand.
	fetch   func(ctx context.Context, blobs []string) error
	mu      sync.Mutex
	wanted  []string
	fetched map[string]bool
}

// inherited are the variables that git needs to run and to reach its remote.
var inherited = []string{
	"PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "GIT_EXEC_PATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY",
	"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR",
}

// scratch lays the repository out by hand, which saves starting git for it.
func scratch(parent, objectFormat string) (*Repo, error) {
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("make a scratch repository: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	r := &Repo{dir: dir, fetched: map[string]bool{}}
	config := fmt.Sprintf("[core]\nrepositoryformatversion = 1\nbare = true\nfsync = none\nbigFileThreshold = %d\nattributesFile =\n"+
		"[extensions]\nobjectFormat = %s\n", MaxFileBytes, objectFormat)
	if err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o700),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	); err != nil {
		r.Close()
		return nil, fmt.Errorf("make a scratch repository: %w", err)
	}
	r.env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return !slices.Contains(inherited, strings.ToUpper(name))
	})
	r.env = append(r.env, "GIT_DIR="+dir, "HOME="+dir, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1")
	return r, nil
}

// Close deletes the throwaway repository.
func (r *Repo) Close() { _ = os.RemoveAll(r.dir) }

// need makes blobs readable, with any that were wanted earlier, in one fetch.
func (r *Repo) need(ctx context.Context, blobs []string) error {
	if r.fetch == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	have := func(blob string) bool { return r.fetched[blob] }
	// An empty list would make git fetch the whole history.
	if blobs = slices.DeleteFunc(slices.Clone(blobs), have); len(blobs) == 0 {
		return nil
	}
	blobs = append(blobs, slices.DeleteFunc(r.wanted, have)...)
	r.wanted = nil
	slices.Sort(blobs)
	if err := r.fetch(ctx, slices.Compact(slices.Clone(blobs))); err != nil {
		return err
	}
	for _, blob := range blobs {
		r.fetched[blob] = true
	}
	return nil
}

func (r *Repo) git(args ...string) command { return command{dir: r.dir, env: r.env, args: args} }

// command is one run of git.
type command struct {
	dir   string
	env   []string
	args  []string
	stdin io.Reader
}

func (c command) reading(lines []string) command {
	c.stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return c
}

// stream hands git's output to read while git runs.
func (c command) stream(ctx context.Context, read func(io.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(running, "git", c.args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = c.dir, c.env, c.stdin, &stderr, time.Second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("run git: %w", err)
	}
	// A helper that git started can outlive it and hold the pipe open.
	defer context.AfterFunc(running, func() { _ = out.Close() })()
	readErr := read(out)
	if readErr != nil {
		stop()
	}
	waitErr := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case waitErr != nil && stderr.Len() > 0:
		return fmt.Errorf("git %s: %.500s", c.args[0], strings.TrimSpace(stderr.String()))
	case readErr != nil:
		return readErr
	case waitErr != nil:
		return fmt.Errorf("git %s: %w", c.args[0], waitErr)
	}
	return nil
}

// output returns what git printed, less the final line end.
func (c command) output(ctx context.Context) (string, error) {
	var text strings.Builder
	err := c.stream(ctx, func(out io.Reader) error {
		_, err := io.Copy(&text, out)
		return err
	})
	return strings.TrimSuffix(text.String(), "\n"), err
}
