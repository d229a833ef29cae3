package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/tiers"
)

const link = gittest.LinkTo

type team struct {
	*rules.Book
	t *testing.T
}

func isNote(path string) bool {
	return path == "PLAN.md" || strings.HasPrefix(path, "docs/plans/") && strings.HasSuffix(path, ".md")
}

func load(t *testing.T, files gittest.Files, policyLines ...string) team {
	t.Helper()
	policy, err := tiers.ParsePolicy("policy.yml", policyLines)
	if err != nil {
		t.Fatal(err)
	}
	book, err := rules.Load(t.Context(), gittest.New(t).Tree(files), policy, isNote)
	if err != nil {
		t.Fatal(err)
	}
	return team{book, t}
}

func (m team) docs(names ...string) []*rules.Doc { return m.For(names, tiers.T0, tiers.Dimensions) }

func pathsOf(docs []*rules.Doc) string {
	var paths []string
	for _, doc := range docs {
		paths = append(paths, doc.Path)
	}
	return strings.Join(paths, " ")
}

func (m team) loads(file, want string) {
	m.t.Helper()
	if got := pathsOf(m.docs(file)); got != want {
		m.t.Errorf("rules for %s:\n got %s\nwant %s", file, got, want)
	}
}

func (m team) guards(want bool, paths string) {
	m.t.Helper()
	for path := range strings.FieldsSeq(paths) {
		if m.Guards(path) != want {
			m.t.Errorf("Guards(%s) = %v", path, !want)
		}
	}
}

