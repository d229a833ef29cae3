package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
)

type lookupKind string

const (
	readHead lookupKind = "read"
	readBase lookupKind = "read_base"
	search   lookupKind = "search"
)

// The auditor's prompt states the first two.
const (
	mostLookups = 10
	linesRead   = 150
	mostHits    = 30
)

// lookup is something that the auditor wants to see.
type lookup struct {
	Kind lookupKind
	Path string
	Line int
	Text string
}

// shelf is the repository as a model may see it: masked, and without the paths
// that the policy keeps from models.
type shelf struct {
	standard   reviewer.Standard
	base, head *git.Tree
}

func openShelf(ctx context.Context, repo *git.Repo, change *reviewer.Case) (s shelf, err error) {
	s.standard = change.Standard
	if s.base, err = repo.Tree(ctx, change.Change.Base); err == nil {
		s.head, err = repo.Tree(ctx, change.Change.Head)
	}
	return s, err
}

func (s shelf) hidden(path string) bool {
	at := s.standard.Place(path, false)
	return at.Private || at.Excluded != ""
}

func (s shelf) look(ctx context.Context, lookups []lookup) (string, error) {
	var b strings.Builder
	for _, l := range lookups {
		find, subject := s.read, l.Path
		if l.Kind == search {
			find, subject = s.search, fmt.Sprintf("%q in %s*", l.Text, l.Path)
		}
		lines, err := find(ctx, l)
		if err != nil {
			return "", err
		}
		b.WriteString(templates.LookedUp(string(l.Kind), subject, lines))
	}
	return b.String(), nil
}

func (s shelf) read(ctx context.Context, l lookup) ([]string, error) {
	tree := s.head
	if l.Kind == readBase {
		tree = s.base
	}
	if s.hidden(l.Path) {
		return nil, nil
	}
	texts, err := tree.Read(ctx, l.Path)
	lines := secrets.Mask(l.Path, texts[l.Path].Lines)
	var shown []string
	for i := max(l.Line, 1) - 1; i < len(lines) && len(shown) < linesRead; i++ {
		shown = append(shown, fmt.Sprintf("%d %s", i+1, lines[i]))
	}
	return shown, err
}

func (s shelf) search(ctx context.Context, l lookup) ([]string, error) {
	paths := slices.DeleteFunc(slices.Clone(s.head.Paths()), func(path string) bool { return !strings.HasPrefix(path, l.Path) })
	holds := func(line string) bool { return strings.Contains(line, l.Text) }
	var hits []string
	err := s.head.Each(ctx, paths, func(path string, text git.Text) error {
		if len(hits) > mostHits || !slices.ContainsFunc(text.Lines, holds) || s.hidden(path) {
			return nil
		}
		// Searching the masked text keeps a secret from being guessed piece by piece.
		for i, line := range secrets.Mask(path, text.Lines) {
			if holds(line) {
				hits = append(hits, fmt.Sprintf("%s:%d %s", path, i+1, strings.TrimSpace(line)))
			}
		}
		return nil
	})
	if len(hits) > mostHits {
		hits = append(hits[:mostHits], "(and more)")
	}
	return hits, err
}
