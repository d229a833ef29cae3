package app_test

import (
	"net/http"
	"testing"

	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

// The recheck says that the old fault is gone, and the review finds a new one on
// the same line. Whichever answer is taken in first, the check stays red.
func TestALateRecheckDoesNotCloseAFaultThatWasFoundAgain(t *testing.T) {
	w := start(t)
	repo := w.Repo(nil)
	one, two := files{"pay.py": "charge_a() # BUG\n"}, files{"pay.py": "charge_b() # BUG\n"}
	late := repo.Propose(one)
	w.Model.Script(func(call modeltest.Call) modeltest.Reply {
		if call.Name == "recheck" {
			return modeltest.Reply{Content: "nonsense", Status: http.StatusOK}
		}
		return modeltest.Reviewer(call)
	})
	late.Change(two)
	w.Model.Script(modeltest.Reviewer)
	late.Did(late.EditBody("agent", "Again."))
	late.Expect(red)

	// Here the review's answer is already stored, as it is after a crash.
	stored := repo.Propose(files{"pay.py": "charge_a() # BUG\n", "other.py": "fine()\n"})
	stored.Change(two)
	stored.Expect(red)
}
