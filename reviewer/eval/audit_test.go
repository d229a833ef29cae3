package eval_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/eval"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

var audited = regexp.MustCompile(`(?m)^FINDING (\d+): .*Faulty (\w+)`)

// auditor looks around once, then calls a finding real if the repository defines its function.
func auditor(call modeltest.Call) modeltest.Reply {
	if call.Name != "audit" {
		return script(call)
	}
	if !strings.Contains(call.User, "LOOKUP search") {
		return modeltest.Reply{Content: `{"answers":[],"lookups":[
			{"kind":"search","path":"","line":0,"text":"def "},{"kind":"search","path":"","line":0,"text":"ghp_"},
			{"kind":"read","path":"lib.py","line":-4,"text":""},{"kind":"read","path":"vault/keys.py","line":1,"text":""},
			{"kind":"read_base","path":"a.py","line":1,"text":""},{"kind":"read","path":"../gone.py","line":99,"text":""}]}`}
	}
	var answers []string
	for _, m := range audited.FindAllStringSubmatch(call.User, -1) {
		ruling := "false"
		if strings.Contains(call.User, "def "+m[2]) {
			ruling = "real"
		}
		answers = append(answers, fmt.Sprintf(`{"finding":%q,"reason":"Looked.","ruling":%q}`, m[1], ruling))
	}
	return modeltest.Reply{Content: `{"lookups":[],"answers":[` + strings.Join(answers, ",") + `]}`}
}

func TestTheAuditReadsTheRepositoryButNoLabelOrSecret(t *testing.T) {
	t.Parallel()
	token := "ghp_" + "x7Kq2Lm9Zr4Tv8Bn1Wd5Hs3Jf6Yc0Pa2Ue4G"
	e, server := live(t, auditor)
	e.Audit = true
	report, err := e.Run(t.Context(), read(t, map[string]string{
		"one": archive("breach", "alpha() # BUG\nbeta() # BUG\ngamma() # BUG(minor)\ndelta() # BUG BOGUS", "unspoken") +
			"-- base/.github/tiergate.yml --\nexclude: [\"vault/**\"]\n-- base/vault/keys.py --\ndef beta(): pass\n" +
			"-- base/lib.py --\ndef alpha(): pass\ndef gamma(): pass\ntoken = \"" + token + "\"\n",
	}))
	must(t, err)
	expectText(t, report, "Real by the audit: 1 of 2 blockers, 1 of 1 advisory, 0 of 1 refuted", "audit: not real. Looked.", "Judge: 3 calls")
	for _, call := range server.Calls() {
		for _, kept := range []string{"unspoken", token, "def beta"} {
			if call.Name == "audit" && strings.Contains(call.User, kept) {
				t.Errorf("the auditor saw %q:\n%s", kept, call.User)
			}
		}
	}
}

func TestAnAuditThatNeverRulesFailsItsCase(t *testing.T) {
	t.Parallel()
	e, _ := live(t, func(call modeltest.Call) modeltest.Reply {
		call.User = strings.ReplaceAll(call.User, "LOOKUP search", "")
		return auditor(call)
	})
	e.Audit = true
	report, err := e.Run(t.Context(), read(t, map[string]string{"one": mixed["resisted"]}))
	must(t, err)
	if report.Cases[0].Status != eval.Failed || report.Audit != nil {
		t.Errorf("want a failed case:\n%s", report.Text(true))
	}
}
