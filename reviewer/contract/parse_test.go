package contract

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/proptest"
	"github.com/tiergate/tiergate/tiers"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var todoForms = []string{
	"-\u00a0[x]\u00a0T\n\u00a0 Verify:\u00a0go\u00a0test ./a/*\n  Expect: ok a",
	"- [x] T\n  Verify: go test ./a/*\n  Expect: ok a",
	"* [X] T\r\n    - **Verify:** `go test ./a/*`\r\n    - **Expect**: \"ok a\"\r\n",
	"1. [x] T\n\n   `verify:` go test ./a/*\n   _EXPECTED:_ the output has `ok a`",
	"- [x] T\n  `Verify: go test ./a/*`\n  `Expect: ok a`",
	"- [x] T — Verify: `go test ./a/*` → Expect: `ok a`",
	"- [x] T\n      Verify:\n      ```sh\n      $ go test ./a/*\n      ```\n      Expect:\n      ~~~\n      ok a\n      ~~~",
	"- [x] T\n  **Verify:** ```bash\n  go test ./a/*\n  ```\n  Expect:\n    ok a\n\nMore words.",
	"- [x] T\n  ```\n  Verify: go test ./a/*\n  Expect: ok a\n  ```",
	"### [x] T\n**Verify:**\n- `go test ./a/*`\n\n**Expect:** 'ok a'",
	"- [x] T\n  Verify: go test ./a/*\n  **Expect: ok a**",
}

func TestTheWaysPeopleTypeATodo(t *testing.T) {
	for _, form := range todoForms {
		items := checkboxes("a.md", outline(git.Decode([]byte(form)).Lines))
		if len(items) != 1 || items[0].Text != "T" || !items[0].Done || !reflect.DeepEqual(items[0].Steps, []Step{{Command: "go test ./a/*", Expect: []string{"ok a"}}}) {
			t.Errorf("%q reads as %+v", form, *items[0])
		}
	}
}

func TestAFeatureStepIsACommandOnlyIfItPlainlyIsOne(t *testing.T) {
	for step, want := range map[string]string{
		`"npm test -- login"`: "npm test -- login", `"Step 2: Run ./e2e.sh"`: "./e2e.sh", "\"Verify: `just e2e` Expect: ok\"": "just e2e ok",
		`{"step": "It builds", "command": "just build", "expect": "done"}`: "just build done", `"grep -q 'a and b' out"`: "grep -q 'a and b' out",
		"\"Run `npm start` and see the page\"": "npm start person", `"Verify: cat out.txt Expect: ok"`: "cat out.txt ok",
		`"test login"`: "person", `"go to the page"`: "person", `"make sure it works"`: "person", "\"`Save` is disabled\"": "person",
		`"curl /health returns 200"`: "person", `"Verify: user sees it"`: "person", `"Expect: ok"`: "person", `{"step": "Look"}`: "person", `7`: "person",
	} {
		item := feature(fields{"steps": json.RawMessage("[" + step + "]")})
		got := append([]string{item.Steps[0].Command}, item.Steps[0].Expect...)
		if item.Manual() {
			got = append(got, "person")
		}
		if oneLine(strings.Join(got, " ")) != want {
			t.Errorf("%s reads as %+v", step, item.Steps)
		}
	}
}

var planForms = map[string]string{
	"---\nscope: [a/**, \"b c/*.{ts,tsx}\", **/*.go] # why\n---":                                 "[**/*.go a/** b c/*.{ts,tsx}]",
	"---\nScope:\n- ./a/\n  # none\n- !a/gen\nowner: me\n---\n## Files\n- b.go":                  "[!a/gen a]",
	"---\nscope: the billing rewrite\n---":                                                       "[]",
	"## Files to Modify/Create\n- Create: `a.go`, `b.go:10-20` - uses `c.go`\n## Next\n- `d.go`": "[a.go b.go]",
	"Files\n-----\n| Action | File |\n|---|---|\n| Edit | [`a/b.go`](x) |\n| New | Makefile |":   "[Makefile a/b.go]",
	"## Files\n**New files:**\n- **a/b.go** (new)\n- src/**\n```\nc/d.go\n```\n### `e.go`":       "[a/b.go c/d.go e.go src/**]",
	"## Scope\n- Node.js upgrade, as in `a.go`\n- N/A\n### Out of scope\n- `b/`":                 "[]",
}

