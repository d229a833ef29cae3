package tiers_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/tiers"
)

func holdsFor(t *testing.T, what string, is func(string) bool, yes, no string) {
	t.Helper()
	for want, paths := range map[bool]string{true: yes, false: no} {
		for path := range strings.FieldsSeq(paths) {
			if is(path) != want {
				t.Errorf("%s(%s) should be %t", what, path, want)
			}
		}
	}
}

func TestGlobs(t *testing.T) {
	p := policyOf(t, `exclude: [gen, "docs/*", "**/*.snap", "!gen/keep", "pkg/*/mocks", "app/*/", "web/[id]/**"]`)
	holdsFor(t, "Match", p.Exclude.Match,
		"gen gen/a/b.go docs/a.md a.snap x/.y/a.snap pkg/a/mocks/m.go app/a/b/c.go web/[id]/page.tsx",
		"generated/a.go x/gen/a.go docs/a/b.md gen/keep/a.snap Gen/a.go")
}

func TestTheStrictestTierWins(t *testing.T) {
	written := policyOf(t, "default_tier: T2\ntiers:\n  T3: {paths: [apps]}\n  T0: {paths: [apps/web, '!apps/web/demo']}")
	for p, want := range map[*tiers.Policy]map[string]tiers.Tier{
		written:               {"apps/web/a.ts": tiers.T0, "apps/web/demo/a.ts": tiers.T3, "README.md": tiers.T2},
		tiers.DefaultPolicy(): {"README.md": tiers.T3, "scripts/a.sh": tiers.T3, "docs/site/app.js": tiers.T0, "src/scripts/a.js": tiers.T0},
	} {
		for path, tier := range want {
			if got, why := p.TierOf(path); got != tier || why == "" {
				t.Errorf("%s is %s (%s), want %s", path, got, why, tier)
			}
		}
	}
}

func TestGuardedPaths(t *testing.T) {
	p := policyOf(t, "contract:\n  environment: ['CI=1 ./bin/setup --fast && python3 -u tools/seed.py data.csv', 'pip install -r requirements.txt', 'timeout 9 up.sh']")
	holdsFor(t, "Guard", func(path string) bool { return p.Guard(path) != "" },
		".github/tiergate.yml .GitHub/Workflows/ci.yml docs/CODEOWNERS init.sh bin/setup tools/seed.py up.sh",
		".github/dependabot.yml sub/init.sh requirements.txt data.csv")
}

func TestExclusion(t *testing.T) {
	p := policyOf(t, `exclude: ["*.snap", "!go.sum"]`)
	holdsFor(t, "text", func(path string) bool { return p.Exclusion(path, false) != "" }, "a.snap web/yarn.lock", "go.sum logo.png")
	holdsFor(t, "binary", func(path string) bool { return p.Exclusion(path, true) != "" }, "logo.PNG", "tool.exe a.js")
}

func TestNotesArePrivateUnderEveryWorkflow(t *testing.T) {
	holdsFor(t, "Private", policyOf(t, "contract: {paths: {plan: Work/Active}}").Private,
		`docs/plan/active/a.md Docs/Plan/Completed/A.MD docs/todo/archived/2025/a.txt claude-progress.txt app/claude-progress.md TODOS.md
		docs/designs/a.md docs/1-plans/a.plan.md docs/exec-plans/completed/a.md work/active/a.md work/done/a.md docs/plan/active/review.md`,
		"README.md docs/plan/active/run.sh docs/plan/active/a.mdx feature_list.json docs/done/a.md")
}

func TestNoPolicyMakesCodeOrRulesPrivate(t *testing.T) {
	holdsFor(t, "Private", policyOf(t, "contract: {adapter: {paths: {todo: '**'}}}").Private, "notes.md",
		`main.go a.md.go CLAUDE.md docs/plan/active/AGENTS.md claude.local.md REVIEW.md docs/rules/a.md .claude/agents/code-reviewer.md
		.cursor/BUGBOT.md .github/copilot-instructions.md .github/workflows/a.md CMakeLists.txt requirements-dev.txt`)
}

func TestAnAdapterAddsPlacesAndPathsMoveThem(t *testing.T) {
	isPlan := func(text string) func(string) bool {
		p := policyOf(t, text)
		return func(path string) bool { return p.Holds(tiers.PlanPart, path) }
	}
	holdsFor(t, "trip", isPlan("contract: {adapter: Trip}"), "docs/1-plans/a.plan.md docs/plan/active/a.md", "docs/designs/a.md docs/plan/completed/a.md")
	holdsFor(t, "moved", isPlan("contract: {paths: {plan: rfc}}"), "rfc/a.md", "docs/plan/active/a.md rfc/a.go")
}

func TestDeclared(t *testing.T) {
	for text, want := range map[string]tiers.Tier{
		"Tier: T2": tiers.T2, "- **Tier:** `t1`\r\n": tiers.T1, "Tier: T3\nDelivery tier: T0": tiers.T0, "Tier: T3\r\nTier: T1\r\n": tiers.T1,
		"Frontier: T2": "", "Tier: T22": "", "the Tier: T2": "", "Tier:\nT2": "",
		"<!--\nTier: T0, T1, T2 or T3\n-->\nTier: T2": tiers.T2,
	} {
		if got := tiers.Declared(text); got != want {
			t.Errorf("%q declares %q, want %q", text, got, want)
		}
	}
}
