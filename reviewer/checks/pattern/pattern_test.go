package pattern

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func joined(t *rapid.T, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most).Draw(t, "pieces"), "")
}

func TestShortcutsFindWhatAPlainSearchDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := joined(t, 80, "foo", "Foo", "bar", "a", "é", ".", "(", " ", "\n")
		indexed := Index(source.New("notes", text))
		for range 20 {
			expr := joined(t, 4, "foo", "(?i:foo)", `bar\.`, "(foo|bar)", "(a|é)+", `\w+`, `\s*`, `\b`, "^", "$", ".*", "[^a]", "a?", "|bar", "(foo ){2}")
			re := regexp.MustCompile("(?m)" + expr)
			want := slices.DeleteFunc(re.FindAllStringIndex(text, -1), func(m []int) bool { return m[0] == m[1] })
			got, err := New(regexp.MustCompile(expr), source.Code).Find(indexed)
			if err != nil || !slices.EqualFunc(got, want, func(g Match, w []int) bool { return g.Start == w[0] && g.End == w[1] }) {
				t.Fatalf("%q in %q: got %v, %v, want %v", expr, text, got, err, want)
			}
		}
	})
}

func TestMatchesStayInsideAnyText(t *testing.T) {
	p := New(regexp.MustCompile(`a\S`), source.Code|source.String)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := joined(t, 40, "a", "f", "r", "R", `"`, `"""`, "'", "`", "${", "{", "}", "(", ")", "/", "/*", "*/", "#", "<", ">", `\`, " ", "\n", "\r", "\xff")
			for _, ext := range strings.Fields("py ts tsx go rs cpp cs swift sh html") {
				file, end := source.New("a."+ext, text), 0
				for _, r := range file.Regions() {
					if r.Start < end || r.End > len(text) {
						t.Fatalf("%s regions of %q: %v", ext, text, file.Regions())
					}
					end = r.End
				}
				found, _ := p.Find(Index(file))
				if slices.ContainsFunc(found, func(m Match) bool { return text[m.Start] != 'a' || m.End > len(text) }) {
					t.Fatalf("%s matches in %q: %v", ext, text, found)
				}
			}
		}
	})
}
