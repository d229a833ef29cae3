package tiers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/tiers"
)

func TestCodeOwners(t *testing.T) {
	rules := tiers.ParseCodeOwners(strings.Split(`* @all
*.js @js # a comment
/build/logs/ @acme/ops
docs/* @docs
apps/ @apps
/apps/free
/app/[id]/ @routes
my\ file @spaced
!negated @nobody
/odd not-an-owner
/mail someone@example.com`, "\n"))
	for path, want := range map[string]string{
		"a.go": "[all]", "x/a.js": "[js]", "build/logs/x/y": "[acme/ops]", "x/build/logs/y": "[all]", "docs/a": "[docs]", "docs/deep/a": "[all]",
		"x/apps/a": "[apps]", "apps/free/a": "[]", "app/[id]/page": "[routes]", "app/i/page": "[all]", "my file": "[spaced]", "odd": "[all]", "mail": "[]",
	} {
		if got := fmt.Sprint(rules.Of(path)); got != want {
			t.Errorf("%s is owned by %s, want %s", path, got, want)
		}
	}
}

func FuzzTheLastCodeOwnersLineWins(f *testing.F) {
	f.Add("/a/** @x\n[b @y\n\\", "a/b")
	f.Fuzz(func(t *testing.T, text, path string) {
		lines := strings.Split(text, "\n")
		tiers.ParseCodeOwners(lines).Of(path)
		if got := fmt.Sprint(tiers.ParseCodeOwners(append(lines, "* @last")).Of("a/b")); got != "[last]" {
			t.Fatalf("after %q, the owners are %s", text, got)
		}
	})
}
