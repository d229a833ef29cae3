package app_test

import (
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

func TestDeletingThePolicyAnswersForTheDefault(t *testing.T) {
	w := start(t)
	org := defaults(w, files{scenario.Policy: "tiers: {T3: {paths: [web]}}\n"})
	repo := w.Repo(files{scenario.Policy: allowsPrint, "web/a.py": "run()\n"})
	pull := repo.ProposeWith(standin.PullSpec{}, standin.Commit{Changes: []standin.Change{{Path: scenario.Policy, Delete: true}}})
	pull.Expect(standin.ActionRequired, "lowers 1 file from T0 to T3")
	org.Land(files{scenario.Policy: "teirs: {}\n"})
	pull.Expect(red, "The new policy is invalid")
}
