package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/astgrep"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// brokenRules is a fault of the rule files, as opposed to a failure to read them.
type brokenRules struct{ error }

type ruleFile struct {
	path  string
	rules []*astgrep.Rule
}

// ruleFiles reads the check's rules. A pattern that finds none is a fault, or
// a renamed folder would switch the check off.
func (c *check) ruleFiles(ctx context.Context, tree *git.Tree) (files []ruleFile, err error) {
	paths := slices.DeleteFunc(slices.Clone(tree.Paths()), func(path string) bool {
		return !strings.HasSuffix(path, ".yml") && !strings.HasSuffix(path, ".yaml") || !c.AstGrep.Match(path)
	})
	for _, glob := range c.AstGrep {
		if !glob.Negated() && !slices.ContainsFunc(paths, glob.Matches) {
			return nil, brokenRules{fmt.Errorf("there is no rule file at `%s`", glob)}
		}
	}
	texts, err := tree.Read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		rules, err := astgrep.ReadRules(texts[path].String())
		if err != nil {
			return nil, brokenRules{fmt.Errorf("`%s` is not an ast-grep rule file: %w", path, err)}
		}
		files = append(files, ruleFile{path, rules})
	}
	return files, nil
}

// astGrep runs the program once for all the checks that are due on each file.
func (s *suite) astGrep(ctx context.Context, files []*file, due [][]*check) ([]*violation, error) {
	halt := func(o obstacle, concerns func(*check) bool) {
		for i, checks := range due {
			for _, c := range checks {
				if concerns(c) {
					s.stops.add(o, c, files[i])
				}
			}
		}
	}
	var rules []*astgrep.Rule
	owner := map[*astgrep.Rule]*check{}
	for _, c := range s.checks {
		if !slices.ContainsFunc(due, func(checks []*check) bool { return slices.Contains(checks, c) }) {
			continue
		}
		ruleFiles, err := c.ruleFiles(ctx, s.trusted)
		if _, broken := errors.AsType[brokenRules](err); broken {
			halt(astGrepObstacle(err), func(other *check) bool { return other == c })
		} else if err != nil {
			return nil, err
		}
		for _, f := range ruleFiles {
			for _, rule := range f.rules {
				rules, owner[rule] = append(rules, rule), c
			}
		}
	}
	if len(rules) == 0 {
		return nil, nil
	}
	texts := make([]astgrep.File, len(files))
	for i, f := range files {
		if len(due[i]) > 0 {
			texts[i] = astgrep.File{Path: f.path, Text: f.String()}
		}
	}
	found, err := astgrep.Scan(ctx, rules, texts)
	if err != nil {
		halt(astGrepObstacle(err), func(*check) bool { return true })
		return nil, ctx.Err()
	}

	found = slices.DeleteFunc(found, func(m astgrep.Match) bool { return !slices.Contains(due[m.File], owner[m.Rule]) })
	slices.SortFunc(found, func(a, b astgrep.Match) int {
		order := func(m astgrep.Match) int { return slices.Index(rules, m.Rule) }
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(order(a), order(b)), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var violations []*violation
	for len(found) > 0 {
		first := found[0]
		var matches []match
		for ; len(found) > 0 && found[0].File == first.File && found[0].Rule == first.Rule; found = found[1:] {
			m := found[0]
			if m.Replacement != nil {
				m.Start, m.End = m.ReplaceStart, m.ReplaceEnd
			}
			matches = append(matches, match{m.Start, m.End, m.Replacement})
		}
		violations = append(violations, owner[first.Rule].breach(first.Rule, files[first.File]).placed(matches)...)
	}
	return violations, nil
}

// breach takes the message as written: filling in its variables could quote a secret.
func (c *check) breach(rule *astgrep.Rule, f *file) violation {
	return violation{
		check: c, file: f, subject: rule.ID,
		title:  fmt.Sprintf("Breaks the rule `%s`", cmp.Or(rule.ID, c.ID)),
		detail: cmp.Or(strings.TrimSpace(rule.Message), fmt.Sprintf("An ast-grep rule of `%s` matches this code.", c.ID)),
		fix:    c.advice(cmp.Or(strings.TrimSpace(rule.Note), "Rewrite this code so that the rule no longer matches.")),
	}
}

func astGrepObstacle(err error) obstacle {
	if errors.Is(err, astgrep.ErrMissing) {
		return obstacle{err.Error(), "Put `ast-grep` on the PATH where Tiergate runs. It is in the npm package `@ast-grep/cli`."}
	}
	return obstacle{err.Error(), "Run `tiergate validate` on the default branch and repair the rule that it names, or ask an owner to override."}
}

func (c *check) overflowsAstGrep(f *file) bool {
	return c.Kind() == tiers.AstGrepCheck && astgrep.TooLarge(f.Bytes, len(f.Lines))
}
