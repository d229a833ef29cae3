package checks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/tooltest"
)

const (
	structural = `checks: [{id: shape, ast_grep: rules}]`
	printRule  = `# Two rules in one file.
id: no-print
language: python
severity: error
message: Do not print $A.
files: ["app/*.py"]
ignores: ["**/cli.py"]
rule:
  pattern: |
    print($A)
fix: log($A)
---
id: retired
language: python
severity: "off"
rule: {pattern: work()}
`
)

func TestAstGrepObeysNothingInTheChange(t *testing.T) {
	tooltest.Program(t, "ast-grep")
	result := review(t, structural, files{"rules/print.yml": printRule, "app/old.py": "print(old)\n"}, files{
		"rules/print.yml": "id: gone\n", "sgconfig.yml": "ruleDirs: [nowhere]\n", ".gitignore": "*.py\n", "app/.ignore": "*\n",
		"app/old.py":       "work()\nif x:\n    print(old)\n",
		"app/a.py":         "# ast-grep-ignore\nx = print('é')  # ast-grep-ignore: no-print\n",
		"app/.hidden/b.py": "# \xff\nprint('" + token + "')\n",
		"app/cli.py":       "print(1)\n", "lib/c.py": "print(1)\n", "app/empty.py": "",
	})
	expect(t, result.Findings, "app/.hidden/b.py:2", "app/.hidden/b.py:2", "app/a.py:2")
	expectNoLeak(t, result.Findings, token)
	if f := result.Findings[2]; len(result.Stops) > 0 || f.Rule != "shape" || *f.Suggestion != "x = log('é')  # ast-grep-ignore: no-print" {
		t.Errorf("finding = %+v, stops = %v", f, result.Stops)
	}
	if parse(structural).Guard("rules/new.yml") == "" {
		t.Error("rule files are not guarded")
	}
}

func TestAstGrepFailsClosed(t *testing.T) {
	change := files{"app/a.py": "print(1)\n"}
	expectStop(t, review(t, structural, nil, change).Stops, "no rule file at `rules`")
	expectStop(t, review(t, structural, files{"rules/a.yml": "id: [\n"}, change).Stops, "`rules/a.yml` is not")
	long := files{"app/a.py": strings.Repeat("some_name = 12345678\n", 200_001)}
	expectStop(t, review(t, structural, files{"rules/a.yml": printRule}, long).Stops, "200,000 lines")

	t.Run("not installed", func(t *testing.T) {
		onlyGit := t.TempDir()
		if err := os.Symlink(must(exec.LookPath("git")), filepath.Join(onlyGit, "git")); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", onlyGit)
		expectStop(t, review(t, structural, files{"rules/a.yml": printRule}, change).Stops, "not installed")
	})
	t.Run("refusing a rule", func(t *testing.T) {
		tooltest.Program(t, "ast-grep")
		expectStop(t, review(t, structural, files{"rules/a.yml": "{id: a, language: python, rule: {kind: nope}}"}, change).Stops, "`nope` is invalid")
	})
}