// warns wants the start of every warning, in order.
func (m team) warns(want ...string) {
	m.t.Helper()
	var got []string
	for _, w := range m.Warnings() {
		got = append(got, fmt.Sprintf("%s:%d %s", w.Path, w.Line, w.Message))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		m.t.Errorf("warnings:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (m team) prompt(names ...string) string {
	parts, _ := rules.Pack(m.docs(names...), 1<<30, 1, "")
	return strings.Join(parts, "")
}

func front(matter, text string) string { return "---\n" + matter + "\n---\n" + text + "\n" }

func TestEachFileGetsTheRulesOfItsOwnSubtree(t *testing.T) {
	files := gittest.Files{"web/main.ts": "", "docs/rules/old/x.md": "too deep", "handbook/draft.md": "draft", "handbook/logo.png": "image"}
	usual := strings.Fields(`AGENTS.md .claude/REVIEW.md .cursor/BUGBOT.md .github/copilot-instructions.md .claude/rules/a/b.md
		.github/instructions/go.instructions.md docs/rules/log.md web/CLAUDE.md web/.cursor/rules/ui.mdc web/node_modules/x/AGENTS.md`)
	for _, path := range append(usual, "handbook/style.md") {
		files[path] = "The rule of " + path
	}
	m := load(t, files, `rules: [handbook, "**/CLAUDE.md", "!handbook/draft.md", "gone/*.md"]`)
	general := ".claude/REVIEW.md .cursor/BUGBOT.md .github/copilot-instructions.md AGENTS.md " +
		".claude/rules/a/b.md .github/instructions/go.instructions.md docs/rules/log.md handbook/style.md"
	m.loads("main.go", general)
	m.loads("website/main.ts", general)
	m.loads("web/main.ts", general+" web/CLAUDE.md web/.cursor/rules/ui.mdc")
	if moved := m.docs("lib/main.ts", "web/main.ts"); !slices.Equal(moved, m.docs("web/main.ts")) {
		t.Errorf("a file moved out of web/ got %s", pathsOf(moved))
	}
	m.warns(`policy.yml:1 the pattern "gone/*.md" matches no rule file`)
	m.guards(true, `new/Agents.MD AGENTſ.md api/.claude/rules/x.md api/.Cursor api/.cursor/rules/shared docs docs/Rules docs/rules/new.md
		.claude/agents .claude/agents/Code-Reviewer.md .github/instructions handbook HANDBOOK/new.md gone gone/a.md`)
	m.guards(false, "web/main.ts README.md docs/guide.md docs/rules/old/x.md handbook/draft.md .claude/agents/writer.md .cursor/mcp.json")
	if likely := rules.Likely(append([]string{"main.go", "README.md"}, usual...)); !slices.Equal(likely, usual) {
		t.Errorf("Likely = %v", likely)
	}
}

func TestPatternsAsEachToolWritesThem(t *testing.T) {
	for _, c := range []struct{ matter, in, out string }{
		{"globs: **/a/*.ts, **/b.ts", "x/a/y.ts b.ts", "x/y.ts"},
		{"globs: *.go *.mod", "deep/x.go go.mod", "x.ts"},
		{`applyTo: "**/*.{ts, tsx},docs/**"`, "a.ts a.tsx docs/x", "a.js"},
		{"paths:\n  - \"src/**\"  # all of it\n  - '!src/gen/**'", "src/a.go", "src/gen/a.go lib/a.go"},
		{"paths:\n- **/*.py\n- lib/", "a.py lib/x/y", "a.go"},
		{"globs: [\n  \"*.rs\",\n  \"./app/[id]/**\"\n]", "a.rs app/[id]/page.tsx", "app/x/page.tsx"},
		{"globs: src/**.ts", "src/a/b.ts", "b.ts"},
		{"globs: \"!**/*.md\"", "a.go", "a.md"},
		{"globs: *.ts\nalwaysApply: true", "a.go", ""},
		{"globs: []\ndescription: Migrations: how to", "a.go", ""},
		{"globs: src/**, src/[a", "a.go", ""},
		{"description:\nglobs:\nalwaysApply: false", "", "a.go"},
	} {
		m := load(t, gittest.Files{".cursor/rules/r.mdc": front(c.matter, "Be kind.")})
		for file := range strings.FieldsSeq(c.in + " " + c.out) {
			if got, want := len(m.docs(file)) == 1, slices.Contains(strings.Fields(c.in), file); got != want {
				t.Errorf("%q applies to %s: %v", c.matter, file, got)
			}
		}
	}
}

func TestNestedPatternsStayInTheirSubtree(t *testing.T) {
	m := load(t, gittest.Files{"web/.claude/rules/r.md": front("paths: [src/**, web/lib/**, '*.css']", "x"), "web/src/a": "", "web/lib/a": "", "a.css": ""})
	m.loads("web/src/a", "web/.claude/rules/r.md")
	m.loads("web/lib/a", "web/.claude/rules/r.md")
	m.loads("src/a", "")
	m.warns(`web/.claude/rules/r.md:2 the pattern "*.css" matches no file`)
}

func TestTiersAndDimensionsNarrowUnlessMisspelt(t *testing.T) {
	m := load(t, gittest.Files{
		"docs/rules/hot.md":   front("tiers: [t0, T1]\ndimensions: performance", "No queries in loops."),
		"docs/rules/ruler.md": "---\nNote: this is prose\nand so is this\n---\n",
		"docs/rules/typo.md":  front("tiers: [T0, T9]\ndimensions: [ux, securty]", "Escape output."),
	})
	always := "docs/rules/ruler.md docs/rules/typo.md"
	for _, c := range []struct {
		tier tiers.Tier
		dim  tiers.Dimension
		want string
	}{{tiers.T1, tiers.Performance, always + " docs/rules/hot.md"}, {tiers.T2, tiers.Performance, always}, {tiers.T0, tiers.Security, always}} {
		if got := pathsOf(m.For([]string{"a.go"}, c.tier, []tiers.Dimension{c.dim})); got != c.want {
			t.Errorf("%s %s: %s", c.tier, c.dim, got)
		}
	}
	m.warns(`docs/rules/typo.md:2 unknown tier "T9"`, `docs/rules/typo.md:3 unknown dimension "securty"; did you mean "security"?`)
}

func TestImports(t *testing.T) {
	m := load(t, gittest.Files{
		"CLAUDE.md": "@AGENTS.md\n",
		"AGENTS.md": "Ask @alice, or bob@corp.md, about @scope/package and @/lib/db.ts.\n" +
			"<rules>\nSee **@docs/__a_b__.md**, then (@package.json).\n</rules>\n" +
			"`@code.md` <!-- @code.md -->\n\n```\n@code.md [x](code.md)\n```\n" +
			"@docs/later/gone.md\n@../outside.md\n@~/.claude/mine.md\n@.cursor/rules/web.mdc",
		"docs/__a_b__.md":       "A, and @c.md.",
		"docs/c.md":             "C, and @__a_b__.md again, and @AGENTS.md.",
		".cursor/rules/web.mdc": front("globs: lib/**", "Web."),
		"package.json":          `{"x": " @code.md"}`, "code.md": "code", "alice": "a", "scope/package": "p", "lib/db.ts": "db",
	})
	m.loads("a.go", "AGENTS.md docs/__a_b__.md package.json docs/c.md")
	m.guards(true, "docs/c.md package.json docs/later/gone.md docs/later docs/AGENTS.md")
	m.guards(false, "code.md alice scope/package lib/db.ts corp.md")
	m.warns(`AGENTS.md:10 the import of "docs/later/gone.md" leads to no file`,
		`AGENTS.md:11 the import of "../outside.md" leads outside`, `AGENTS.md:12 the import of "~/.claude/mine.md" leads outside`)
}

func TestAnIndexLoadsItsProseAndNothingInPassing(t *testing.T) {
	m := load(t, gittest.Files{
		"AGENTS.md": "- [Errors](docs/error%20codes.md#top)\n- [Tests][t]\n- [Web](web/AGENTS.md)\n- [Soon](docs/soon.md)\n" +
			"See the [README](README.md), [log](CHANGELOG.md), [main](main.go), [docs](docs/), [site](/tasks/x), [old](old.go), [x](https://example.com/x.md).\n\n[t]: /docs/tests.md",
		".cursor/rules/db.mdc":  front("description: migrations", "Follow [this](mdc:db/README.md)."),
		".cursor/rules/sql.mdc": front("globs: *.sql", "Read [it](mdc:db/README.md)."),
		"docs/error codes.md":   "Wrap errors. See [more](more.md).",
		"docs/tests.md":         "Test.", "docs/more.md": "More.", "web/AGENTS.md": "Web.", "db/README.md": "Migrate.",
		"README.md": "Hello.", "CHANGELOG.md": "1.0", "main.go": "package main", "guide/review.md": "[Next](../docs/more.md)", "a.sql": "",
	})
	m.loads("main.go", "AGENTS.md docs/error codes.md docs/tests.md .cursor/rules/db.mdc db/README.md")
	for file, scope := range map[string]string{
		"main.go": `all files, where the change concerns "migrations" (linked from .cursor/rules/db.mdc)`,
		"a.sql":   "all files matching *.sql (linked from .cursor/rules/sql.mdc)",
	} {
		if docs := m.docs(file); docs[len(docs)-1].Scope != scope {
			t.Errorf("%s: scope %s", file, docs[len(docs)-1].Scope)
		}
	}
	m.guards(true, "docs/tests.md docs/soon.md db/README.md")
	m.guards(false, "README.md CHANGELOG.md main.go old.go docs/more.md")
	m.warns(`AGENTS.md:4 the link to "docs/soon.md" leads to no file`, `AGENTS.md:5 the link to "old.go" leads to no file`)
}

func TestSymbolicLinks(t *testing.T) {
	m := load(t, gittest.Files{
		"AGENTS.md": "Root.", "CLAUDE.md": link + "AGENTS.md", "REVIEW.md": "\ufeffRoot.\r\n",
		".claude": link + "ai", "ai/rules": link + "../shared", "shared/a.md": "Shared.", "shared/again": link + ".",
		"ai/agents/code-reviewer.md": front("name: r", "\nBe strict. @tone.md"), "ai/agents/tone.md": "Be brief.", "ai/notes.txt": "",
		".cursor/rules": link + "../future",
		"a/AGENTS.md":   link + "hop", "a/hop": link + "../text/a.txt", "text/a.txt": "A.",
		"b/AGENTS.md": link + "/etc/hostname", "c/AGENTS.md": link + "AGENTS.md",
	})
	m.loads("a/x", "AGENTS.md shared/a.md ai/agents/tone.md text/a.txt")
	if m.Role() != "Be strict. @tone.md" {
		t.Errorf("role %q", m.Role())
	}
	m.guards(true, "ai ai/rules shared/new.md Shared/a.md ai/CLAUDE.md ai/agents/code-reviewer.md ai/agents/tone.md future future/x.mdc a/hop text text/a.txt")
	m.guards(false, "ai/notes.txt text/b.txt")
	m.warns("b/AGENTS.md:0 this rule file leads outside", "c/AGENTS.md:0 not loaded: behind more than 8 symbolic links")
}

func TestNotesAndSecretsReachNoPrompt(t *testing.T) {
	token := "ghp_" + "u8jzPde0IgxLd6GncfBAepfJBd0Kh8oOOL8d"
	m := load(t, gittest.Files{
		"AGENTS.md": "@PLAN.md @docs/plans/../plans/a.md @alias/a.md [plan](PLAN.md) [p](docs/plans/new.md) " + token,
		"CLAUDE.md": link + "PLAN.md", "alias": link + "docs/plans", ".claude/rules": link + "../docs/plans",
		".claude/agents/code-reviewer.md": link + "../../PLAN.md",
		".cursor/rules/a.mdc":             front("description: use "+token, "A."),
		"PLAN.md":                         "excuse", "docs/plans/a.md": "excuse", "docs/plans/AGENTS.md": "excuse",
	}, `rules: ["**/*.md"]`)
	prompt := m.prompt("docs/plans/x.go") + m.Role()
	if strings.Contains(prompt, "excuse") || strings.Contains(prompt, token) || !strings.Contains(prompt, "[masked]") {
		t.Errorf("prompt:\n%s", prompt)
	}
	m.guards(false, "PLAN.md")
	m.guards(true, "alias docs/plans/AGENTS.md")
}

func TestWhatLiesPastALimitIsReported(t *testing.T) {
	files := gittest.Files{
		"AGENTS.md": "@1.md @logo.bin @vendor/rules/a.md\n" + strings.Repeat("A rule.\n", 200),
		"REVIEW.md": strings.Repeat("x", rules.MaxFileBytes+1), "logo.bin": "\x00\xff",
	}
	for i := 1; i <= rules.MaxImportDepth+1; i++ {
		files[fmt.Sprint(i, ".md")] = fmt.Sprintf("Next: @%d.md", i+1)
	}
	repo := gittest.New(t)
	head := repo.Commit(files)
	for _, submodule := range []string{"vendor", ".cursor/rules"} {
		repo.Git("update-index", "--add", "--cacheinfo", "160000,"+head+","+submodule)
	}
	tree, err := repo.Open().Tree(t.Context(), repo.Git("write-tree"))
	if err != nil {
		t.Fatal(err)
	}
	book, err := rules.Load(t.Context(), tree, tiers.DefaultPolicy(), isNote)
	if err != nil {
		t.Fatal(err)
	}
	m := team{book, t}
	_, loaded := rules.Pack(m.docs("a.go"), 1<<30, 1, "")
	var missed []string
	for _, file := range loaded {
		if len(file.LeftOut) > 0 {
			missed = append(missed, file.Path)
		}
	}
	if got := strings.Join(missed, " "); got != "logo.bin vendor/rules/a.md 6.md REVIEW.md .cursor/rules" {
		t.Errorf("left out: %s", got)
	}
	m.guards(true, "6.md vendor")
	m.warns(".cursor/rules:0 not loaded: in a submodule", "6.md:0 not loaded: past the limit of 5 levels", "AGENTS.md:201 this entry file has 201 lines",
		"REVIEW.md:0 not loaded: past the limit of 1 MiB", "logo.bin:0 not loaded: not text", "vendor/rules/a.md:0 not loaded: in a submodule")
}

func TestOfTooManyFilesTheGeneralOnesLoad(t *testing.T) {
	files := gittest.Files{"REVIEW.md": "Root."}
	for i := range rules.MaxFiles + 2 {
		files[fmt.Sprintf("A/.claude/rules/%04d.md", i)] = "Same."
	}
	_, loaded := rules.Pack(load(t, files).docs("A/x.go"), 1<<30, 1, "")
	want := "[{REVIEW.md []} {A/.claude/rules/0000.md []} {A/.claude/rules/1999.md [(the whole file: past the limit of 2000 files, which leaves 3 rule files for this folder unread)]}]"
	if got := fmt.Sprint(loaded); got != want {
		t.Errorf("loaded %s", got)
	}
}