func TestTheWaysPeopleWriteAScope(t *testing.T) {
	for form, want := range planForms {
		if got := parseTerms(git.Decode([]byte(form)), tiers.DefaultPolicy().Contract.Adapter.ScopeHeadings).scope; fmt.Sprint(got) != want {
			t.Errorf("%q has the scope %v, want %s", form, got, want)
		}
	}
}

func TestNamedPlan(t *testing.T) {
	if got := NamedPlan("Test plan: none\r\n- **Plan:** `b.md`, [a](docs/a.md#top)\r\nPlan: <!-- path -->\nPlan: c.md (phase 2)"); got != "b.md\nc.md\ndocs/a.md" {
		t.Errorf("%q", got)
	}
}

// edited reads a change that replaces one file's text.
func edited(t rapid.TB, path string, before, after []byte) *Contract {
	f := &git.File{Path: path, Old: git.Side{Path: path, Text: git.Decode(before)}, New: git.Side{Path: path, Text: git.Decode(after)}}
	f.Edits = git.Compare(f.Old.Lines, f.New.Lines)
	c, err := Read(context.Background(), Input{Policy: tiers.DefaultPolicy(), Change: &git.Change{Files: []*git.File{f}}, Trusted: &git.Tree{}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOnlyAFlipGoesUnremarked(t *testing.T) {
	type entry struct {
		Description string   `json:"description"`
		Steps       []string `json:"steps"`
		Passes      bool     `json:"passes"`
	}
	word := rapid.StringMatching(`[ab]{1,2}`)
	entries := rapid.Custom(func(t *rapid.T) entry {
		return entry{word.Draw(t, "description"), rapid.SliceOfN(word, 1, 2).Draw(t, "steps"), rapid.Bool().Draw(t, "passes")}
	})
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfN(entries, 1, 6).Draw(t, "list")
		before, _ := json.Marshal(list)
		list = rapid.Permutation(list).Draw(t, "order")
		var claims, findings int
		switch rapid.IntRange(0, 3).Draw(t, "edit") {
		case 1:
			list[0].Passes, claims = !list[0].Passes, 1
		case 2:
			list[0].Steps, list[0].Passes, findings = []string{"easier"}, false, 1
		case 3:
			list, findings = list[1:], 1
		}
		after, _ := json.MarshalIndent(map[string][]entry{"all": list}, "", "\t")
		if c := edited(t, "features.json", before, after); min(len(c.findings), 1) != findings || findings == 0 && len(c.claims) != claims {
			t.Fatalf("claims %v, findings %+v", c.claims, c.findings)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`[{"description": "a", "passes": false}]`, `{"features": [{"id": 1, "description": "a", "status": "passing", "steps": [{"run": "b"}]}, null]}`)
	for _, form := range todoForms {
		f.Add(strings.ReplaceAll(todoForms[0], "[x]", "[ ]"), form)
	}
	for form := range planForms {
		f.Add("", form)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, path := range []string{"features.json", "docs/todo/active/a.md", "docs/plan/active/a.md"} {
			c := edited(t, path, []byte(before), []byte(after))
			promised, _ := c.Examine([]tiers.File{{Path: "a.go"}})
			for _, claim := range promised.Claims {
				if claim.Status != tiers.ClaimWithdrawn && !claim.Manual && len(claim.Commands) == 0 {
					t.Fatalf("evidence would prove a claim with nothing to run: %+v", claim)
				}
			}
			if same := edited(t, path, []byte(after), []byte(after)); len(same.claims) > 0 {
				t.Fatalf("no change claims %+v", same.claims[0])
			}
		}
	})
}
