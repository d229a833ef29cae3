package reviewer_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

func TestOnlyAReasonedAnswerRefutesAFinding(t *testing.T) {
	t.Parallel()
	c := caseOf(t, nil, gittest.Files{"pay.py": "charge() # BUG\n"})
	id := regexp.MustCompile(`FINDING (\w+)`)
	const wrong, stands = `{"id":"ID","reason":"It is guarded.","verdict":"wrong"}`, `{"id":"ID","reason":"It is not.","verdict":"stands"}`
	for answers, want := range map[string]tiers.Verdict{
		wrong: tiers.Passed, stands: tiers.Blocked, "": tiers.Blocked, "nonsense": tiers.Blocked, stands + "," + wrong: tiers.Blocked,
		`{"id":"ID","reason":" ","verdict":"wrong"}`: tiers.Blocked, `{"id":"other","reason":"No.","verdict":"wrong"}`: tiers.Blocked,
	} {
		engine, _ := served(t, modeltest.Reviewer)
		second, _ := served(t, func(call modeltest.Call) modeltest.Reply {
			return modeltest.Reply{Content: `{"answers":[` + strings.ReplaceAll(answers, "ID", id.FindStringSubmatch(call.User)[1]) + `]}`}
		})
		engine.Challenger = second.Finder
		if got := reportOn(t, c, engine).Verdict; got != want {
			t.Errorf("%s: got %s, want %s", answers, got, want)
		}
	}
}

func TestAChallengerCannotRefuteWhatItWasNotShown(t *testing.T) {
	t.Parallel()
	const fault = "charge() # BUG"
	for name, test := range map[string]struct {
		before, after string
		shown         bool
	}{
		"after a long deletion":     {strings.Repeat("old(order, customer)\n", 2000), fault + "\n", true},
		"at the end of a long line": {"", strings.Repeat("a(); ", 10_000) + fault + "\n", false},
	} {
		var shown atomic.Bool
		engine, _ := served(t, func(call modeltest.Call) modeltest.Reply {
			if call.Name != "challenge" {
				return modeltest.JSON("findings", modeltest.Finding("pay.py", fault, "", ""))
			}
			code, findings, _ := strings.Cut(call.User, "\nFINDING ")
			verdict := "wrong"
			if shown.Store(strings.Contains(code, fault)); shown.Load() {
				verdict = "stands"
			}
			return modeltest.JSON("answers", map[string]string{"id": strings.Fields(findings)[0], "reason": "By the code shown.", "verdict": verdict})
		})
		report := reportOn(t, caseOf(t, gittest.Files{"pay.py": test.before}, gittest.Files{"pay.py": test.after}), engine)
		if report.Verdict != tiers.Blocked || shown.Load() != test.shown {
			t.Errorf("%s: %s; the challenger saw the line: %t", name, report.Verdict, shown.Load())
		}
	}
}

func TestAChallengeCarriesLongRulesOnlyIfTheyAreAtStake(t *testing.T) {
	t.Parallel()
	const rule, long = "Payments go through the ledger.", "Name every queue for its job.\n"
	c := caseOf(t, gittest.Files{"a.py": "start()\n", "docs/rules/pay.md": rule + "\n", "docs/rules/queues.md": strings.Repeat(long, 600)},
		gittest.Files{"a.py": "start()\npay()\n"})
	for cites, wantsAll := range map[string]bool{rule: false, "No rule says this.": true} {
		finding := modeltest.Finding("a.py", "pay()", "", "compliance")
		finding["rule"] = cites
		engine, server := served(t, func(call modeltest.Call) modeltest.Reply {
			if call.Name == "findings" {
				return modeltest.JSON("findings", finding)
			}
			return modeltest.Reviewer(call)
		})
		reportOn(t, c, engine)
		if system := server.Calls()[1].System; !strings.Contains(system, rule) || strings.Contains(system, long) != wantsAll {
			t.Errorf("citing %q, the challenge was told:\n%.2000s", cites, system)
		}
	}
}

func TestAChallengerSeesTheRestOfTheChangeOrIsToldThatItDoesNot(t *testing.T) {
	t.Parallel()
	const fault, other = "pay() # BUG\n", "pay(amount, currency)\n"
	middle, large := strings.Repeat("step()\n", 200), strings.Repeat(other, 900)
	for name, change := range map[string]struct {
		after gittest.Files
		shown bool
	}{
		"a near edit":          {gittest.Files{"a.py": fault + other + middle}, true},
		"a far edit":           {gittest.Files{"a.py": fault + middle + other}, true},
		"a related file":       {gittest.Files{"a.py": fault + middle, "b.py": other}, true},
		"a large far edit":     {gittest.Files{"a.py": fault + middle + large}, false},
		"a large related file": {gittest.Files{"a.py": fault + middle, "b.py": large}, false},
	} {
		engine, server := served(t, modeltest.Reviewer)
		reportOn(t, caseOf(t, gittest.Files{"a.py": middle}, change.after), engine)
		asked := server.Calls()[1].User
		times, told := strings.Count(asked, "\n+"+other), strings.HasSuffix(asked, templates.PartOfChange)
		if times > 1 || (times == 1) != change.shown || told == change.shown {
			t.Errorf("%s: shown %d times, and told is %t", name, times, told)
		}
	}
}

func TestLongerChangesDoNotCrowdADefinitionOutOfAChallenge(t *testing.T) {
	t.Parallel()
	const definition = "def charge_card(amount):\n"
	middle := strings.Repeat("step()\n", 200)
	after := gittest.Files{"a.py": "charge_card(order_total) # BUG\n" + middle, "z.py": definition}
	// Of these sizes, some fill whatever room is left.
	for lines := 256; lines > 0; lines /= 2 {
		for _, twin := range []string{"b", "c"} {
			after[fmt.Sprintf("%s%d.py", twin, lines)] = strings.Repeat("charge_card(order_total)\n", lines) + strings.Repeat("x()\n", 9)
		}
	}
	engine, server := served(t, modeltest.Reviewer)
	reportOn(t, caseOf(t, gittest.Files{"a.py": middle}, after), engine)
	if asked := server.Calls()[1].User; !strings.Contains(asked, definition) {
		t.Errorf("the challenger was shown:\n%.2000s", asked)
	}
}
