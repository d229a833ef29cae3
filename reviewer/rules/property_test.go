package rules

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/proptest"
	"github.com/tiergate/tiergate/tiers"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var names = strings.Fields(`AGENTS.md CLAUDE.md a/AGENTS.md .claude .claude/rules .claude/rules/r.md .claude/rules/sub .claude/agents/code-reviewer.md
	a/.cursor/rules/c.mdc docs docs/rules/d.md docs/x.md hand hand/h.md a b a/x.md b/x.md b/rules b/rules/x.md x.md README.md PLAN.md`)

// drawFile is a fast-import command, which unlike a work tree can put a file
// where a folder or a link was.
func drawFile(t *rapid.T, name string) string {
	other := rapid.SampledFrom(names)
	mode, text := git.Regular, fmt.Sprintf("Text %d of %s. @%s [l](%s)", rapid.IntRange(0, 9).Draw(t, "text"), name, other.Draw(t, "import"), other.Draw(t, "link"))
	if rapid.IntRange(0, 9).Draw(t, "kind") < 3 || !strings.Contains(name, ".md") {
		mode, text = git.Symlink, strings.Repeat("../", strings.Count(name, "/"))+other.Draw(t, "target")
	}
	return fmt.Sprintf("M %s inline %s\ndata %d\n%s\n", mode, name, len(text), text)
}

func TestOnlyGuardedPathsChangeTheRules(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(nil)
	local := repo.Open()
	policy := tiers.DefaultPolicy()
	policy.Rules = tiers.Globs{"hand/*.md"}
	ctx := t.Context()

	rapid.Check(t, func(t *rapid.T) {
		build := func(commands string) (*git.Tree, *Book, string) {
			cmd := exec.Command("git", "fast-import", "--quiet", "--force")
			cmd.Dir, cmd.Stdin = repo.Dir, strings.NewReader("commit refs/heads/drawn\nmark :1\ncommitter a <a@example.com> 0 +0000\ndata 0\n"+commands+"\nget-mark :1\n")
			commit, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			tree, err := local.Tree(ctx, strings.TrimSpace(string(commit)))
			if err != nil {
				t.Fatal(err)
			}
			book, err := Load(ctx, tree, policy, func(path string) bool { return path == "PLAN.md" })
			if err != nil {
				t.Fatal(err)
			}
			parts, loaded := Pack(book.For([]string{"a/f", "b/f"}, tiers.T0, tiers.Dimensions), 1<<30, 1, "")
			return tree, book, fmt.Sprint(book.Role(), parts, loaded)
		}
		base := ""
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 3, 12).Draw(t, "files") {
			base += drawFile(t, name)
		}
		tree, book, before := build(base)
		if strings.Contains(before, "of PLAN.md.") {
			t.Fatalf("the plan loaded:\n%s", before)
		}
		change := ""
		for _, name := range names {
			// To write a path is also to delete whatever is in its way.
			if !book.Guards(name) && !slices.ContainsFunc(tree.Paths(), func(p string) bool { return (within(name, p) || within(p, name)) && book.Guards(p) }) {
				change += rapid.SampledFrom([]string{drawFile(t, name), "D " + name + "\n"}).Draw(t, "change")
			}
		}
		if _, _, after := build(base + change); after != before {
			t.Fatalf("unguarded changes\n%s\nturned\n%s\ninto\n%s", change, before, after)
		}
	})
}

// docOf parses text as a Cursor rule, with no repository behind it.
func docOf(text string) (*source, []*Doc) {
	l := loader{book: &Book{byFolder: map[string][]*Doc{}}, originals: map[string]*body{}}
	src := l.parse("r.mdc", git.Decode([]byte(text)))
	l.book.bind([]start{{root{place: place{kind: cursorFile}}, src}})
	return src, l.book.For([]string{"a/b.ts"}, tiers.T0, tiers.Dimensions)
}

func TestEveryWordIsSentOrItsHeadingReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, sizes := "", rapid.SliceOfN(rapid.IntRange(1, 80), 1, 12).Draw(t, "sections")
		for i, size := range sizes {
			text += fmt.Sprintf("%s H%d\n%s\n", strings.Repeat("#", 1+size%3), i, strings.Repeat(fmt.Sprintf("<é%d> ", i), size))
		}
		_, docs := docOf(text)
		budget, maxParts := rapid.IntRange(0, 900).Draw(t, "budget"), rapid.IntRange(1, 4).Draw(t, "parts")
		parts, loaded := Pack(docs, budget, maxParts, "never")
		if len(parts) > maxParts || slices.ContainsFunc(parts, func(part string) bool { return model.EstimateTokens(part) > budget }) {
			t.Fatalf("over budget: %q", parts)
		}
		var want []string
		for i, size := range sizes {
			if sent := strings.Count(strings.Join(parts, ""), fmt.Sprintf("<é%d>", i)); sent != size {
				want = append(want, fmt.Sprint("H", i))
			}
		}
		if !slices.EqualFunc(loaded[0].LeftOut, want, func(got, want string) bool { return strings.TrimSuffix(got, " (in part)") == want }) {
			t.Fatalf("left out %q, want %q", loaded[0].LeftOut, want)
		}
	})
}

func FuzzRuleFile(f *testing.F) {
	f.Add("---\nglobs: **/a/*.ts, {b,c}\ntiers: [T0]\n---\n# A\n@a.md [x](mdc:b.md)\n\nB\n==\n```\n# c\n```", "a md x", 40)
	f.Add("---\ndescription: >\n  x\n---\n[a][b] don't…\n\n[b]: <c d.md>\n#\n> ## q", "don't ... b c d md", 0)
	f.Fuzz(func(t *testing.T, text, quote string, budget int) {
		src, docs := docOf(text)
		if src.body.missing != "" {
			return
		}
		inFile := func(line int) bool { return src.body.firstLine <= line && line <= src.body.lastLine() }
		for _, ref := range src.refs {
			if !inFile(ref.line) {
				t.Errorf("%s is on line %d", &ref, ref.line)
			}
		}
		joined := ""
		for _, s := range src.body.sections() {
			joined += s.text
		}
		if joined != src.body.text {
			t.Errorf("the sections make %q of %q", joined, src.body.text)
		}
		parts, _ := Pack(docs, budget, 3, quote)
		if slices.ContainsFunc(parts, func(part string) bool { return model.EstimateTokens(part) > budget }) {
			t.Errorf("over %d tokens: %q", budget, parts)
		}
		if _, line, ok := Locate(docs, quote); ok && !inFile(line) {
			t.Errorf("%q is on line %d", quote, line)
		}
	})
}
