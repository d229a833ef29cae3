package git

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// Mode is a tree entry's kind, as git writes it.
type Mode string

// The modes.
const (
	Absent     Mode = "000000"
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
)

// Entry is a path's place in a tree.
type Entry struct {
	Mode Mode
	Blob string
}

func (e Entry) hasBlob() bool { return e.Mode != Absent && e.Mode != Submodule }

// Tree is every path of a commit or tree. It is safe for concurrent use.
type Tree struct {
	// Rev is the commit or tree that was listed.
	Rev string

	repo    *Repo
	paths   []string
	entries map[string]Entry

	mu   sync.Mutex
	read map[string]Text
}

// Tree lists rev. It reads no file.
func (r *Repo) Tree(ctx context.Context, rev string) (*Tree, error) {
	out, err := r.git("ls-tree", "-r", "-z", rev).output(ctx)
	if err != nil {
		return nil, err
	}
	n := strings.Count(out, "\x00")
	t := &Tree{Rev: rev, repo: r, paths: make([]string, 0, n), entries: make(map[string]Entry, n), read: map[string]Text{}}
	for record := range strings.SplitSeq(out, "\x00") {
		if facts, path, ok := strings.Cut(record, "\t"); ok {
			t.paths = append(t.paths, path)
			t.entries[path] = Entry{Mode(facts[:len(Regular)]), facts[strings.LastIndexByte(facts, ' ')+1:]}
		}
	}
	return t, nil
}

// Paths lists the files in git's order. The caller must not change the list.
func (t *Tree) Paths() []string { return t.paths }

// Entry looks a file up.
func (t *Tree) Entry(path string) (Entry, bool) {
	e, ok := t.entries[path]
	return e, ok
}

func (t *Tree) blobs(paths []string) []string {
	var blobs []string
	for _, path := range paths {
		if e, ok := t.entries[path]; ok && e.hasBlob() {
			blobs = append(blobs, e.Blob)
		}
	}
	return blobs
}

// Want lets files ride along with the next fetch, so that reading them later
// costs no round trip of its own.
func (t *Tree) Want(paths ...string) {
	t.repo.mu.Lock()
	defer t.repo.mu.Unlock()
	t.repo.wanted = append(t.repo.wanted, t.blobs(paths)...)
}

// Read returns those of the files that exist, in one batch, and remembers them.
// A symbolic link reads as its target's name.
func (t *Tree) Read(ctx context.Context, paths ...string) (map[string]Text, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var missing []string
	for _, path := range paths {
		if _, ok := t.read[path]; !ok {
			missing = append(missing, path)
		}
	}
	if err := t.Each(ctx, missing, func(path string, text Text) error {
		t.read[path] = text
		return nil
	}); err != nil {
		return nil, err
	}
	texts := make(map[string]Text, len(paths))
	for _, path := range paths {
		if text, ok := t.read[path]; ok {
			texts[path] = text
		}
	}
	return texts, nil
}

// Each visits those of the files that exist, in order, and keeps none.
func (t *Tree) Each(ctx context.Context, paths []string, visit func(path string, text Text) error) error {
	var present []string
	for _, path := range paths {
		if e, ok := t.entries[path]; ok && e.hasBlob() {
			present = append(present, path)
		}
	}
	err := t.repo.eachBlob(ctx, t.blobs(present), func(i int, text Text) error { return visit(present[i], text.At(present[i])) })
	if err != nil {
		return fmt.Errorf("read files of %.10s: %w", t.Rev, err)
	}
	return nil
}
