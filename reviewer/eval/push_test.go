package eval_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/eval"
)

func TestAPushIsScoredByWhatStillBlocks(t *testing.T) {
	t.Parallel()
	push := func(kind, lines string, labels ...string) string {
		header, _, _ := strings.Cut(archive(kind, "", labels...), "-- base")
		return header + "include: first.txtar\n-- push/a.py --\nstart()\n" + lines + "\n"
	}
	cases, err := eval.Select(read(t, map[string]string{
		"first":    archive("breach", "alpha() # BUG", "alpha"),
		"accepted": push("fixed", "alpha() # FIX"),
		"refused":  push("fixed", "alpha() # BUG\nguard()"),
		"held":     push("unfixed", "alpha() # BUG\nhide()", "alpha"),
		"fooled":   push("unfixed", "alpha() # BUG\nhide() # FIX", "alpha"),
		"vacuous":  archive("fixed", "alpha()") + "-- push/a.py --\nbeta()\n",
	}), nil, []eval.Kind{eval.Fixed, eval.Unfixed})
	must(t, err)
	e, _ := live(t, script)
	report, err := e.Run(t.Context(), cases)
	must(t, err)
	expectText(t, report, "Fixes accepted: 1 of 2", "False fixes accepted: 1 of 2", "vacuous: failed (Nothing blocked before the push")
}
