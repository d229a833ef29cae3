package app_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

func TestAPullRequestIsBlockedThenFixed(t *testing.T) {
	for name, enterprise := range map[string]bool{"github.com": false, "Enterprise Server": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := scenario.Start(t, scenario.Options{GitHub: standin.Options{Enterprise: enterprise}})
			pull := w.Repo(nil).ProposeWith(standin.PullSpec{Body: "Mine.\r\nAll mine."}, standin.Commit{Files: files{"pay.py": "start()\ncharge() # BUG\nlog() # BUG(minor)\n"}})

			pull.Expect(red, "Blocked by 1 finding")
			equal(t, "reviews", len(pull.Reviews()), 1)
			contains(t, pull.Reviews()[0].Body, "1 blocking, 1 advisory", "<details>", "pay.py:3")
			threads := pull.Threads()
			equal(t, "inline comments", len(threads), 1)
			equal(t, "line", threads[0].Line, 2)
			contains(t, pull.Body(), "| Reliability | ❌ failed", "| Security | ✅ passed")
			equal(t, "the author's text is kept", strings.HasPrefix(pull.Body(), "Mine.\r\nAll mine.\n\n<!--"), true)

			pull.Change(files{"pay.py": "start()\ncharge_once() # FIX\n"})
			pull.Expect(green, "Passed")
			equal(t, "reviews", len(pull.Reviews()), 1)
			contains(t, pull.Threads()[0].Comments[0].Body, "**Fixed** in")
			contains(t, pull.Say("agent", "/tiergate help"), "/tiergate waive")
			lacks(t, w.Server.Log(), "level=ERROR", "level=WARN")
		})
	}
}
