package standin

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var errNoCommit = errors.New("no such branch or commit")

type signature struct {
	name, email string
	when        time.Time
}

func (g signature) String() string {
	return fmt.Sprintf("%s <%s> %d +0000", g.name, g.email, g.when.Unix())
}

// commit never changes once it is in the store's cache.
type commit struct {
	sha, tree, message string
	parents            []string
	author, committer  signature
}

func isSHA(text string) bool {
	return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == ""
}

func (st *store) remember(c *commit) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.commits[c.sha] = c
}

func (st *store) commit(sha string) (*commit, error) {
	st.mu.Lock()
	c := st.commits[sha]
	st.mu.Unlock()
	if c != nil {
		return c, nil
	}
	if isSHA(sha) {
		found, err := st.log("--no-walk", "--ignore-missing", sha)
		if err != nil {
			return nil, err
		}
		if len(found) == 1 && found[0].sha == sha {
			return found[0], nil
		}
	}
	return nil, fmt.Errorf("%w: %s", errNoCommit, sha)
}

// log lists commits oldest first.
func (st *store) log(revisions ...string) ([]*commit, error) {
	const fields = 10
	args := []string{"log", "-z", "--topo-order", "--reverse", "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%at%x00%cn%x00%ce%x00%ct%x00%B"}
	out, err := st.run(nil, append(append(args, revisions...), "--")...)
	if err != nil {
		return nil, err
	}
	sign := func(f []string) signature {
		seconds, _ := strconv.ParseInt(f[2], 10, 64)
		return signature{f[0], f[1], time.Unix(seconds, 0).UTC()}
	}
	var commits []*commit
	for f := strings.Split(out, "\x00"); len(f) >= fields; f = f[fields:] {
		c := &commit{
			sha: f[0], tree: f[1], parents: strings.Fields(f[2]),
			author: sign(f[3:6]), committer: sign(f[6:9]), message: strings.TrimRight(f[9], "\n"),
		}
		st.remember(c)
		commits = append(commits, c)
	}
	return commits, nil
}

// between lists the commits of head that base lacks, oldest first.
func (st *store) between(base, head string) ([]*commit, error) {
	if chain, known := st.chain(base, head); known {
		return chain, nil
	}
	return st.log(head, "^"+base)
}

// chain answers the commonest question without git: head is base plus remembered commits in a row.
func (st *store) chain(base, head string) (commits []*commit, known bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for head != base {
		c := st.commits[head]
		if c == nil || len(c.parents) != 1 {
			return nil, false
		}
		commits, head = append(commits, c), c.parents[0]
	}
	return reversed(commits), true
}

// mergeBase is empty for unrelated histories.
func (st *store) mergeBase(base, head string) (string, error) {
	if _, known := st.chain(base, head); known {
		return base, nil
	}
	key := [2]string{base, head}
	st.mu.Lock()
	sha, known := st.mergeBases[key]
	st.mu.Unlock()
	if known {
		return sha, nil
	}
	out, err := st.run(nil, "merge-base", base, head)
	if err != nil && !saidNo(err) {
		return "", err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.mergeBases[key] = strings.TrimSpace(out)
	return st.mergeBases[key], nil
}

type touched struct{ added, modified, removed []string }

// touchedBy compares each commit with its first parent. A rename is a removal and an addition.
func (st *store) touchedBy(commits []*commit) (map[string]touched, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	var input []byte
	for _, c := range commits {
		input = fmt.Appendln(input, strings.Join(append([]string{c.sha}, c.parents[:min(1, len(c.parents))]...), " "))
	}
	out, err := st.run(input, "diff-tree", "--stdin", "-r", "-z", "--root", "--name-status", "--no-renames")
	files := map[string]touched{}
	var sha string
	for f := strings.Split(out, "\x00"); len(f) > 1; f = f[1:] {
		if isSHA(f[0]) {
			sha = f[0]
			continue
		}
		t := files[sha]
		switch f[0] {
		case "A":
			t.added = append(t.added, f[1])
		case "D":
			t.removed = append(t.removed, f[1])
		default:
			t.modified = append(t.modified, f[1])
		}
		files[sha], f = t, f[1:]
	}
	return files, err
}
