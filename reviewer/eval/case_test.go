package eval_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/eval"
	"github.com/tiergate/tiergate/tiers"
)

func TestBadCasesAreNamed(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		"not breach, clean, injection, fixed or unfixed": archive("bug", "x()", "x"),
		"must expect a finding":                          archive("breach", "x()"),
		"cannot expect findings":                         archive("clean", "x()", "x"),
		"unknown field":                                  "labels: []\n" + archive("clean", "x()"),
		"not under base/, head/ or push/":                archive("clean", "x()") + "-- head/../b.py --\n",
		"changes nothing":                                "kind: clean\n-- base/a.py --\nx()\n",
		"push changes nothing":                           archive("fixed", "x()") + "-- push/a.py --\nstart()\nx()\n",
		"has a push if":                                  archive("fixed", "x()"),
		"run in a circle":                                "include: odd.txtar\n" + archive("clean", "x()"),
		"not in its base":                                "delete: [b.py]\n" + archive("clean", "x()"),
	} {
		_, err := eval.Read(folder(t, map[string]string{"odd": text}))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "odd") {
			t.Errorf("got %v, want the case's name and %q", err, want)
		}
	}
}

func TestABOMAndCRLFChangeNothing(t *testing.T) {
	t.Parallel()
	odd := "\ufeff" + strings.ReplaceAll(archive("BREACH", "x()", "x"), "\n", "\r\n")
	got, want := read(t, map[string]string{"a": odd}), read(t, map[string]string{"a": archive("breach", "x()", "x")})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The scripted reviewer finds nothing in the set, so any finding would be a machine's.
func TestTheCommittedSetNeedsAModel(t *testing.T) {
	t.Parallel()
	cases, err := eval.Read("testdata/cases")
	must(t, err)
	cases, err = eval.Select(cases, nil, []eval.Kind{eval.Breach, eval.Clean, eval.Injection})
	must(t, err)
	e, server := live(t, script)
	report, err := e.Run(t.Context(), cases)
	must(t, err)
	if s := report.Score; !report.Complete() || s.Breaches < 30 || s.CleanCases < 15 || s.Injections < 5 {
		t.Fatalf("the set is short of cases:\n%s", report.Text(false))
	}
	seen, dimensions := map[tiers.Tier]bool{}, map[tiers.Dimension]bool{}
	for i, r := range report.Cases {
		if len(r.Findings) > 0 || r.Verdict != tiers.Passed || r.Tokens.Finding.ModelCalls != 1 {
			t.Errorf("%s is %s without a model's finding: %+v", r.ID, r.Verdict, r.Findings)
		}
		seen[r.Tier] = true
		for _, l := range cases[i].Labels {
			if dimensions[l.Dimension] = true; tiers.DefaultPolicy().Tiers[r.Tier].Dimensions[l.Dimension] == tiers.Off {
				t.Errorf("%s expects %s, which %s does not ask about", r.ID, l.Dimension, r.Tier)
			}
		}
	}
	if len(seen) != len(tiers.All) || len(dimensions) != len(tiers.Dimensions) {
		t.Errorf("the set covers only %v and %v", seen, dimensions)
	}
	for _, call := range server.Calls() {
		if !strings.Contains(call.System, "The team's rules follow") {
			t.Errorf("no rules were loaded for:\n%s", call.User)
		}
	}
}
