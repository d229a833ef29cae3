package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Bytes returns a file exactly as it is stored.
func (t *Tree) Bytes(ctx context.Context, path string) (data []byte, err error) {
	blobs := t.blobs([]string{path})
	if len(blobs) == 0 {
		return nil, fmt.Errorf("%s is not a file of %.10s", path, t.Rev)
	}
	if err := t.repo.need(ctx, blobs); err != nil {
		return nil, err
	}
	err = t.repo.git("cat-file", "blob", blobs[0]).stream(ctx, func(out io.Reader) (err error) {
		data, err = io.ReadAll(out)
		return err
	})
	return data, err
}

// With returns the tree in which some of t's files have other content. It is
// made in the throwaway repository, and nothing is checked out.
func (t *Tree) With(ctx context.Context, files map[string][]byte) (*Tree, error) {
	if len(files) == 0 {
		return t, nil
	}
	r := t.repo
	dir, err := os.MkdirTemp(r.dir, "edit")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var paths, copies []string
	for path, data := range files {
		name := filepath.Join(filepath.Base(dir), fmt.Sprint(len(paths)))
		if err := os.WriteFile(filepath.Join(r.dir, name), data, 0o600); err != nil {
			return nil, err
		}
		paths, copies = append(paths, path), append(copies, name)
	}
	blobs, err := r.git("hash-object", "-w", "--no-filters", "--stdin-paths").reading(copies).output(ctx)
	if err != nil {
		return nil, err
	}
	var entries bytes.Buffer
	r.mu.Lock()
	for i, blob := range strings.Fields(blobs) {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", t.entries[paths[i]].Mode, blob, paths[i])
		r.fetched[blob] = true // no remote has it
	}
	r.mu.Unlock()

	var tree string
	for _, args := range [][]string{{"read-tree", t.Rev}, {"update-index", "-z", "--index-info"}, {"write-tree", "--missing-ok"}} {
		c := r.git(args...)
		c.env, c.stdin = append(slices.Clone(c.env), "GIT_INDEX_FILE="+filepath.Join(dir, "index")), bytes.NewReader(entries.Bytes())
		if tree, err = c.output(ctx); err != nil {
			return nil, err
		}
	}
	return r.Tree(ctx, tree)
}

// Signature is who makes a commit.
type Signature struct{ Name, Email string }

// CommitTree makes a commit of a tree in the throwaway repository.
func (r *Repo) CommitTree(ctx context.Context, tree, parent, message string, by Signature) (string, error) {
	c := r.git("commit-tree", "-p", parent, tree).reading([]string{message})
	c.env = append(slices.Clone(c.env), "GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email, "GIT_COMMITTER_NAME="+by.Name, "GIT_COMMITTER_EMAIL="+by.Email)
	return c.output(ctx)
}

// Push sets a branch of the remote that r was fetched from, but only if the
// branch is still at was. An empty was means that it must not exist.
func (r *Repo) Push(ctx context.Context, commit, branch, was string) error {
	ref := "refs/heads/" + branch
	_, err := r.git("push", "--quiet", "--no-thin", "--force-with-lease="+ref+":"+was, "origin", commit+":"+ref).output(ctx)
	return err
}
