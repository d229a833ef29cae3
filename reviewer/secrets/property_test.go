package secrets

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestMaskHidesWhatFindReportsAndNoMore(t *testing.T) {
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{pat, stripe, appToken, pem, "secret = " + opaque, marker("BEGIN"), "\n", "\r\n", "\xff", ordinary}),
		rapid.StringN(0, 20, -1),
	)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), " ")
		lines := strings.Split(text, "\n")
		found, masked := Find("a.txt", lines), Mask("a.txt", lines)
		if len(masked) != len(lines) {
			t.Fatalf("%d lines became %d", len(lines), len(masked))
		}
		all := strings.Join(masked, "\n")
		for _, planted := range []string{pat, stripe, appToken, opaque, keyBody[:64]} {
			if strings.Contains(all, planted) {
				t.Fatalf("%q is still there", planted)
			}
		}
		for i := range lines {
			reported := slices.ContainsFunc(found, func(s Secret) bool { return s.Line <= i+1 && i+1 <= s.EndLine })
			if changed := masked[i] != lines[i]; changed != reported && lines[i] != "" {
				t.Fatalf("line %d: masked is %t, reported is %t", i+1, changed, reported)
			}
		}
	})
}

// This is what makes it safe to try rules only at keywords, and to upgrade gitleaks.
func TestEveryRuleIsReachedFromItsKeywords(t *testing.T) {
	set := loadRules()
	for i, r := range set.Rules {
		if r.Regex == "" {
			continue
		}
		t.Run(r.ID, func(t *testing.T) {
			whole := regexp.MustCompile(r.Regex)
			// The generator cannot aim at a word boundary, fills a dot that a rule left
			// unescaped with anything, and folds k and s to letters outside ASCII.
			examples := rapid.StringMatching(strings.NewReplacer(`\b`, "", "xoxe.", `xoxe\.`, ".slack.", `\.slack\.`, ".contribsys.", `\.contribsys\.`).Replace(r.Regex))
			ascii := strings.NewReplacer("\u212a", "k", "\u017f", "s")
			tried := 0
			for seed := 0; tried < 8 && seed < 400; seed++ {
				text := ascii.Replace(examples.Example(seed))
				if r.ID == "facebook-access-token" {
					text = "facebook " + text
				}
				want := whole.FindString(text)
				if want == "" || outOfScope(r, want) {
					continue
				}
				tried++
				reached := false
				for at, k := range set.keywords.in(text) {
					if k.rule == i && worthTrying(r, text, at, at+len(k.word)) {
						_, _, ok := r.matchAt(text, at)
						reached = reached || ok
					}
				}
				if !reached {
					t.Errorf("missed %q", text)
				}
			}
			if tried == 0 {
				t.Error("no example matched")
			}
		})
	}
}

// outOfScope names the matches that are left out on purpose.
func outOfScope(r *rule, match string) bool {
	switch r.ID {
	case "sourcegraph-access-token":
		return !strings.Contains(strings.ToLower(match), "sgp_")
	case genericRule:
		return identifier.matches(r.compiled().FindStringSubmatch(" " + match)[2])
	}
	return false
}
