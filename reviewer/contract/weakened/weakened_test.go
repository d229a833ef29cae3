package weakened_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/contract/weakened"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/proptest"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var errNoTree = errors.New("no tree")

func noTree(context.Context) (*git.Tree, error) { return nil, errNoTree }

// changeOf builds a change without git, which the property tests could not afford.
func changeOf(before, after gittest.Files) *git.Change {
	sideOf := func(files gittest.Files, path string) git.Side {
		text, ok := files[path]
		if !ok {
			return git.Side{Entry: git.Entry{Mode: git.Absent}}
		}
		return git.Side{Path: path, Entry: git.Entry{Mode: git.Regular}, Text: git.Decode([]byte(text))}
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	change := &git.Change{}
	for _, path := range slices.Sorted(maps.Keys(both)) {
		f := &git.File{Path: path, Old: sideOf(before, path), New: sideOf(after, path)}
		if f.Edits = git.Compare(f.Old.Lines, f.New.Lines); len(f.Edits) > 0 {
			change.Files = append(change.Files, f)
		}
	}
	return change
}

func find(t rapid.TB, before, after gittest.Files) []tiers.Finding {
	found, err := weakened.Find(context.Background(), changeOf(before, after), noTree)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func only(t *testing.T, before, after string) tiers.Finding {
	t.Helper()
	found := find(t, gittest.Files{"a.test.js": before}, gittest.Files{"a.test.js": after})
	if len(found) != 1 {
		t.Fatalf("want one finding, got %+v", found)
	}
	return found[0]
}

// dialect formats a test from its name, its number and its skip mark.
type dialect struct{ path, test, skip string }

var dialects = []dialect{
	{"p%d_test.go", "func Test%[1]s(t *testing.T) {\n%[3]s\tassert.Equal(t, %[2]d, F%[2]d()) //nolint:mnd\n}\n", "\tt.Skip()\n"},
	{"test_p%d.py", "%[3]sdef test_%[1]s():\n    assert f%[2]d() == %[2]d  # noqa\n", "@pytest.mark.skip\n"},
	{"p%d.test.ts", "it%[3]s('%[1]s', () => {\n  // @ts-ignore\n  expect(f%[2]d()).toBe(%[2]d);\n});\n", ".skip"},
	{"p%d_spec.rb", "%[3]sit '%[1]s' do\n  expect(f%[2]d).to eq(%[2]d)\nend\n", "x"},
	{"P%dTest.java", "%[3]s@Test\nvoid %[1]s() {\n  assertEquals(%[2]d, f%[2]d());\n}\n", "@Disabled\n"},
	{"p%d.rs", "#[test]\n%[3]sfn %[1]s() {\n    assert_eq!(f%[2]d(), %[2]d);\n}\n", "#[ignore]\n"},
}

func (d dialect) write(name string, number int, skipped bool) string {
	if !skipped {
		d.skip = ""
	}
	return fmt.Sprintf(d.test, name, number, d.skip)
}

func TestMovingAndRenamingFindsNothingAndHidesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom(dialects).Draw(t, "dialect")
		skipped := rapid.SliceOfN(rapid.Bool(), 1, 8).Draw(t, "skipped")
		path := func() string { return fmt.Sprintf(d.path, rapid.IntRange(0, 2).Draw(t, "file")) }
		before, after, short := gittest.Files{}, gittest.Files{}, gittest.Files{}
		var order []int
		for i, skip := range skipped {
			before[path()] += d.write(fmt.Sprint("Old", i), i, skip)
			order = append(order, i)
		}
		indent := strings.Repeat(" ", rapid.IntRange(0, 4).Draw(t, "indent"))
		for _, i := range rapid.Permutation(order).Draw(t, "order") {
			to, name := path(), fmt.Sprint(rapid.SampledFrom([]string{"Old", "New"}).Draw(t, "name"), i)
			for line := range strings.Lines(d.write(name, i, skipped[i])) {
				after[to] += indent + line
				if i > 0 {
					short[to] += indent + line
				}
			}
		}
		if found := find(t, before, after); len(found) > 0 {
			t.Fatalf("a move found %+v", found)
		}
		// An emptied Rust file stays, since deleting it would delete the subject as well.
		for name := range before {
			short[name] += "\n"
		}
		if found := find(t, before, short); len(found) != 1 || !strings.Contains(found[0].Detail, "Old0") {
			t.Fatalf("a move that drops Old0 found %+v", found)
		}
	})
}

