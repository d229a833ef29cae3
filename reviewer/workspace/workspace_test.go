package workspace_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/workspace"
	"github.com/tiergate/tiergate/tiers"
)

func npm(name string, needs ...string) string {
	for i, need := range needs {
		needs[i] = `"` + need + `": "workspace:*"`
	}
	return `{"name": "` + name + `", "private": true, "dependencies": {` + strings.Join(needs, ",") + `}}`
}

func TestProposedTiers(t *testing.T) {
	t.Parallel()
	const privateCrate, privateProject = "\npublish = false\n", "\nclassifiers = ['Private :: Do Not Upload']\n"
	for name, c := range map[string]struct {
		files gittest.Files
		want  map[tiers.Tier]string
	}{
		"a shared package follows its strictest user": {gittest.Files{
			"apps/web/package.json": "\ufeff" + npm("web", "ui"), "apps/preview/package.json": npm("preview", "flags"),
			"apps/Admin-Web/package.json": npm("admin", "ui", "flags", "audit", "sdk"), "e2e/package.json": npm("e2e", "admin"),
			"packages/ui/package.json": npm("ui", "icons"), "packages/icons/package.json": npm("icons", "ui"),
			"packages/flags/package.json": npm("flags"), "packages/audit/package.json": npm("audit"), "packages/sdk/package.json": `{"name": "sdk"}`,
			"packages/core/package.json": npm("core"), "examples/one/package.json": npm("one", "core"), "README.md": "", "docs/a.md": "",
		}, map[tiers.Tier]string{
			tiers.T0: "apps/web/a packages/ui/a packages/icons/a packages/sdk/a packages/core/a e2e/a apps/new/a docs/site.js src/prompt.md",
			tiers.T1: "apps/preview/a packages/flags/a", tiers.T2: "apps/Admin-Web/a packages/audit/a", tiers.T3: "examples/one/a README.md docs/a.md",
		}},
		"a name alone lowers nothing": {gittest.Files{
			"apps/link-preview/package.json": npm("a"), "packages/admin/package.json": `{"name": "b", "bin": "x"}`, "apps/internal-api/package.json": npm("c"),
			"apps/staff/package.json": npm("d", "broken", "site"), "apps/staff/widget/package.json": npm("e"), "apps/[staff]/package.json": npm("f"),
			"packages/broken/package.json": `{"name": "broken", "private": true, "scripts": 1}`, "site/package.json": npm("site"),
		}, map[tiers.Tier]string{
			tiers.T0: "apps/link-preview/a packages/admin/a apps/internal-api/a apps/staff/widget/a packages/broken/a site/a apps/[staff]/a scripts/new.sh", tiers.T2: "apps/staff/a",
		}},
		"uses that no manifest declares": {gittest.Files{
			"apps/web/package.json": npm("web"), "apps/web/a.ts": `import "../admin/auth"`, "apps/admin/package.json": npm("admin"), "apps/admin/auth.ts": "",
			"Dockerfile": "COPY ./script/start.sh /", "script/start.sh": "", "scripts/seed.sh": "", "scripts/deploy *\"x\".sh": "",
			"apps/staff/package.json": npm("staff", "ui"), "docs/package.json": npm("docs", "ui"), "packages/ui/package.json": npm("ui"),
		}, map[tiers.Tier]string{tiers.T0: "apps/admin/a script/start.sh packages/ui/a", tiers.T3: "scripts/seed.sh"}},
		"go": {gittest.Files{
			"go.mod": "module example.com/m\n", "cmd/admin/main.go": "package main", "cmd/api/main.go": `package main; import "example.com/m/examples/auth"`,
			"examples/auth/a.go": "package auth", "scripts/release.sh": "",
			"services/beta/go.mod": "module beta\nrequire (\n\taudit v0.0.0\n)", "libs/audit/go.mod": "module audit\r\n",
		}, map[tiers.Tier]string{tiers.T0: "cmd/api/a internal/a examples/auth/a.go scripts/release.sh", tiers.T1: "services/beta/a libs/audit/a", tiers.T2: "cmd/admin/a"}},
		"cargo": {gittest.Files{
			"Cargo.toml":              "[workspace.dependencies]\naudit = {path = 'crates/audit'}",
			"crates/admin/Cargo.toml": "[package]\nname = 'admin'" + privateCrate + "[dependencies]\naudit.workspace = true\ndb = '1'", "crates/admin/src/main.rs": "",
			"crates/audit/Cargo.toml": "[package]\nname = 'audit'" + privateCrate, "crates/db/Cargo.toml": "[package]\nname = 'db'" + privateCrate,
			"crates/api/Cargo.toml": "[package]\nname = 'api'\n[target.'cfg(unix)'.dependencies]\nstore = {package = 'db'}",
		}, map[tiers.Tier]string{tiers.T0: "crates/api/a crates/db/a", tiers.T2: "crates/admin/a crates/audit/a"}},
		"uv": {gittest.Files{
			"apps/backoffice/pyproject.toml": "[project]\nname = 'office'\ndependencies = ['Audit_Log>=1', 'db']",
			"apps/api/pyproject.toml":        "[project]\nname = 'api'\n[project.optional-dependencies]\nsql = ['db[pg]']",
			"libs/audit/pyproject.toml":      "[project]\nname = 'audit-log'" + privateProject, "libs/db/pyproject.toml": "[project]\nname = 'db'" + privateProject,
		}, map[tiers.Tier]string{tiers.T0: "apps/api/a libs/db/a", tiers.T2: "apps/backoffice/a libs/audit/a"}},
		"nothing known": {gittest.Files{"main.c": ""}, map[tiers.Tier]string{tiers.T0: "main.c scripts/new.sh"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proposal, err := workspace.Propose(t.Context(), gittest.New(t).Tree(c.files))
			if err != nil {
				t.Fatal(err)
			}
			policy, err := tiers.ParsePolicy("proposal", strings.Split(proposal.Policy(), "\n"))
			if err != nil {
				t.Fatalf("%v in:\n%s", err, proposal.Policy())
			}
			for want, paths := range c.want {
				for path := range strings.FieldsSeq(paths) {
					if got, _ := policy.TierOf(path); got != want {
						t.Errorf("%s is %s, want %s, in:\n%s", path, got, want, proposal.Policy())
					}
				}
			}
		})
	}
}

