package standin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mode is a file's mode in git.
type Mode string

// The modes of a [Change].
const (
	ModeFile    Mode = "100644"
	ModeSymlink Mode = "120000" // Content is the target
)

// Change writes, deletes or renames one file.
type Change struct {
	Path    string
	Content []byte
	Mode    Mode   // the default is ModeFile
	From    string // renames this path to Path; content and mode stay if Content is nil
	Delete  bool
}

// Commit describes a commit and its push. With no Files and no Changes it is an empty commit.
type Commit struct {
	By        string            // who pushes
	Branch    string            // the default is the default branch; a new one starts at From
	From      string            // branch or SHA to build on; the default is Branch's tip, or the default branch's
	Orphan    bool              // the commit has no parent and starts from no files
	Message   string            // the default is "Change files"
	Files     map[string]string // plain files to write, after Changes
	Changes   []Change
	Author    string // the default is By
	Committer string // the default is By
	Verified  bool   // GitHub reports its signature as verified
}

// Commit makes a commit, pushes it and returns its SHA.
func (r *Repo) Commit(spec Commit) (string, error) {
	defer r.takeTurn()()
	branch := cmp.Or(spec.Branch, r.defaultBranch)
	sha, err := r.commit(branch, spec)
	if err == nil {
		err = r.push(spec.By, branch, sha)
	}
	if err != nil {
		return "", fmt.Errorf("commit to %s of %s: %w", branch, r.FullName(), err)
	}
	return sha, nil
}

// Push commits to the pull request's branch, in the fork if it has one. By defaults to its author.
func (p *Pull) Push(spec Commit) (string, error) {
	spec.Branch, spec.By = p.branch, cmp.Or(spec.By, p.author.login)
	return p.source.Commit(spec)
}

func (s *Server) sign(login string) signature {
	return signature{s.account(login).login, login + mailDomain, s.Now()}
}

func (r *Repo) commit(branch string, spec Commit) (string, error) {
	if spec.By == "" {
		return "", errors.New("the commit does not say By whom")
	}
	c := &commit{
		message: strings.TrimRight(cmp.Or(spec.Message, "Change files"), "\n"),
		author:  r.s.sign(cmp.Or(spec.Author, spec.By)), committer: r.s.sign(cmp.Or(spec.Committer, spec.By)),
	}
	if !spec.Orphan {
		parent, err := r.resolve(cmp.Or(spec.From, r.branches[branch], r.defaultBranch))
		if err != nil {
			return "", err
		}
		c.parents = []string{parent}
	}
	changes := slices.Clone(spec.Changes)
	for _, path := range slices.Sorted(maps.Keys(spec.Files)) {
		changes = append(changes, Change{Path: path, Content: []byte(spec.Files[path])})
	}
	return r.record(c, changes, spec.Verified)
}

func (r *Repo) record(c *commit, changes []Change, verified bool) (string, error) {
	sha, err := unlocked(r.s, func() (string, error) { return r.store.add(c, changes) })
	if err == nil {
		r.root().verified[sha] = verified
	}
	return sha, err
}

// add writes a commit with one git process, however many files it has. The changes apply to c.tree, or
// to the first parent's tree if that is empty.
func (st *store) add(c *commit, changes []Change) (string, error) {
	const scratch = "refs/scratch"
	var in bytes.Buffer
	data := func(content []byte) { fmt.Fprintf(&in, "data %d\n%s\n", len(content), content) }
	fmt.Fprintf(&in, "commit %s\nmark :1\nauthor %s\ncommitter %s\n", scratch, c.author, c.committer)
	data([]byte(c.message + "\n"))
	for i, parent := range c.parents {
		fmt.Fprintln(&in, []string{"from", "merge"}[min(i, 1)], parent)
	}
	if c.tree != "" {
		fmt.Fprintf(&in, "M 040000 %s \"\"\n", c.tree)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, change := range changes {
		if change.Path == "" {
			return "", errors.New("a change has no Path")
		}
		path := `"` + quote.Replace(change.Path) + `"`
		if change.From != "" {
			fmt.Fprintf(&in, "R \"%s\" %s\n", quote.Replace(change.From), path)
		}
		switch {
		case change.Delete:
			fmt.Fprintln(&in, "D", path)
		case change.From == "" || change.Content != nil:
			fmt.Fprintf(&in, "M %s inline %s\n", cmp.Or(change.Mode, ModeFile), path)
			data(change.Content)
		}
	}
	// Resetting the scratch ref keeps it from being written.
	fmt.Fprintf(&in, "\nget-mark :1\nls :1 \"\"\nreset %s\n", scratch)
	out, err := st.run(in.Bytes(), "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	fields := strings.Fields(out) // SHA 040000 tree TREE
	if len(fields) < 4 {
		return "", fmt.Errorf("git fast-import printed %q", out)
	}
	c.sha, c.tree = fields[0], fields[3]
	st.remember(c)
	return c.sha, nil
}
