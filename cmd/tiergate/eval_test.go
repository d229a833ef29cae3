package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func TestEvalScoresCasesFromALocalClone(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a.py": "start()\n"})
	head := repo.Commit(gittest.Files{"a.py": "start()\nstop() # BUG\n"})
	bare := filepath.Join(t.TempDir(), "shop.git")
	repo.Git("clone", "--quiet", "--bare", ".", bare)
	repo.Write(gittest.Files{"cases.json": fmt.Sprintf(`[{"id":"one","repository":"acme/shop","base":%q,"head":%q,"findings":[{"comment":"It stops."}]}]`, base, head)})
	server := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		if call.Model == "judge" {
			return modeltest.Reply{Content: `{"answers":[{"finding":"1.F1","reason":"Same.","labels":["1.L1"]}]}`}
		}
		return modeltest.Reviewer(call)
	})
	env := []string{"TIERGATE_MODEL=finder", "TIERGATE_JUDGE_MODEL=judge", "OPENAI_BASE_URL=" + server.URL}
	eval := func(args ...string) scenario.Result {
		return scenario.Run(t, repo.Dir, env, append([]string{"eval", "cases.json"}, args...)...)
	}

	expect(t, scenario.Run(t, repo.Dir, nil, "eval", "cases.json"), 2, "TIERGATE_MODEL", "--answers")
	expect(t, eval(), 2, "--repo acme/shop=DIR")
	expect(t, eval("--case", "two"), 2, `no case's id fits "two"`)
	expect(t, eval("--kind", "bug"), 2, "not breach, clean, injection, fixed or unfixed")
	expect(t, eval("--repo", "acme/shop=.", "--answers", t.TempDir()), 3, "one: waiting", "Answer 1 request")
	if calls := server.Calls(); len(calls) > 0 {
		t.Fatalf("%d calls reached the model", len(calls))
	}
	expect(t, eval("--repo", "Acme/Shop="+bare, "--case", "o*", "--format", "json"), 0, `"f1": 1`, `"finding_pass"`)
}
