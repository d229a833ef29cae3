package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

const (
	notify = `{
  "id": "F1", "description": "Users are notified",
  "status": "failing",
  "verification_steps": ["./check.sh notify"]
}`
	login = `{"category": "ui", "description": "Login works", "steps": ["Open the page", "Verify: the form shows"], "passes": false}`
	list  = "[" + notify + ",\n" + login + "]"
)

func listed(before, after, want string) story {
	return story{policy: verifying, ci: tiers.RunSucceeded, main: files{"app/feature_list.json": before}, change: files{"app/feature_list.json": after}, want: want}
}

func TestFeatureLists(t *testing.T) {
	passing := swap(list, "failing", "passing")
	mocked, unproved, moved := listed(list, passing, "blocked evidence_failed failed"), listed(list, passing, "needs_owner unverified_claim unverified"), listed(list, gittest.Gone, "passed")
	mocked.ci, unproved.policy, moved.change["features.json"] = tiers.RunFailed, "evidence: [{check: e2e}]", swap(list, "\n", "", `": `, `":`)
	hidden := listed(list, gittest.Gone, "blocked feature-removed")
	hidden.change["app/old.json"] = list
	tell(t, map[string]story{
		"the real check fails":       mocked,
		"it truly works":             listed(list, passing, "passed verified"),
		"unit tests prove nothing":   unproved,
		"the step is edited instead": listed(list, swap(passing, "./check.sh notify", "sh -c true"), "blocked feature-edited verified"),
		"the description is edited":  listed(list, swap(list, "Login works", "Login exists"), "blocked feature-edited"),
		"prose needs a person":       listed(list, swap(list, "false", "true"), "needs_owner unverified_claim unverified"),
		"another word for passing":   listed(list, swap(list, "failing", "Done"), "passed verified"),
		"a flip back":                listed(passing, list, "passed withdrawn"),
		"reordered under a key":      listed(list, `{"project": "x", "features": [`+login+`,`+swap(notify, "F1", "F2")+`]}`, "passed"),
		"added as failing":           listed("["+login+"]", list, "passed"),
		"added as passing":           listed("["+login+"]", passing, "blocked feature-added-passing verified"),
		"removed":                    listed(list, "["+login+"]", "blocked feature-removed"),
		"set aside":                  listed(list, `{"dropped": [`+notify+`], "features": [`+login+`]}`, "blocked feature-edited"),
		"emptied":                    listed(list, "[]", "blocked features-unreadable"),
		"broken":                     listed(list, list[:40], "blocked features-unreadable"),
		"repaired":                   listed(list+",", list, "passed"),
		"moved":                      moved,
		"moved out of sight":         hidden,
	})
}

func TestAnEditIsShownOnItsLineAndItsWaiverCoversNoOther(t *testing.T) {
	token := "ghp_" + "x7Kq2Lm9Zt4Rv8Bn1Wc5Yd3Hf6Js0Pa2Ue7G"
	edit := func(step string) tiers.Assessment {
		_, a := listed(list, swap(list, "notify", step, "failing", "passing", "are", token), "").read(t)
		return a
	}
	a := edit(token)
	if f := a.Findings[0]; f.Line != 2 || !f.AlwaysBlocks || !strings.Contains(f.Quote, "[masked]") || f.Code == edit("other").Findings[0].Code {
		t.Errorf("%+v", f)
	}
	if all := fmt.Sprint(a.Findings, a.Contract); strings.Contains(all, token) || a.Contract.Claims[0].ID != "F1" {
		t.Error(all)
	}
}
