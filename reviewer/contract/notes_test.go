package contract_test

import (
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

const (
	todoPath = "docs/todo/active/notify.md"
	planPath = "docs/plan/active/notify.md"
	todo     = "- [ ] Send mail\n  Verify: `./check.sh mail`\n  Expect: 1 sent\n"
	plan     = "---\ntier: T1\nscope: [notify/**]\n---\n# Notify\n\n1. Send mail\n2. Retry\n"
)

func ticked(before, after, want string) story {
	return story{policy: verifying, ci: tiers.RunSucceeded, main: files{todoPath: before}, change: files{todoPath: after, "a.go": "package a"}, want: want}
}

func TestTodos(t *testing.T) {
	done := swap(todo, "[ ]", "[x]")
	filed, filedWeak := ticked(todo, gittest.Gone, "passed verified"), ticked(todo, gittest.Gone, "blocked todo-weakened verified")
	filed.change["docs/todo/completed/notify.md"], filedWeak.change["docs/todo/completed/x.md"] = done, "- [x] Send mail\nVerify: true\nExpect: a"
	tell(t, map[string]story{
		"ticked":                 ticked(todo, done, "passed verified"),
		"reformatted and ticked": ticked(todo, "* [X] Send mail\n  - **Verify:** ./check.sh mail\n  - **Expect:** `1 sent`", "passed verified"),
		"made stricter":          ticked(todo, swap(done, "1 sent", "1 sent, 0 lost"), "passed verified"),
		"command weakened":       ticked(todo, swap(done, "./check.sh mail", "echo 1 sent"), "blocked todo-weakened verified"),
		"expectation weakened":   ticked(todo, swap(done, "1 sent", "sent"), "blocked todo-weakened verified"),
		"retitled and weakened":  ticked(todo, swap(done, "mail", "post"), "blocked todo-weakened verified"),
		"steps removed":          ticked(todo, "- [x] Send mail", "blocked todo-weakened unverified_claim unverified"),
		"edited while open":      ticked(todo, swap(todo, "1 sent", "sent"), "passed"),
		"no steps":               ticked("- [ ] a", "- [x] a", "blocked todo-unverifiable unverified_claim unverified"),
		"no expectation":         ticked("", "- [x] a\n  Verify: ./a", "blocked todo-unverifiable unverified_claim unverified"),
		"checked by hand":        ticked("", "- [x] a\n  Verify: Open the page", "needs_owner unverified_claim unverified"),
		"ticked long ago":        ticked("- [x] a", "- [x] a\n- [ ] b", "passed"),
		"unticked":               ticked(done, todo, "passed withdrawn"),
		"grouped":                ticked("", "- [x] Mail\n  "+swap(done, "\n", "\n  ")+"  - [x] detail", "passed verified"),
		"only examples":          ticked("", "```\n- [x] a\n```\n<!--\n- [x] b\n-->", "passed"),
		"after an open fence":    ticked("", "- note\n  ```\n"+done, "passed verified"),
		"not text":               ticked(todo, "\x00\xff"+done, "blocked note-unreadable"),
		"ticked and filed away":  filed,
		"weakened on the way":    filedWeak,
	})
}

func TestOneWordFromAnOwnerSettlesATodoWithNoSteps(t *testing.T) {
	s := ticked("- [ ] a", "- [x] a", "")
	_, a := s.read(t)
	if got := s.outcome(a, tiers.Decision{Kind: tiers.Verified, By: "ann", Findings: []tiers.Subject{a.Contract.Claims[0].Subject()}}); got != "passed verified" {
		t.Error(got)
	}
}

func TestPlans(t *testing.T) {
	main, named := files{planPath: plan, "billing/a.go": "package billing"}, "**Plan:** [notify]("+planPath+")"
	wide := swap(plan, "notify/**", "notify/**, billing/**")
	const outside = "needs_owner out_of_scope"
	tell(t, map[string]story{
		"within the plan":     {main: main, body: named, change: files{"notify/a.go": "", todoPath: todo, "features.json": list}, want: "passed"},
		"outside it":          {main: main, body: named, change: files{"b.go": ""}, want: outside},
		"named by slug":       {main: main, body: "plan: Notify", change: files{"b.go": ""}, want: outside},
		"not bound":           {main: main, change: files{"b.go": ""}, want: "passed"},
		"bound by its todo":   {main: main, change: files{"b.go": "", todoPath: todo}, want: outside},
		"bound by a journal":  {main: main, change: files{"b.go": "", "claude-progress.txt": "Did things."}, want: outside},
		"bound by a line":     {main: main, change: files{"b.go": "", "docs/progress/active/x.md": "Plan: notify"}, want: outside},
		"code among notes":    {main: main, body: named, change: files{"docs/plan/active/run.sh": "a"}, want: outside},
		"moved into scope":    {main: main, body: named, change: files{"billing/a.go": gittest.Gone, "notify/a.go": "package billing"}, want: outside},
		"prose edited":        {main: main, change: files{planPath: plan + "3. Log\n"}, want: "passed"},
		"widened":             {main: main, change: files{planPath: wide, "billing/b.go": ""}, want: "needs_owner plan_approval"},
		"scope dropped":       {main: main, change: files{planPath: swap(plan, "scope", "about"), "b.go": ""}, want: "needs_owner plan_approval"},
		"tier lowered":        {main: main, change: files{planPath: swap(plan, "T1", "T3")}, want: "needs_owner plan_approval"},
		"deleted":             {main: main, change: files{planPath: gittest.Gone, "b.go": ""}, want: outside},
		"closed":              {main: main, change: files{planPath: gittest.Gone, "docs/plan/completed/notify.md": plan}, want: "passed"},
		"renamed":             {main: main, change: files{planPath: gittest.Gone, "docs/plan/active/mail.md": plan}, want: "passed"},
		"new with a scope":    {change: files{planPath: plan}, want: "needs_owner plan_approval"},
		"new without":         {change: files{planPath: "- [x] Think", "b.go": ""}, want: "passed"},
		"narrowed on main":    {main: files{planPath: wide}, later: files{planPath: plan}, change: files{planPath: wide + "More.", "billing/b.go": ""}, want: outside},
		"from another branch": {stacked: main, body: named, change: files{"notify/a.go": ""}, want: "needs_owner plan_approval"},
		"misspelt":            {main: main, stacked: files{}, body: "Plan: docs/plan/active/notfy.md", change: files{"b.go": ""}, want: "blocked plan-unknown"},
	})
}

func TestABindingPlanIsHandedOn(t *testing.T) {
	c, _ := story{main: files{planPath: plan}, body: "Plan: notify", change: files{"notify/a.go": ""}}.read(t)
	if p := c.Plans(); c.Declared() != tiers.T1 || len(p) != 1 || p[0].Changed || len(p[0].Items) != 2 || p[0].Items[0].Text != "Send mail" || p[0].Items[1].Text != "Retry" {
		t.Errorf("%s, %+v", c.Declared(), p)
	}
}

func TestRequiredParts(t *testing.T) {
	const all, journal = "contract: {require: {T0: [plan, todo, progress, features]}}", "claude-progress.md"
	main := files{planPath: plan, "features.json": list, journal: "Began.\n"}
	tell(t, map[string]story{
		"none there":        {policy: all, change: files{"a.go": ""}, want: "blocked missing-features missing-plan missing-todo missing-progress"},
		"all there":         {policy: all, main: main, change: files{"notify/a.go": "", todoPath: todo, journal: "Began.\nSent.\n"}, want: "passed"},
		"a touched journal": {policy: all, main: main, change: files{"notify/a.go": "", todoPath: todo, journal: "Began. \n\n"}, want: "blocked missing-progress"},
		"another tier":      {policy: all, change: files{"scripts/a.sh": "", "README.md": ""}, want: "passed"},
		"a plan of its own": {policy: "contract: {require: {T0: plan}}", change: files{"a.go": "", planPath: "Anything."}, want: "needs_owner plan_approval"},
	})
}

func TestAdapters(t *testing.T) {
	const trip = "## Files to Modify/Create\n1. `notify/a.go` (new)\n## To-dos\n### Phase 1\n- [ ] Send\n## Questions\n- [ ] Asked\n"
	tick := func(adapter, path, text, want string) story {
		return story{
			policy: verifying + "contract: {adapter: " + adapter + "}", ci: tiers.RunSucceeded, want: want,
			main:   files{path: text, "AGENTS.md": "<!-- gstack:verify: make gate -->", "CLAUDE.md": gittest.LinkTo + "AGENTS.md"},
			change: files{path: swap(text, "[ ]", "[x]"), "b.go": ""},
		}
	}
	tell(t, map[string]story{
		"trip":              tick("trip", "docs/1-plans/F_1.plan.md", trip, "blocked todo-unverifiable out_of_scope unverified_claim unverified"),
		"gstack":            tick("gstack", "TODOS.md", "- [ ] Send", "passed verified"),
		"exec-plans":        tick("exec-plans", "docs/exec-plans/active/a.md", "## Progress\n"+todo, "passed verified"),
		"a team's own":      tick("{paths: {plan: rfc}, scope_headings: Touches, todo_headings: Work}", "rfc/1.md", "# Touches\n- a/\n# Work\n"+todo, "needs_owner out_of_scope verified"),
		"the default stays": tick("trip", todoPath, todo, "passed verified"),
	})
}
