package main

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func TestTheDemoNeedsNoModel(t *testing.T) {
	t.Parallel()
	r := scenario.Run(t, t.TempDir(), nil, "demo")
	expect(t, r, 0, "`review: none`", "Suggested change:\n   │     order.deleted_at = now()", "Check tiergate: failure. Blocked by 2 findings", "Fixed in", "Check tiergate: success")
	if r.Stderr != "" || strings.Contains(r.Stdout, "model review ·") {
		t.Errorf("want no log and no finding of a model:\n%s%s", r.Stdout, r.Stderr)
	}
}

func TestTheDemoShowsWhatItsModelFinds(t *testing.T) {
	t.Parallel()
	const line, words = `    logger.info(f"cancelled order {order_id}")`, "Match `\\.\\d ** 2` & nothing else."
	server := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		if call.Name != "findings" || !strings.Contains(call.User, "+"+line) {
			return modeltest.Reviewer(call)
		}
		finding := modeltest.Finding("apps/shop/orders.py", line, "", "")
		finding["detail"] = words
		return modeltest.JSON("findings", finding)
	})
	env := []string{"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + server.URL}
	expect(t, scenario.Run(t, t.TempDir(), env, "demo"), 0, "The reviewer is scripted.", words, "Blocked by 3 findings", "Check tiergate: success")

	server.Script(func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Status: 401} })
	expect(t, scenario.Run(t, t.TempDir(), env, "demo"), 2, "the model server rejected the request", "did not turn green")
}
