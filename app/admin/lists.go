package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/templates"
)

// longestList is the most rows of a list that has no further pages.
const longestList = 1000

// listing is the first of total pull requests.
type listing struct {
	pulls []history.Pull
	total int
}

func (a Admin) load(ctx context.Context, found history.Listing) (listing, error) {
	pulls, err := a.History.Pulls(ctx, found.Jobs)
	return listing{pulls, found.Total - (len(found.Jobs) - len(pulls))}, err
}

func (a Admin) waiting(ctx context.Context, s scope, most int) (listing, error) {
	found, err := a.History.Waiting(ctx, s.repos, most)
	if err != nil {
		return listing{}, err
	}
	return a.load(ctx, found)
}

func (a Admin) recent(ctx context.Context, s scope, before time.Time, most int) (listing, error) {
	found, err := a.History.Recent(ctx, s.repos, before, most)
	if err != nil {
		return listing{}, err
	}
	return a.load(ctx, found)
}

func (a Admin) pulls(ctx context.Context, r *http.Request) (d templates.Document, err error) {
	const pageRows = 100
	s, err := a.scope(ctx, r)
	if err != nil {
		return d, err
	}
	d = s.document("Pull requests")
	if r.FormValue("show") == "waiting" {
		l, err := a.waiting(ctx, s, longestList)
		d.Sections = []templates.Section{waitingSection(l)}
		return d, err
	}
	before, err := moment(r, "before")
	if err != nil {
		return d, err
	}
	l, err := a.recent(ctx, s, before, pageRows)
	d.Sections = []templates.Section{recentSection(l)}
	if n := len(l.pulls); n > 0 && n < l.total {
		d.Links = append(d.Links, s.link("Older →", "/pulls", url.Values{"before": {l.pulls[n-1].Updated.Format(time.RFC3339Nano)}}))
	}
	return d, err
}

// moment reads a parameter that is a UTC date or a time. A missing one is the zero time.
func moment(r *http.Request, name string) (t time.Time, err error) {
	value := r.FormValue(name)
	for _, layout := range []string{time.DateOnly, time.RFC3339Nano} {
		if t, err = time.Parse(layout, value); err == nil || value == "" {
			return t, nil
		}
	}
	return t, refuse(http.StatusBadRequest, "%s is %q, and must be like 2026-01-31 or 2026-01-31T12:00:00Z", name, value)
}

// partial says so on a section that shows only some of its rows.
func partial(section templates.Section, which string, total int) templates.Section {
	if section.Table != nil && len(section.Table.Rows) < total {
		section.Text = fmt.Sprintf("The %d %s, of %s.", len(section.Table.Rows), which, templates.Thousands(total))
	}
	return section
}

func title(p history.Pull) templates.Datum { return text(templates.Shorten(p.Title, 80)) }

func waitingSection(l listing) templates.Section {
	var rows []row
	for _, p := range l.pulls {
		rows = append(rows, row{pullLink(p.Job), title(p), text(p.Author), text(p.Tier), headline(p.Result), ago(p.Waiting), {Text: "GitHub", Link: p.URL}})
	}
	section := listed("Waiting for an owner", "No pull request needs an owner.", []string{"Pull request", "Title", "Author", "Tier", "Why", "Waiting", ""}, rows)
	return partial(section, "that have waited longest", l.total)
}

func recentSection(l listing) templates.Section {
	var rows []row
	for _, p := range l.pulls {
		rows = append(rows, row{pullLink(p.Job), title(p), text(p.State), text(p.Tier), headline(p.Result), templates.Number(p.Rounds), templates.Number(p.Usage.Tokens()), ago(p.Updated)})
	}
	section := listed("Recent pull requests", "None has been reviewed yet.", []string{"Pull request", "Title", "State", "Tier", "Verdict", "Rounds", "Tokens", "Unchanged"}, rows)
	return partial(section, "that changed last", l.total)
}

func (a Admin) rules(ctx context.Context, r *http.Request) (d templates.Document, err error) {
	s, err := a.scope(ctx, r)
	if err != nil {
		return d, err
	}
	totals, err := a.History.Totals(ctx, s.repos, time.Now(), 1)
	d = s.document("Rules")
	d.Sections = []templates.Section{ruleSection(totals.Rules, longestList)}
	return d, err
}

func ruleSection(rules []history.Rule, most int) templates.Section {
	slices.SortStableFunc(rules, func(a, b history.Rule) int { return cmp.Or(b.Rejected-a.Rejected, b.Fixed+b.Open-a.Fixed-a.Open) })
	var rows []row
	for _, r := range rules[:min(len(rules), most)] {
		rows = append(rows, row{code(r.Topic), text(repoName(r.Repo)), templates.Number(r.Open), templates.Number(r.Fixed), templates.Number(r.Rejected), ratio(r.RuleTally)})
	}
	section := listed("Rules: fixed against rejected", "No finding has been raised yet.", []string{"Rule", "Repository", "Open", "Fixed", "Waived or thumbed down", "Fixed : rejected"}, rows)
	return partial(section, "most rejected", len(rules))
}

func ratio(t app.RuleTally) templates.Datum {
	cell := templates.Datum{Text: fmt.Sprintf("%d : 0", t.Fixed), Number: true}
	if t.Rejected > 0 {
		cell.Text = fmt.Sprintf("%.1f : 1", float64(t.Fixed)/float64(t.Rejected))
	}
	if t.Noisy() {
		cell.Text, cell.Tone = "noisy, "+cell.Text, templates.BadTone
	}
	return cell
}
