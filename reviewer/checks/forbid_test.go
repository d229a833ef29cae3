package checks_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

const noDelete = `checks: [{id: soft-delete, forbid: 'session\.delete\(', message: Set deleted_at instead.}]`

func TestForbidKnowsCodeFromCommentsAndStrings(t *testing.T) {
	expectMarked(t, noDelete, nil, files{
		"a.py": `session.delete(BAD)  # noqa tiergate:ignore
# session.delete(x)
a = "session.delete(x)" 'session.delete(x)'
"""it's
session.delete(x)
"""
b = f"{n:#x} {session.delete(BAD)}"
c = f"{{session.delete(x)}}"
d = "#"; session.delete(BAD)
e = r"\""; session.delete(BAD)
(session  # BAD
    .delete(x))
f = "never closed; session.delete(BAD)
# a lone return ends this` + "\rsession.delete(BAD)\n",
		"a.ts": ticks(`const a = ´session.delete(x) ${ {a: ´${session.delete(BAD)}´}.a }´
const b = /['´]\/*/; session.delete(BAD)
const c = n! / 2; session.delete(BAD); m / 3
/* session.delete(x)
   session.delete(x) */ ok()
const d = ´
session.delete(x)´
const e = "https://x"; session.delete(BAD)`),
		"a.tsx": `const id = <T,>(x: T) => session.delete(BAD)
const a = <p title="it's">don't see https://x {session.delete(BAD)} or apps/*</p>
const b = <><br />session.delete(x){/* session.delete(x) */}</>
if (a < b && session.delete(BAD) > 1) {} /* end */`,
		"a.go":                 ticks("var a = '\"'; var _ = session.delete(BAD) // \"\nvar b = ´\\´; var _ = session.delete(BAD)\nvar c = ´\nsession.delete(x)´"),
		"a.rs":                 "fn f<'a>(x: &'a str) { session.delete(BAD) } // '\n/* /* */ session.delete(x) */\nlet s = r#\"\" session.delete(x)\"#;",
		"a.cpp":                "auto s = R\"x()\" session.delete(x))x\";\nint n = 1'000; session.delete(BAD);",
		"a.rb":                 "puts \"#{session.delete(BAD)}\"\n# session.delete(x)",
		"a.sh":                 "echo $# \"$(session.delete(BAD))\"\n# session.delete(x)",
		"a.yml":                "run: \"session.delete(BAD)\"\n# session.delete(x)",
		"a.php":                "echo \"{\"; session.delete(BAD); echo \"} {$session.delete(BAD)}\";",
		"README.md":            "Never call session.delete(x).",
		".github/tiergate.yml": "checks: [{examples: {match: session.delete(x)}}]",
		"a.future":             "// session.delete(BAD)",
	})
}

func TestForbidSpansLines(t *testing.T) {
	result := review(t, `checks: [{id: log, forbid: 'logger\.info\(f"'}]`, nil, files{"a.py": "logger.info(  # why\n    f\"{a}\"\n)\nlogger.info(\n    \"fine\")\n"})
	expect(t, result.Findings, "a.py:1")
	if f := result.Findings[0]; f.EndLine != 2 || f.Quote != "logger.info(  # why\n    f\"{a}\"" || f.Rule != "log" || f.Severity != tiers.Major {
		t.Errorf("finding = %+v", f)
	}
}

func TestForbidLooksWhereItIsAsked(t *testing.T) {
	for policy, text := range map[string]string{
		`forbid: TODO, in: comments`:           "TODO = 'TODO'\n# TODO BAD",
		`forbid: '"http://', in: strings`:      "# \"http://\nBAD = \"http://x\"",
		`forbid: '^\s*print\('`:                "\n\n  print(BAD)\nx = print(1)",
		`forbid: '(^|[^.\w])print\('`:          "print(BAD)\nx = \"print(1)\"\np.print(1)",
		`forbid: 'drop\(.*\)'`:                 "x = 'drop('; drop(BAD)\ny = 'drop(' + f(1)",
		`forbid: '"[^"]*"\.format\('`:          "\"a {}\".format(BAD)\n\"b\".upper()",
		`forbid: '(?i)\w+_TMP\b'`:              "größe = a_tmp + BAD\na_tmpl = 1",
		`forbid: 'except:\s*pass'`:             "except:  # BAD\n    pass",
		`forbid: '\Qa[0]'`:                     "BAD = a[0]\nb = a[1]",
		`forbid: 'a', paths: ["!**/a.py"]`:     "a",
		`forbid: 'a', tiers: [T3]`:             "a",
		`forbid: 'call\(a, b\)', tiers: [T0] `: "call(  # BAD\n  a,\n  b\n)",
	} {
		t.Run(policy, func(t *testing.T) { expectMarked(t, "checks: [{id: c, "+policy+"}]", nil, files{"a.py": text}) })
	}
}

