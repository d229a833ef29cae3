package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/astgrep"
	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// Problem is something wrong with a check, at a line of the policy.
type Problem struct {
	Line    int
	Message string
}

// Validate tries a policy's checks against the tree that it would govern. A
// fault means that a check does not do what it says.
func Validate(ctx context.Context, policy *tiers.Policy, tierOf TierOf, tree *git.Tree) (faults, warnings []Problem, err error) {
	layout := layoutOf(ctx, func() (*git.Tree, error) { return tree, nil }, nil)
	for i, c := range newSuite(policy, tree).checks[1:] {
		t := trial{check: c, policy: policy, tierOf: tierOf, key: fmt.Sprintf("checks[%d]", i), tree: tree, layout: layout}
		t.paths()
		loads, err := t.rules(ctx)
		if loads {
			err = t.examples(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		faults, warnings = append(faults, t.faults...), append(warnings, t.warnings...)
	}
	byLine := func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message)) }
	slices.SortFunc(faults, byLine)
	slices.SortFunc(warnings, byLine)
	return faults, warnings, nil
}

// trial is the validation of one check.
type trial struct {
	*check
	policy           *tiers.Policy
	tierOf           TierOf
	key              string
	tree             *git.Tree
	layout           *layout
	faults, warnings []Problem
}

func (t *trial) note(in *[]Problem, key, message string) {
	*in = append(*in, Problem{t.policy.Line(t.key + "." + key), secrets.MaskText(fmt.Sprintf("check %q: %s", t.ID, message))})
}

func (t *trial) paths() {
	lists := map[string]tiers.Globs{"paths": t.Paths, "when_changed": t.WhenChanged, "require_changed": t.RequireChanged}
	if t.Imports != nil {
		lists["imports.from"], lists["imports.deny"], lists["imports.allow"] = t.Imports.From, t.Imports.Deny, t.Imports.Allow
	}
	for i, layer := range t.Layers {
		lists[fmt.Sprintf("layers[%d]", i)] = layer
	}
	for key, globs := range lists {
		// A pack lists the usual places, of which a repository has only some.
		if t.Pack != "" && slices.ContainsFunc(t.tree.Paths(), globs.Match) {
			continue
		}
		for i, glob := range globs {
			if !glob.Negated() && !slices.ContainsFunc(t.tree.Paths(), glob.Matches) {
				t.note(&t.warnings, fmt.Sprintf("%s[%d]", key, i), fmt.Sprintf("%q matches no file", glob))
			}
		}
	}
	if len(t.warnings) == 0 && len(t.covered()) == 0 {
		t.note(&t.warnings, "id", "it applies to no file")
	}
}

func (t *trial) covered() []string {
	return slices.DeleteFunc(slices.Clone(t.tree.Paths()), func(file string) bool {
		tier, _ := t.tierOf(file)
		return !t.covers(file, tier, "")
	})
}

// rules reports whether the check can be run here.
func (t *trial) rules(ctx context.Context) (loads bool, err error) {
	if t.Kind() != tiers.AstGrepCheck {
		return true, nil
	}
	files, err := t.ruleFiles(ctx, t.tree)
	if _, broken := errors.AsType[brokenRules](err); broken {
		t.note(&t.faults, "ast_grep", err.Error())
		return false, nil
	}
	for _, f := range files {
		switch _, err := astgrep.Scan(ctx, f.rules, nil); {
		case errors.Is(err, astgrep.ErrMissing):
			t.note(&t.warnings, "ast_grep", "ast-grep is not installed here, so the rules were not tried; a review without it is incomplete")
			return false, nil
		case ctx.Err() != nil:
			return false, ctx.Err()
		case err != nil:
			t.note(&t.faults, "ast_grep", fmt.Sprintf("`%s` does not load: %v", f.path, err))
		}
	}
	return err == nil && len(t.faults) == 0, err
}

func (t *trial) examples(ctx context.Context) error {
	for i, examples := range t.Examples {
		key, at := fmt.Sprintf("examples[%d]", i), cmp.Or(examples.Path, t.likelyPath())
		tier := tiers.T0
		if len(t.Tiers) > 0 {
			tier = t.Tiers[0]
		}
		if at == "" {
			t.note(&t.faults, key, "the examples need a path, to tell their language")
			continue
		}
		var files []*file
		for _, code := range slices.Concat(examples.Match, examples.NoMatch) {
			files = append(files, &file{path: at, tier: tier, Text: git.Decode([]byte(code)), layout: t.layout})
		}
		s := &suite{checks: []*check{t.check}, trusted: t.tree}
		found, err := s.scan(ctx, s.checks, files)
		if err != nil {
			return err
		}
		if stops := s.stops.list(); len(stops) > 0 {
			t.note(&t.faults, key, stops[0].Detail)
			continue
		}
		for n, f := range files {
			matched, shown := slices.ContainsFunc(found, func(v *violation) bool { return v.file == f }), cut(secrets.MaskText(f.String()), 80)
			switch wanted := n < len(examples.Match); {
			case wanted && !t.covers(at, tier, ""):
				t.note(&t.faults, key+".path", fmt.Sprintf("%q cannot match in %s, which the check does not cover", shown, at))
			case wanted && !matched:
				t.note(&t.faults, fmt.Sprintf("%s.match[%d]", key, n), fmt.Sprintf("%q should match in %s but does not", shown, at))
			case !wanted && matched:
				t.note(&t.faults, fmt.Sprintf("%s.no_match[%d]", key, n-len(examples.Match)), fmt.Sprintf("%q matches in %s but should not", shown, at))
			}
		}
	}
	return nil
}

// likelyPath is a covered file of the commonest language, or else a name that fits the first pattern.
func (t *trial) likelyPath() (likely string) {
	covered, uses := t.covered(), map[string]int{}
	for _, file := range covered {
		if ext := path.Ext(file); source.IsProgram(file) {
			if uses[ext]++; uses[ext] > uses[path.Ext(likely)] {
				likely = file
			}
		}
	}
	if likely == "" && len(covered) > 0 {
		return covered[0]
	}
	for _, glob := range t.Paths {
		if name := strings.NewReplacer("**/", "", "*", "example").Replace(string(glob)); path.Ext(name) != "" && t.Paths.Match(name) {
			likely = cmp.Or(likely, name)
		}
	}
	return likely
}
