package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Local is a repository on this machine. Nothing here writes to it.
type Local struct {
	*Repo
	// Root is the top of the work tree, or empty for a bare repository.
	Root string
	// GitDir is the folder that all its work trees share.
	GitDir string

	from, within, index string
}

// Open borrows the objects of the repository that holds dir.
func Open(ctx context.Context, dir string) (*Local, error) {
	l := &Local{from: dir}
	out, err := l.user("rev-parse", "--path-format=absolute", "--show-object-format", "--git-common-dir",
		"--git-path", "objects", "--git-path", "index", "--is-inside-work-tree", "--show-cdup").output(ctx)
	if err != nil {
		return nil, fmt.Errorf("open the repository at %s: %w", dir, err)
	}
	facts := append(strings.Split(out, "\n"), "")
	objects := facts[2]
	l.GitDir, l.index = facts[1], facts[3]
	if facts[4] == "true" {
		// The way up is from the real folder, not from a link to it.
		if dir, err = filepath.Abs(dir); err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return nil, err
		}
		l.Root = filepath.Join(dir, facts[5])
		l.within, _ = filepath.Rel(l.Root, dir) // dir is under Root
	}
	if l.Repo, err = scratch("", facts[0]); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(l.dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		l.Close()
		return nil, err
	}
	if partial, _ := fs.Glob(os.DirFS(objects), "pack/*.promisor"); len(partial) > 0 {
		// Asking a partial clone about a blob makes it fetch the blob.
		l.fetch = func(ctx context.Context, blobs []string) error {
			_, err := l.user("cat-file", "--batch-check").reading(blobs).output(ctx)
			return err
		}
	}
	return l, nil
}

// user runs git as the user would, with their settings.
func (l *Local) user(args ...string) command {
	return command{dir: l.from, env: os.Environ(), args: args}
}

// Commit resolves a revision.
func (l *Local) Commit(ctx context.Context, rev string) (string, error) {
	commit, err := l.user("rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}").output(ctx)
	if err != nil {
		return "", fmt.Errorf("%q is not a commit in this repository", rev)
	}
	return commit, nil
}

// Branch is the name of the branch that is checked out, or empty.
func (l *Local) Branch(ctx context.Context) string {
	name, _ := l.user("symbolic-ref", "--quiet", "--short", "HEAD").output(ctx)
	return name
}

// HooksDir is where git looks for this repository's hooks. It may not exist yet,
// and core.hooksPath may put it anywhere.
func (l *Local) HooksDir(ctx context.Context) (string, error) {
	return l.user("rev-parse", "--path-format=absolute", "--git-path", "hooks").output(ctx)
}

// DefaultBranch returns the tip of the branch that changes are merged into.
func (l *Local) DefaultBranch(ctx context.Context) (string, error) {
	likely := []string{"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master", "refs/heads/trunk"}
	out, err := l.user(append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, likely...)...).output(ctx)
	if err != nil {
		return "", err
	}
	for _, ref := range likely {
		for line := range strings.SplitSeq(out, "\n") {
			if commit, ok := strings.CutPrefix(line, ref+" "); ok {
				return commit, nil
			}
		}
	}
	return "", errors.New("found no default branch (origin/HEAD, main, master or trunk) with a commit; name one with --base")
}

// MergeBase returns the commit from which head's change against base runs.
func (l *Local) MergeBase(ctx context.Context, base, head string) (string, error) {
	if base == head {
		return base, nil
	}
	commit, err := l.user("merge-base", base, head).output(ctx)
	if err != nil {
		return "", fmt.Errorf("%.10s and %.10s have no common ancestor; in a shallow clone, run `git fetch --unshallow`", base, head)
	}
	return commit, nil
}

// WorkTree returns the tree that committing everything, new files too, would give.
func (l *Local) WorkTree(ctx context.Context) (string, error) {
	if l.Root == "" {
		return "", errors.New("this repository has no work tree; name a commit with --head")
	}
	index := filepath.Join(l.dir, "work-index")
	if err := copyIndex(l.index, index); err != nil {
		return "", fmt.Errorf("copy the index: %w", err)
	}
	// Staging uses the user's line-end and ignore settings, as their commit would,
	// but writes to the scratch index and objects.
	var tree string
	for _, args := range [][]string{{"add", "--all"}, {"write-tree"}} {
		c := l.user(args...)
		c.dir, c.env = l.Root, append(c.env, "GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+filepath.Join(l.dir, "objects"))
		var err error
		if tree, err = c.output(ctx); err != nil {
			return "", err
		}
	}
	return tree, nil
}

// copyIndex keeps the time, by which git tells whether it may trust an entry.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Relative turns a path as the user typed it into one from the repository's top.
func (l *Local) Relative(typed string) (string, error) {
	path := filepath.Join(l.within, typed)
	if filepath.IsAbs(typed) {
		path, _ = filepath.Rel(l.Root, typed) // empty if it cannot be, which is not local
	}
	if !filepath.IsLocal(path) {
		return "", fmt.Errorf("%s is outside the repository", typed)
	}
	return filepath.ToSlash(path), nil
}