func TestBrokenCodeGivesFindingsThatLieInTheFile(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\n", "\n", " ", "(", ")", "{", "}", "[", `"`, "'", "`", "${", "/", "/*", "//", "#", "\\", `"""`, `r#"`, "<<~A", "%w(", "=begin", "é", ".",
		"it(", "it.skip(", "it 'a' do", "end", "def test_a():", "func TestA(", "@Test", "void a(", "#[test]", "fn a", "@", "expect(", "assert ", "t.Fatal(",
		"# noqa", "//nolint", "#[allow(", "@Disabled", "skip",
	}), 0, 40)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
		for _, d := range dialects {
			path := fmt.Sprintf(d.path, 0)
			for _, f := range find(t, gittest.Files{path: before}, gittest.Files{path: after}) {
				text := after
				if f.Removed {
					text = before
				}
				if f.Line < 1 || f.EndLine < f.Line || f.EndLine > strings.Count(text, "\n")+1 {
					t.Fatalf("%+v lies outside %q", f, text)
				}
			}
		}
	})
}

func TestAWaiverCoversExactlyWhatWent(t *testing.T) {
	const (
		adds, divides = "it('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n", "it('divides', () => {\n  expect(div(8, 4)).toBe(2);\n});\n"
		opening, end  = "it('parses', () => {\n", "});\n"
		host, port    = "  expect(url.host).toBe('a');\n", "  expect(url.port).toBe(80);\n"
		above         = "import x from 'x';\n\n"
	)
	skip := func(test string) string { return strings.Replace(test, "it(", "it.skip(", 1) }
	for name, c := range map[string]struct{ before, after, worse string }{
		"deleted":     {adds + divides, divides, "\n"},
		"assertions":  {opening + host + port + end, opening + port + end, opening + end},
		"skipped":     {adds + divides, skip(adds) + divides, adds + skip(divides)},
		"suppression": {adds + divides, "// @ts-ignore\n" + adds + divides, adds + "// @ts-ignore\n" + divides},
	} {
		first := only(t, c.before, c.after)
		if first.Rule != tiers.WeakenedRules+name {
			t.Errorf("%s: the rule is %s", name, first.Rule)
		}
		if shifted := only(t, above+c.before, above+c.after); shifted.Code != first.Code || shifted.Line != first.Line+2 {
			t.Errorf("%s: shifting the lines turned %+v into %+v", name, first, shifted)
		}
		if only(t, c.before, c.worse).Code == first.Code {
			t.Errorf("%s: the waiver would cover a different loss", name)
		}
	}
}

func TestAuthorsTextIsMaskedAndCut(t *testing.T) {
	token := "ghp_" + "u8jzPde0IgxLd6GncfBAepfJBd0Kh8oOOL8d"
	f := only(t, "it('takes `"+token+"` "+strings.Repeat("é", 500)+"', () => {});\n", "\n")
	for _, text := range []string{f.Quote, f.Detail} {
		if strings.Contains(text, token) || !strings.Contains(text, secrets.Placeholder) || len(text) > 400 || !utf8.ValidString(text) {
			t.Errorf("unsafe text: %q", text)
		}
	}
	if strings.Count(f.Detail, "`") != 2 {
		t.Errorf("the name broke out of its code span: %s", f.Detail)
	}
}

func TestAnUnreadableHeadIsAnError(t *testing.T) {
	before := gittest.Files{"pkg/other.go": "package pkg\n", "pkg/a_test.go": dialects[0].write("A", 1, false)}
	if _, err := weakened.Find(t.Context(), changeOf(before, nil), noTree); !errors.Is(err, errNoTree) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkFind edits 150 files of about 300 lines, a third of them with 80 tests each.
func BenchmarkFind(b *testing.B) {
	unmarked := strings.NewReplacer("//nolint:mnd", "", "# noqa", "", "// @ts-ignore", "")
	for _, name := range []string{"ordinary", "weakened"} {
		before, after := gittest.Files{}, gittest.Files{}
		for i := range 150 {
			d, path := dialects[i/3%3], fmt.Sprintf("src/p%d.ts", i)
			for n := range 80 {
				text := fmt.Sprintf("export function f%d(input: string) {\n  // A comment.\n  return lookUp(input, 'key');\n}\n", n)
				if i%3 == 0 {
					path, text = fmt.Sprintf(d.path, i), d.write(fmt.Sprint("Case", n), 100*i+n, false)
				}
				if n != 40 {
					text = unmarked.Replace(text)
				}
				before[path] += text
				if n%20 == 0 {
					text = strings.NewReplacer("())", "(x))", "() ==", "(x) ==", "lookUp", "search").Replace(text)
				}
				if name == "ordinary" || n != 7 || i%30 != 0 {
					after[path] += text
				}
			}
		}
		change := changeOf(before, after)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found, err := weakened.Find(b.Context(), change, noTree); err != nil || (len(found) == 0) != (name == "ordinary") {
					b.Fatalf("%d findings, error %v", len(found), err)
				}
			}
		})
	}
}
