package standin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// store is a bare repository, shared with its forks as on GitHub. What needs no git process, such as
// creating it and writing refs, is done on its files. Its methods never need the server's lock.
type store struct {
	git, dir string

	mu         sync.Mutex
	commits    map[string]*commit
	mergeBases map[[2]string]string
}

// Refs must stay loose, since they are written as files, so git never collects garbage here.
const storeConfig = `[core]
	bare = true
	fsync = none
[gc]
	auto = 0
[fastimport]
	unpackLimit = 0
[uploadpack]
	allowFilter = true
	allowAnySHA1InWant = true
[http]
	receivePack = true
[receive]
	autoGC = false
	hideRefs = refs/pull
`

func makeStateDir() (string, error) {
	dir, err := os.MkdirTemp("", "standin-")
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func newStore(git, parent, defaultBranch string) (*store, error) {
	dir, err := os.MkdirTemp(parent, "repo-")
	if err != nil {
		return nil, err
	}
	st := &store{git: git, dir: dir, commits: map[string]*commit{}, mergeBases: map[[2]string]string{}}
	return st, errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700),
		os.MkdirAll(filepath.Join(dir, "refs", "heads"), 0o700),
		st.write("config", storeConfig),
		st.write("HEAD", "ref: refs/heads/"+defaultBranch+"\n"),
	)
}

// borrow makes the objects of another repository readable here, and resolves a revision there.
func (st *store) borrow(source, revision string) (string, error) {
	cmd := exec.Command(st.git, "-C", source, "rev-parse", "--path-format=absolute",
		"--git-path", "objects", "--git-path", "shallow", "--verify", "--end-of-options", revision+"^{commit}")
	cmd.Env = gitEnvironment()
	out, err := output(cmd)
	if err != nil {
		return "", err
	}
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if len(lines) != 3 {
		return "", fmt.Errorf("git rev-parse printed %q", out)
	}
	if shallow, err := os.ReadFile(lines[1]); err == nil {
		if err := st.write("shallow", string(shallow)); err != nil {
			return "", err
		}
	}
	return lines[2], st.write("objects/info/alternates", lines[0]+"\n")
}

// write replaces a file in one step, since git may be reading it.
func (st *store) write(name, content string) error {
	path := filepath.Join(st.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(st.dir, "incoming-")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// setRef deletes the ref if sha is empty.
func (st *store) setRef(ref, sha string) error {
	if sha != "" {
		return st.write(ref, sha+"\n")
	}
	path := filepath.Join(st.dir, filepath.FromSlash(ref))
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	// An empty folder would stand in the way of a branch of its name.
	for dir := filepath.Dir(path); dir != filepath.Join(st.dir, "refs", "heads"); dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break
		}
	}
	return nil
}

func (st *store) branches() (map[string]string, error) {
	out, err := st.run(nil, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		name, sha, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[name] = sha
	}
	return tips, err
}

// gitEnvironment keeps the user's configuration, hooks and attributes out.
func gitEnvironment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
	}
}

func (st *store) run(input []byte, args ...string) (string, error) {
	cmd := exec.Command(st.git, args...)
	cmd.Dir, cmd.Env = st.dir, append(gitEnvironment(), "GIT_DIR="+st.dir)
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %w: %s", strings.Join(cmd.Args[1:], " "), err, bytes.TrimSpace(exit.Stderr))
	}
	return string(out), err
}

// saidNo reports whether git ran well and answered in the negative, as merge-base and merge-tree do.
func saidNo(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 1
}
