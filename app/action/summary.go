package action

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/templates"
)

const limits = `
Without the Tiergate App:

- Any workflow here with "checks: write" can forge this check and its record, so it does not bind people or agents who can push.
- No model answers are kept between runs, only each pull request's ledger.
- Teams cannot be owners: the workflow's token cannot see their members.
- Buttons do nothing, so "confirm: button" can never confirm a decision.
- There is no daily token budget, only the policy's limit for each pull request.
`

// Summary tells what a run did and what it cannot do. It reads as plain text and as Markdown.
func Summary(results []Result) string {
	var b strings.Builder
	for _, r := range results {
		fmt.Fprintf(&b, "- %s: %s\n", subject(r.Job), templates.Text(cmp.Or(r.Check.GetOutput().GetTitle(), "no check is due")))
		if r.Unfinished {
			b.WriteString("  This run has stopped waiting. To look again, re-run the job or comment `/tiergate review`.\n")
		}
	}
	return b.String() + limits
}

func subject(job app.Job) string {
	if job.Kind == app.PullJob {
		return fmt.Sprintf("Pull request %d", job.Pull)
	}
	return fmt.Sprintf("Merge group %.7s", job.Commit)
}
