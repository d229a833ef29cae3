package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

const sweptPolicy = `checks:
  - {id: no-print, paths: ["**/*.py"], forbid: '\bprint\((\w+)\)', fix: 'log($1)', message: Use the logger.}
  - {id: no-delete, forbid: 'session\.delete\(', message: Set deleted_at.}
  - {id: no-logged-password, forbid: 'log\(password\)'}
`

func TestASweepCountsDebtAndItsTrend(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	run := func(args ...string) scenario.Result {
		return scenario.Run(t, repo.Dir, nil, append([]string{"sweep"}, args...)...)
	}
	old := repo.Commit(gittest.Files{"api/pyproject.toml": "", "api/src/a.py": "print(a)\nprint(b)\nprint(c)\n"})
	repo.Commit(gittest.Files{scenario.Policy: sweptPolicy, "api/src/a.py": "print(a)\n", "scripts/b.py": "session.delete(x) # <b>\n", "draft.yml": "checks: [{id: draft, forbid: session, paths: scripts}]"})

	expect(t, run("--since", old), 0, "api/src/a.py:1", "1     -2  no-print", "1     +1  T3", "1     -2  api", "2 violations in 2 of 5 files, -1 since "+old[:7])
	expect(t, run("--format", "json", "--head", "HEAD", "--check", "no-print"), 0, `"total": 1`, `"package": "api"`)
	expect(t, run("--format", "sarif"), 0, `"ruleId": "no-delete"`, "tiergate/v1")
	expect(t, run("--format", "html", "--since", old), 0, "<polyline", "<rect", "# &lt;b&gt;")
	expect(t, run("--policy", "draft.yml"), 0, "scripts/b.py:1", "1 violation in")
	expect(t, run("--check", "no-prnt"), 2, "those are secrets, no-print")
	expect(t, run("--since", "1999-01-01"), 2, "no commit from before")
	expect(t, run("--fix", "--head", "HEAD"), 2, "can't be used together")
}

func TestAFixIsKeptOnlyIfItIsSafe(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	wide := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	cases := map[string][2]string{
		"mixed.py":               {"\uFEFFprint(a)\r\nkeep()\nprint(b)", "\uFEFFlog(a)\r\nkeep()\nlog(b)"},
		"wide.py":                {wide("print(a)\r\n"), wide("log(a)\r\n")},
		"latin.py":               {"# caf\xe9\nprint(a)\n", "# caf\xe9\nlog(a)\n"},
		"converted.py":           {"print(a)\r\n", "log(a)\r\n"},
		"good.py":                {"session.delete(x)\r\nprint(a)\r\n", "x.deleted_at = now()\r\nsave(x)\r\nlog(a)\r\n"},
		"raced.py":               {"session.delete(x)\n", "session.delete(x)\nmine()\n"},
		"leaks.py":               {"print(password)\n"},
		"same.py":                {"session.delete(x)\n"},
		"hushed.py":              {"session.delete(x)\n"},
		"wild.py":                {"session.delete(x)\n"},
		".github/actions/run.py": {"print(a)\nsession.delete(x)\n"},
	}
	files := gittest.Files{scenario.Policy: sweptPolicy, ".gitattributes": "converted.py text eol=crlf\n"}
	for path, c := range cases {
		files[path] = c[0]
	}
	repo.Commit(files)
	model := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		last, text := "1", `x.deleted_at = now()\nsave(x)`
		switch asks := func(name string) bool { return strings.Contains(call.User, "FILE "+name) }; {
		case asks("same.py"):
			text = "session.delete(y)"
		case asks("hushed.py"):
			text = "drop(x)  # noqa"
		case asks("leaks.py"):
			text = "log(password)"
		case asks("wild.py"):
			last = "99"
		case asks("raced.py"):
			repo.Write(gittest.Files{"raced.py": cases["raced.py"][1]})
		}
		return modeltest.Reply{Content: `{"edits": [{"first": 1, "last": ` + last + `, "text": "` + text + `"}]}`}
	})
	expect(t, scenario.Run(t, repo.Dir, []string{"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + model.URL}, "sweep", "--fix"), 0,
		"Fixed 7 violations (6 model calls", "`no-logged-password` fails after it", "`no-delete` fails after it", "suppression` fails", "not as it was read", "guarded: CI configuration", "7 violations in 6 of")
	for path, c := range cases {
		want := c[1]
		if want == "" {
			want = c[0]
		}
		if got, err := os.ReadFile(filepath.Join(repo.Dir, path)); err != nil || string(got) != want {
			t.Errorf("%s is %q (%v), want %q", path, got, err, want)
		}
	}
}