func TestOffersOnlyJobsThatAlwaysRun(t *testing.T) {
	t.Parallel()
	proposal, err := workspace.Propose(t.Context(), gittest.New(t).Tree(gittest.Files{
		".github/workflows/ci.yml": "on: [push, pull_request]\njobs:\n  lint: {}\n  maybe: {if: false}\n  call: {uses: ./x.yml}\n" +
			"  unit: {strategy: {matrix: {os: [a]}}}\n  e2e: {name: 'E2E \"${{ matrix.n }}\"', strategy: {matrix: {n: [1]}}}",
		".github/workflows/docs.yml": "on: {pull_request: {paths: [docs]}}\njobs: {docs: {}}", ".github/workflows/cd.yml": "on: push\njobs: {cd: {}}",
		".github/workflows/bad.yml": "{", "CONTRIBUTING.md": "", "AGENTS.md": "", "docs/1-plans/a.plan.md": "",
	}))
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{`E2E "*"`, "call / *", "lint", "unit (*)"}; !slices.Equal(proposal.Jobs, want) || !slices.Equal(proposal.Rules, []string{"AGENTS.md"}) {
		t.Errorf("jobs %q, rules %q", proposal.Jobs, proposal.Rules)
	}
	uncommented := regexp.MustCompile(`(?m)^# ([a-z]+:|  -)`).ReplaceAllString(proposal.Policy(), "$1")
	policy, err := tiers.ParsePolicy("proposal", strings.Split(uncommented, "\n"))
	if err != nil || len(policy.Evidence) != 4 || len(policy.Checks) != 2 || len(policy.Rules) != 1 || policy.Contract.Adapter.Name != "trip" {
		t.Errorf("%v in:\n%s", err, uncommented)
	}
}
