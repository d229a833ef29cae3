package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/rules"
)

func TestOneTextIsSentOnceWithEveryScope(t *testing.T) {
	m := load(t, gittest.Files{"AGENTS.md": "Be kind.\n", "a/AGENTS.md": "Use tabs.\n", "b/CLAUDE.md": "Use tabs.\n"})
	parts, loaded := rules.Pack(slices.Concat(m.docs("b/x"), m.docs("a/x"), m.docs("b/y")), 1000, 3, "")
	want := `=== Rule file: AGENTS.md ===
Applies to: all files

Be kind.

=== Rule file: a/AGENTS.md ===
Applies to: all files under a/
Applies to: all files under b/

Use tabs.
`
	if !slices.Equal(parts, []string{want}) || fmt.Sprint(loaded) != "[{AGENTS.md []} {a/AGENTS.md []} {b/CLAUDE.md []}]" {
		t.Errorf("%v\n%s", loaded, parts)
	}
	if a, b := m.docs("a/x")[1], m.docs("b/x")[1]; a.Digest == b.Digest {
		t.Error("two scopes share a digest")
	}
	if parts, loaded := rules.Pack(nil, 1000, 3, ""); parts != nil || loaded != nil {
		t.Errorf("no docs gave %q, %v", parts, loaded)
	}
}

func TestALargeFileIsSplitAndThenChosenFrom(t *testing.T) {
	const sections = 110
	var text strings.Builder
	for i := range sections {
		rule := "Keep functions small."
		if i == 90 {
			rule = "Use soft deletes for invoices."
		}
		fmt.Fprintf(&text, "## Topic %d\n\n%s\n\n```sh\n# no heading\n```\n%s\n\n", i, rule, strings.Repeat("General advice. ", 35))
	}
	docs := load(t, gittest.Files{"AGENTS.md": "# Rules\n\n" + text.String()}).docs("a.go")

	parts, loaded := rules.Pack(docs, 8000, 4, "")
	if all := strings.Join(parts, ""); len(parts) != 4 && len(parts) != 3 || loaded[0].LeftOut != nil || strings.Count(all, "## Topic") != sections {
		t.Fatalf("%d parts, left out %v", len(parts), loaded)
	}
	if !strings.HasPrefix(parts[1], "=== Rule file: AGENTS.md ===\nApplies to: all files\n\n\n[… > Rules > Topic ") {
		t.Errorf("the second part begins %.100q", parts[1])
	}

	parts, loaded = rules.Pack(docs, 1000, 1, "+ hardDelete(invoice)")
	if len(parts) != 1 || !strings.Contains(parts[0], "soft deletes") {
		t.Fatalf("chose %q", parts)
	}
	for i := range sections {
		heading := fmt.Sprint("Topic ", i)
		if sent := strings.Contains(parts[0], "## "+heading+"\n"); sent == slices.Contains(loaded[0].LeftOut, heading) {
			t.Errorf("%s: sent is %v, and the report disagrees", heading, sent)
		}
	}
}

func TestAQuotedRuleIsFoundAndAnInventedOneIsNot(t *testing.T) {
	docs := load(t, gittest.Files{"CLAUDE.md": link + "docs/team.md", "docs/team.md": `---
tiers: T0
---

# Rules
- **Never** call ` + "`session.delete()`" + ` on billing
  rows; set the [deleted_at](../schema.sql) column instead.
- Don’t log request bodies. Avoid enums.
- Handlers must not open their own database connections.
- Tests use real containers, which the helpers in the test package start for you, and clean up after themselves.
- 不要在循环中查询数据库。
`}).docs("a.go")
	for quote, want := range map[string]int{
		`"never call session.delete() on billing rows"`: 6,
		"set the deleted_at column instead":             7,
		"Never call session.delete() on rows":           6,
		"Don't  log request bodies":                     8,
		"Avoid enums.":                                  8,
		"Tests use real containers … and clean up":      10,
		"在循环中查询":                                        11,

		"":                                   0,
		"request bodies":                     0,
		"Never call session.flush() on rows": 0,
		"Handlers must open their own database connections":     0,
		"Handlers must ... open their own database connections": 0,
		"Don't log request bodies enums handlers":               0,
		"Always validate input at the boundary":                 0,
	} {
		path, line, ok := rules.Locate(docs, quote)
		if line != want || ok != (want > 0) || ok && path != "docs/team.md" {
			t.Errorf("%q is at %s:%d, want line %d", quote, path, line, want)
		}
	}
}
