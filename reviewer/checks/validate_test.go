package checks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/tooltest"
	"github.com/tiergate/tiergate/tiers"
)

// expectProblems wants one on each line of the policy that ends in "# fault" or "# warning".
func expectProblems(t *testing.T, policy string, tree files) {
	t.Helper()
	p := parse(policy)
	faults, warnings, err := checks.Validate(t.Context(), p, p.TierOf, gittest.New(t).Tree(tree))
	for mark, problems := range map[string][]checks.Problem{"# fault": faults, "# warning": warnings} {
		var got, want []int
		for _, p := range problems {
			got = append(got, p.Line)
		}
		for i, line := range strings.Split(policy, "\n") {
			if strings.HasSuffix(line, mark) {
				want = append(want, i+1)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("want %q on lines %v; got %v, %v", mark, want, problems, err)
		}
	}
}

func TestValidateRunsExamplesAndFindsDeadPaths(t *testing.T) {
	expectProblems(t, `checks:
  - id: delete
    forbid: 'session\.delete\('
    paths:
      - app
      - ap # warning
    examples:
      match:
        - session.delete(x)
        - session.remove(x) # fault
      no_match:
        - "# session.delete(x)"
        - db.session.delete(x) # fault
  - id: layers
    layers: [app/api, app/domain]
    examples:
      - {path: app/domain/x.py, match: from app import api, no_match: import os}
      - {path: lib/x.py, match: from app import api} # fault
  - id: shape
    ast_grep: rules/missing.yml # fault
  - pack: soft-delete`, files{"app/api/a.py": "", "app/domain/b.py": ""})
}

func TestValidateLoadsAstGrepRules(t *testing.T) {
	tooltest.Program(t, "ast-grep")
	expectProblems(t, `checks:
  - id: good
    ast_grep: good.yml
    examples:
      match: print(1)
      no_match: print(2) # fault
  - id: bad
    ast_grep: bad.yml # fault`, files{"app/a.py": "", "good.yml": printRule, "bad.yml": "{id: a, language: cobol, rule: {pattern: x}}"})
}

func TestACheckThatCannotBeMeantIsAPolicyError(t *testing.T) {
	for key, want := range map[string]string{
		`forbid: '(?<!x)y'`:                "RE2",
		`forbid: 'x*'`:                     "matches empty text",
		`fix: '$1x', forbid: '(x)'`:        "no such group",
		`layers: [a, b], forbid: x`:        "layers does not go with forbid",
		`layers: [a]`:                      "two or more",
		`layers: [a, "b["]`:                "not a valid path pattern",
		`imports: {from: a}`:               "needs deny",
		`when_changed: a`:                  "both when_changed and require_changed",
		`in: comment, forbid: x`:           `did you mean "comments"`,
		`pack: softdelete`:                 `did you mean "soft-delete"`,
		`pack: api-docs, ast_grep: a.yml `: "ast_grep does not go with",
		`message: hello`:                   "checks nothing",
	} {
		_, err := tiers.ParsePolicy("p.yml", []string{"checks:", "  - {id: c, " + key + "}"})
		if err == nil || !strings.HasPrefix(err.Error(), `p.yml:2: check "c": `) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", key, err, want)
		}
	}
	if _, err := tiers.ParsePolicy("p.yml", []string{"checks: [{id: secrets, forbid: x}]"}); err == nil {
		t.Error("a policy took the built-in check's id")
	}
}

func TestSweepFindsAllTheDebt(t *testing.T) {
	policy := parse(`checks: [{pack: soft-delete}, {pack: tests-with-code}, {id: layers, layers: [api, core]}]`)
	filler := strings.Repeat("work()\n", 700_000)
	tree := gittest.New(t).Tree(files{
		"api/a.py": filler + "session.delete(x)\n", "core/b.py": "from api import a\nt = '" + token + "'\n", "logo.png": "\x00\xff",
	})
	swept := must(checks.Sweep(t.Context(), policy, policy.TierOf, tree, tree, nil))
	expect(t, swept.Findings, "api/a.py:700001", "core/b.py:1", "core/b.py:2")
	expectNoLeak(t, swept.Findings, token)
	if swept.Files != 2 || swept.Bytes < len(filler) || len(swept.Stops) > 0 {
		t.Errorf("swept %d files, %d bytes, with stops %v", swept.Files, swept.Bytes, swept.Stops)
	}
	expect(t, must(checks.Sweep(t.Context(), policy, policy.TierOf, tree, tree, []string{"core/b.py"})).Findings, "core/b.py:1", "core/b.py:2")
}
