package reviewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/tiers"
)

func TestAdviceOnALineNeverHidesABlockerOnIt(t *testing.T) {
	t.Parallel()
	advice, blocker := modeltest.Finding("a.py", "pay()", "minor", ""), modeltest.Finding("a.py", "pay()", "critical", "security")
	base := gittest.Files{"a.py": "start()\n"}
	for _, name := range []string{"first", "second"} {
		base[fmt.Sprintf("docs/rules/%s.md", name)] = "# The " + name + " rules\n\n" + strings.Repeat("Keep every "+name+" promise.\n", 150)
	}
	c := caseOf(t, base, gittest.Files{"a.py": "start()\npay()\n"})

	for name, later := range map[string]struct {
		first, second []map[string]string
		findings      int
	}{
		"in one answer":            {first: []map[string]string{advice, blocker}, findings: 2},
		"with the rules split":     {[]map[string]string{advice}, []map[string]string{blocker}, 2},
		"and a repeat is not told": {[]map[string]string{blocker}, []map[string]string{blocker, advice}, 1},
	} {
		engine, _ := served(t, func(call modeltest.Call) modeltest.Reply {
			first, second := strings.Contains(call.System, "first promise"), strings.Contains(call.System, "second promise")
			switch {
			case call.Name != "findings":
				return modeltest.Reviewer(call)
			case first && second:
				t.Error("the rules were not split")
			case first:
				return modeltest.JSON("findings", later.first...)
			}
			return modeltest.JSON("findings", later.second...)
		})
		engine.ContextTokens = 8192
		if report := reportOn(t, c, engine); report.Verdict != tiers.Blocked || len(report.Findings) != later.findings {
			t.Errorf("%s: %s with %+v", name, report.Verdict, report.Findings)
		}
	}
}
