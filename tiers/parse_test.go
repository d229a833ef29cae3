package tiers_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/tiers"
)

const everyKey = `default_tier: T0
tiers:
  T0: {paths: ["apps/web/**"], approvals: 0}
  T1: {paths: ["apps/preview/**"]}
  T2: {paths: ["apps/admin-web/**"], review: single, dimensions: {performance: advise}}
  T3: {paths: ["scripts/**", "docs/**"]}
exclude: ["**/*.snap"]
rules: ["handbook/*.md"]
owners: ["@acme/leads"]
evidence:                     # CI checks that must have succeeded on this head
  - {check: "e2e*", paths: ["apps/web/**"], tiers: [T0], dimension: reliability,
     app: github-actions, deadline: 60m, verifies: true}
contract: {adapter: default}
limits: {rounds: 5, tokens_per_pr: 2000000}
gated_branches: [main]
trusted_bots: []
solo: false
confirm: comment
mode: enforce
matrix: body`

func readPolicy(text string) (*tiers.Policy, error) {
	return tiers.ParsePolicy(tiers.PolicyPaths[0], strings.Split(text, "\n"))
}

func policyOf(t interface{ Fatal(...any) }, text string) *tiers.Policy {
	p, err := readPolicy(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAPolicyWithEveryKey(t *testing.T) {
	p := policyOf(t, everyKey)
	want := []tiers.Evidence{{
		Check: "e2e*", Paths: tiers.Globs{"apps/web/**"}, Tiers: []tiers.Tier{tiers.T0}, Dimension: tiers.Reliability,
		App: "github-actions", Deadline: tiers.Duration(time.Hour), Verifies: true,
	}}
	if !reflect.DeepEqual(p.Evidence, want) {
		t.Errorf("evidence = %+v", p.Evidence)
	}
	if p.Level(tiers.T2, tiers.Performance) != tiers.Advise || p.Level(tiers.T2, tiers.UX) != tiers.Off {
		t.Errorf("one dimension should change and the rest stay: %v", p.Tiers[tiers.T2].Dimensions)
	}
	if p.Owners[0] != "acme/leads" || *p.Solo || p.Line("tiers.T2.review") != 5 || p.Line("tiers.T3.review") != 6 {
		t.Errorf("policy = %+v", p)
	}
}

func TestAPolicyThatSaysNothingHasTheDefaults(t *testing.T) {
	for _, text := range []string{"", "\n\n", "# later", "---", "---\n# later\n", "{}", "null", "tiers:\nlimits:", "%YAML 1.2\n---\n"} {
		p, err := readPolicy(text)
		if err != nil || !reflect.DeepEqual(p.Tiers, tiers.DefaultPolicy().Tiers) || p.Limits != tiers.DefaultPolicy().Limits {
			t.Errorf("%q: %v, %+v", text, err, p)
		}
	}
}

func TestAPolicyAsPeopleTypeIt(t *testing.T) {
	p := policyOf(t, "Default_Tier: t1\ntiers:\n  t0: &core {paths: ./api/, approvals: 2}\n  t2: {<<: *core, paths: /admin}\nsolo: Yes\nlimits: {tokens_per_pr: 1_000}")
	got := fmt.Sprint(p.DefaultTier, p.Tiers[tiers.T0].Paths, p.Tiers[tiers.T2].Paths, p.Tiers[tiers.T2].Approvals, *p.Solo, p.Limits.TokensPerPR)
	if got != "T1[api] [admin] 2 true 1000" {
		t.Error(got)
	}
}

func TestAKeyBeatsAMergeWhereverItStands(t *testing.T) {
	p := policyOf(t, "tiers:\n  T3: &lax {approvals: 0, review: none}\n  T0: {approvals: 2, <<: *lax}\n  T1: {<<: [*lax, {approvals: 3}]}")
	if t0, t1 := p.Tiers[tiers.T0], p.Tiers[tiers.T1]; t0.Approvals != 2 || t0.Review != tiers.NoReview || t1.Approvals != 0 {
		t.Errorf("T0 = %+v, T1 = %+v", t0, t1)
	}
}

func TestAFaultNamesItsLineAndTheNearestWord(t *testing.T) {
	for text, want := range map[string]string{
		"solo: true\nexlude: [a]":                                `:2: unknown key "exlude"; did you mean "exclude"?`,
		"tiers:\n  T4: {}":                                       `:2: unknown tier "T4"`,
		"tiers:\n  T0:\n    dimensions: {securty: off}":          `:3: unknown dimension "securty"; did you mean "security"?`,
		"tiers:\n  T0: {}\n  t0: {}":                             `:3: T0 is given twice`,
		"exclude:\n  - *.snap":                                   `:2: this is read as an unknown YAML alias; put quotes`,
		"exclude:\n  - !gen/** x":                                `:2: this is read as a YAML tag`,
		"exclude: ['[a']":                                        `not a valid path pattern`,
		"\nlimits: {rounds: 0}":                                  `:2: limits.rounds must be at least 1`,
		"limits: {rounds: -1}":                                   `not a whole number`,
		"owners: [codeowners, ann]":                              `not both`,
		"mode: [a]":                                              `mode takes a single value`,
		"gated_branches: ['!dev']":                               `:1: gated_branches would gate no branch`,
		"# Ours\nsolo:\u00a0true\nmode: observe":                 `:2: not valid YAML: unexpected key name; this line has a no-break space`,
		"- a":                                                    "takes `key: value` pairs",
		"solo: true\n---\nsolo: false":                           `:3: a second YAML document`,
		"a: [":                                                   `not valid YAML`,
		"evidence:\n  - {app: x}":                                `:2: evidence needs the name of a check`,
		"evidence:\n  - {check: Tiergate}":                       `own check`,
		"evidence:\n  - {check: a, deadline: 60}":                `:2: deadline: "60" is not a length of time`,
		"contract:\n  adapter: gstak":                            `:2: adapter: unknown adapter "gstak"; did you mean "gstack"?`,
		"contract:\n  require: {T0: [progres]}":                  `did you mean "progress"?`,
		"contract:\n  adapter: {paths: {plan: '!a'}}":            `:2: an adapter only adds places`,
		"contract:\n  adapter: {verify: {file: a}}":              `needs both file and prefix`,
		"contract:\n  paths: {features: '!a/**'}":                `:2: contract.paths.features needs a pattern that is not negated`,
		strings.Repeat("# padding\n", 1+tiers.MaxPolicyBytes/10): `larger than 256 KiB`,
	} {
		if _, err := readPolicy(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

// Any pull request can have its policy parsed, so each of these must meet a
// bound of its own and not merely run out of input.
func TestAPolicyThatWouldCostTooMuchIsRefused(t *testing.T) {
	many := func(item string, n int) string { return strings.Repeat(item+",", n) }
	var stairs strings.Builder
	for i := range 500 {
		stairs.WriteString(strings.Repeat(" ", i) + "a:\n")
	}
	for name, c := range map[string]struct{ text, want string }{
		"brackets":      {"exclude: " + strings.Repeat("[", 100_000), "nested"},
		"braces":        {strings.Repeat("{a: ", 50_000), "nested"},
		"dashes":        {strings.Repeat("- ", 100_000), "nested"},
		"questions":     {strings.Repeat("? ", 100_000), "nested"},
		"indentation":   {stairs.String(), "nested"},
		"a long key":    {strings.Repeat("k", 100_000) + ": [" + many("a", 10_000) + "]", "too long"},
		"many keys":     {strings.Repeat("a:\n", 80_000), "too long"},
		"aliases":       {"evidence: [&e {check: a, paths: [" + many("a", 1000) + "]}," + many("*e", 1000) + "]", "expands"},
		"a long string": {"exclude: [&s " + strings.Repeat("a", 100_000) + "," + many("*s", 2000) + "]", "expands"},
		"its own merge": {"limits: &l {<<: *l}", "expands"},
		"alternatives":  {"exclude: ['" + strings.Repeat("{a,a}", 40) + "']", "too many"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := readPolicy(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %.200v, want %s", err, c.want)
			}
		})
	}
}

func FuzzParsePolicy(f *testing.F) {
	for _, seed := range []string{everyKey, "", "a: &x", "exclude: [&a a, *a]", "? a\n: b", "limits: {<<: {rounds: 1}}", "contract: {adapter: {name: x}}", "mode: |\n  observe", "{solo}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readPolicy(text)
		if err != nil {
			if fault, ok := errors.AsType[*tiers.PolicyError](err); !ok || fault.Line < 1 {
				t.Fatalf("an error with no line: %v", err)
			}
			return
		}
		if tier, _ := p.TierOf("a/b.go"); tier.Name() == "" || p.Private("a/b.go") || p.Guard(tiers.PolicyPaths[0]) == "" || p.Limits.Rounds < 1 {
			t.Fatalf("policy = %+v", p)
		}
	})
}
