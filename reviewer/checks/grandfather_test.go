package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestOnlyIntroducedViolationsCount(t *testing.T) {
	const old = "row = load()\nsession.delete(row)\ndone()\n"
	was := files{"app/a.py": old}
	tell(t, `
tiers: {T3: {paths: app/tools}}
checks: [{id: c, forbid: 'session\.delete\(', paths: app, tiers: [T0]}]`, []story{
		{"lines shift", was, files{"app/a.py": "import x\n" + old}, nil},
		{"re-indented", was, files{"app/a.py": "if x:\n  " + strings.ReplaceAll(old, "\n", "\n  ")}, nil},
		{"re-wrapped and commented", was, files{"app/a.py": "row = load()\nsession.delete(\n  row,  # why\n)\n"}, nil},
		{"file renamed", was, files{"app/a.py": gone, "app/b.py": old}, nil},
		{"variable renamed", was, files{"app/a.py": strings.ReplaceAll(old, "row", "order")}, nil},
		{"moved to another file", was, files{"app/a.py": "done()\n", "app/b.py": "def f():\n  session.delete(row)\n"}, nil},
		{"copied above", was, files{"app/a.py": "session.delete(row)\n" + old}, at("app/a.py:1")},
		{"copied to another file", was, files{"app/0.py": old}, at("app/0.py:2")},
		{"given another argument", was, files{"app/a.py": "row = load()\nsession.delete(user)\n"}, at("app/a.py:2")},
		{"doubled on its line", was, files{"app/a.py": "row = load()\nsession.delete(row); session.delete(row)\n"}, at("app/a.py:2")},
		{"traded for another", was, files{"app/a.py": "done()\n", "app/b.py": "session.delete(user)\n"}, at("app/b.py:1")},
		{"uncommented", files{"app/a.py": "# session.delete(row)\n"}, files{"app/a.py": "session.delete(row)\n"}, at("app/a.py:1")},
		{"comment opener removed", files{"app/a.js": "/*\n" + old + "// */\n"}, files{"app/a.js": old + "// */\n"}, at("app/a.js:2")},
		{"renamed into the paths", files{"lib/a.py": old}, files{"lib/a.py": gone, "app/a.py": old}, at("app/a.py:2")},
		{"renamed into the tiers", files{"app/tools/a.py": old}, files{"app/tools/a.py": gone, "app/a.py": old}, at("app/a.py:2")},
	})
}

// program is the lines of some files.
type program [3][]string

func drawProgram(t *rapid.T) (p program) {
	line := rapid.SampledFrom([]string{
		"session.delete(a)", "session.delete(b)", "session.delete(\n  c)", "# session.delete(a)", "s = 'session.delete(b)'", "work()", "",
	})
	for i := range p {
		p[i] = rapid.SliceOfN(line, 1, 10).Draw(t, "file")
	}
	return p
}

func (p program) shuffled(t *rapid.T) (q program) {
	for _, line := range rapid.Permutation(slices.Concat(p[:]...)).Draw(t, "order") {
		i := rapid.IntRange(0, len(q)-1).Draw(t, "into")
		q[i] = append(q[i], strings.Repeat(" ", rapid.IntRange(0, 2).Draw(t, "indent"))+line)
	}
	return q
}

func (p program) becoming(t *rapid.T, q program) []string {
	change := &git.Change{}
	for i := range p {
		side := func(lines []string) git.Side {
			return git.Side{Path: fmt.Sprintf("%d.py", i), Text: git.Decode([]byte(strings.Join(lines, "\n") + "\n"))}
		}
		before, after := side(p[i]), side(q[i])
		change.Files = append(change.Files, &git.File{Path: after.Path, Old: before, New: after, Edits: git.Compare(before.Lines, after.Lines)})
	}
	return places(must(checks.Run(t.Context(), checks.Input{Policy: parse(noDelete), Change: change})).Findings)
}

func TestNoRearrangementIntroducesAViolation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		if found := p.becoming(t, p.shuffled(t)); len(found) > 0 {
			t.Fatalf("findings at %q", found)
		}
	})
}

func TestNoRearrangementHidesACopy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		copies := rapid.SliceOfN(rapid.SampledFrom([]string{"session.delete(a)", "session.delete(fresh)"}), 1, 4).Draw(t, "copies")
		grown := p
		grown[0] = slices.Concat(p[0], copies)
		if found := p.becoming(t, grown.shuffled(t)); len(found) != len(copies) {
			t.Fatalf("findings at %q for %d added", found, len(copies))
		}
	})
}

func TestTheFindingLandsOnTheCopy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		i := rapid.IntRange(0, len(p)-1).Draw(t, "file")
		n := rapid.IntRange(0, len(p[i])).Draw(t, "place")
		q := p
		q[i] = slices.Insert(slices.Clone(p[i]), n, "\tsession.delete(a)")
		want := fmt.Sprintf("%d.py:%d", i, strings.Count(strings.Join(q[i][:n+1], "\n"), "\n")+1)
		if found := p.becoming(t, q); !slices.Equal(found, at(want)) {
			t.Fatalf("findings at %q, want %s", found, want)
		}
	})
}