func TestProseIsCheckedWhenThePathsNameIt(t *testing.T) {
	expectMarked(t, `checks: [{id: c, forbid: 'http://', paths: docs}]`, nil, files{"docs/a.md": "See http://BAD."})
}

func TestAFixBecomesASuggestion(t *testing.T) {
	policy := `checks:
  - {id: print, forbid: '\bprint\((\w+)\)', fix: 'log.debug($1)'}
  - {id: pause, forbid: 'breakpoint\(\)', fix: ''}`
	result := review(t, policy, nil, files{"a.py": "  print(a); print(b)  # both\nprint(\n  c\n)\nprint( # keep\n d)\n  breakpoint()\nprint(e); t = '" + token + "'\n"})
	var got []string
	for _, f := range result.Findings {
		if f.Suggestion == nil {
			f.Suggestion = new("none")
		}
		got = append(got, *f.Suggestion)
	}
	if want := []string{"  log.debug(a); log.debug(b)  # both", "log.debug(c)", "none", "", "none", "none"}; !slices.Equal(got, want) {
		t.Errorf("suggestions = %q, want %q", got, want)
	}
	expectNoLeak(t, result.Findings, token)
}

func TestOnlyChecksThatApplyHaveRunAndTheHeadIsNotListed(t *testing.T) {
	in := input(t, `checks:
  - {id: python, forbid: x, paths: "**/*.py", dimension: performance}
  - {id: layers, layers: [api, domain]}
  - {id: docs, when_changed: api, require_changed: docs, same_package: true}`, nil, files{"a.py": "import os\n"})
	in.Head = func(context.Context) (*git.Tree, error) { return nil, errors.New("listed for nothing") }
	want := []tiers.CheckRun{{ID: "secrets", Dimension: tiers.Security}, {ID: "python", Dimension: tiers.Performance}}
	if result, err := checks.Run(t.Context(), in); err != nil || !slices.Equal(result.Ran, want) {
		t.Errorf("ran %v, %v", result.Ran, err)
	}
	if applying := checks.Applying(in.Policy, "api/a.py", tiers.T0); len(applying) != 3 || applying[1].Kind() != tiers.LayersCheck {
		t.Errorf("applying = %v", applying)
	}
}

func TestWhatCannotBeReadIsAStop(t *testing.T) {
	huge := strings.Repeat("x = 1\n", git.MaxFileBytes/5)
	expectStop(t, review(t, noDelete, nil, files{"big.py": huge}).Stops, "`secrets`, `soft-delete` could not check `big.py`")
	expectStop(t, review(t, noDelete, nil, files{"a.js": "/*\x00\xff*/ session.delete(x)", "logo.png": "\x00\xff"}).Stops, "check `a.js`:")
	costly := files{"a.py": strings.Repeat(`"drop(" + `, 20_000) + "drop(x)"}
	expectStop(t, review(t, `checks: [{id: c, forbid: 'drop\(.*\)'}]`, nil, costly).Stops, "too long")
}

func TestAForbidFindingLeadsWithThePolicysMessageOnce(t *testing.T) {
	for message, want := range map[string]string{
		"Use a logger, e.g. Zap. Prints are lost.": "Use a logger, e.g. Zap|Prints are lost.|",
		"Use log.Info instead.":                    "Use log.Info instead||",
		"":                                         "Forbidden by `c`|The policy forbids text that matches `print` here.|Rewrite these lines so that they no longer match.",
	} {
		f := review(t, "checks: [{id: c, forbid: print, message: '"+message+"'}]", nil, files{"a.py": "print(1)"}).Findings[0]
		if got := f.Title + "|" + f.Detail + "|" + f.Fix; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
