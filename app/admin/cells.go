package admin

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type row = []templates.Datum

var home = templates.Datum{Text: "Overview", Link: "/"}

func text[T ~string](s T) templates.Datum { return templates.Datum{Text: string(s)} }

func code(s string) templates.Datum { return templates.Datum{Text: s, Code: true} }

// tierName also names the tier of a change that could not be read.
func tierName(t tiers.Tier) string { return cmp.Or(string(t), "unknown") }

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// span is a duration in its largest unit.
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", max(d, 0).Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

func ago(t time.Time) templates.Datum {
	return templates.Datum{Text: span(time.Since(t)), Number: true}
}

func repoName(job app.Job) string { return job.Owner + "/" + job.Repo }

func pullName(job app.Job) string { return fmt.Sprintf("%s#%d", repoName(job), job.Pull) }

func pullLink(job app.Job) templates.Datum {
	return templates.Datum{Text: pullName(job), Link: pullPath(job)}
}

func headline(r history.Result) templates.Datum {
	if r.Check != app.GateName {
		return templates.Datum{Text: r.Headline + " (not gated)", Tone: templates.MutedTone}
	}
	return templates.Datum{Text: r.Headline, Tone: templates.VerdictTone(r.Verdict)}
}

// listed is a section with a table or, if that has no rows, with a sentence.
func listed(title, empty string, head []string, rows []row) templates.Section {
	if len(rows) == 0 {
		return templates.Section{Title: title, Text: empty}
	}
	return templates.Section{Title: title, Table: &templates.Table{Head: head, Rows: rows}}
}
