package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// days is how far back the charts go.
const days = 30

// overview puts what needs a person before what only informs.
func (a Admin) overview(ctx context.Context, r *http.Request) (d templates.Document, err error) {
	const mostRows, mostParked = 10, 100
	s, err := a.scope(ctx, r)
	if err != nil {
		return d, err
	}
	var (
		waiting, recent listing
		totals          history.Totals
		parked          []queue.ParkedJob
		depth           queue.Depth
		age             time.Duration
	)
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) { waiting, err = a.waiting(ctx, s, mostRows); return err })
	g.Go(func() (err error) { recent, err = a.recent(ctx, s, time.Time{}, mostRows); return err })
	g.Go(func() (err error) { totals, err = a.History.Totals(ctx, s.repos, time.Now(), days); return err })
	g.Go(func() (err error) { parked, err = a.Queue.Parked(ctx, mostParked); return err })
	g.Go(func() (err error) { depth, err = a.Queue.Depth(ctx); return err })
	g.Go(func() (err error) { age, err = a.Queue.Age(ctx); return err })
	if err := g.Wait(); err != nil {
		return d, err
	}

	d = s.document(cmp.Or(s.name, "Tiergate"))
	d.Figures = []templates.Figure{
		{Label: "Waiting for an owner", Value: templates.Thousands(waiting.total)},
		{Label: "Parked jobs", Value: templates.Thousands(depth.Parked)},
		{Label: "Jobs in the queue", Value: templates.Thousands(depth.Active), Note: fmt.Sprintf("longest wait %s, %d delayed", span(age), depth.Delayed)},
		a.budget(totals.Spend[days-1]),
	}
	if len(waiting.pulls) > 0 {
		d.Figures[0].Note, d.Figures[0].Tone = "the longest for "+span(time.Since(waiting.pulls[0].Waiting)), templates.WaitingTone
	}
	if a.History.Keep == 0 {
		d.Warnings = []string{"TIERGATE_KEEP_HISTORY is 0, so pull requests and verdicts are not recorded."}
	}
	d.Sections = []templates.Section{
		waitingSection(waiting), parkedSection(s, parked), recentSection(recent),
		verdictSection(totals), spendSection(s, totals), ruleSection(totals.Rules, mostRows), exportSection(s),
	}
	if len(s.repos) > 1 {
		d.Sections = append(d.Sections, repoSection(s))
	}
	return d, nil
}

func (s scope) document(title string) templates.Document {
	d := templates.Document{Title: title, Subtitle: "As of " + when(time.Now()), Links: row{
		s.link(home.Text, home.Link, nil), s.link("Waiting for an owner", "/pulls", url.Values{"show": {"waiting"}}),
		s.link("Pull requests", "/pulls", nil), s.link("Rules", "/rules", nil), {Text: "Metrics", Link: metricsPath},
	}}
	if s.name != "" {
		d.Subtitle += ", for " + s.name + ". The queue and the budget are the whole server's."
		d.Links = append(d.Links, templates.Datum{Text: "All repositories", Link: home.Link})
	}
	return d
}

func (a Admin) budget(spent int) templates.Figure {
	f := templates.Figure{Label: "Tokens today", Value: templates.Thousands(spent), Note: fmt.Sprintf("%d%% of the daily budget", 100*spent/max(a.DailyTokens, 1))}
	if app.NearBudget(spent, a.DailyTokens) {
		f.Tone = templates.BadTone
	}
	return f
}

func parkedSection(s scope, parked []queue.ParkedJob) templates.Section {
	var rows []row
	for _, p := range parked {
		name := code(p.Key)
		if p.Job.Kind == app.PullJob {
			name = pullLink(p.Job)
		} else if p.Job.RepoID != 0 {
			name = text(fmt.Sprintf("%s (%s)", repoName(p.Job), p.Job.Kind))
		}
		if s.holds(p.Job) {
			rows = append(rows, row{name, code(p.Cause), ago(p.Since), {Text: "Retry", Post: "/retry?job=" + url.QueryEscape(p.Key)}})
		}
	}
	return listed("Parked jobs", "No job has been given up on.", []string{"Job", "Last failure", "Parked for", ""}, rows)
}

func verdictSection(t history.Totals) templates.Section {
	section := templates.Section{Title: "Verdicts by tier", Text: fmt.Sprintf("In the last %d days.", days), Half: true, Bars: &templates.BarChart{}}
	section.Table = &templates.Table{Head: []string{"Tier"}}
	for _, v := range verdicts {
		section.Bars.Series, section.Table.Head = append(section.Bars.Series, templates.Words(v)), append(section.Table.Head, templates.Words(v))
	}
	shown := slices.Clone(tiers.All)
	if slices.ContainsFunc(verdicts, func(v tiers.Verdict) bool { return t.Verdicts[history.Outcome{Verdict: v}] > 0 }) {
		shown = append(shown, "")
	}
	for _, tier := range shown {
		bar, cells := templates.Bar{Label: tierName(tier)}, row{text(tierName(tier))}
		for _, v := range verdicts {
			n := t.Verdicts[history.Outcome{Tier: tier, Verdict: v}]
			bar.Values, cells = append(bar.Values, float64(n)), append(cells, templates.Number(n))
		}
		section.Bars.Bars, section.Table.Rows = append(section.Bars.Bars, bar), append(section.Table.Rows, cells)
	}
	return section
}

func spendSection(s scope, t history.Totals) templates.Section {
	tokens, sum := t.Spend, 0
	if s.name != "" {
		tokens = t.Tokens
	}
	chart := &templates.LineChart{Series: []templates.Series{{Name: "Thousands of tokens"}}}
	for i, day := range t.Days {
		sum += tokens[i]
		chart.Labels, chart.Series[0].Values = append(chart.Labels, day.Format("Jan 2")), append(chart.Series[0].Values, float64(tokens[i])/1000)
	}
	return templates.Section{
		Title: "Spend", Half: true, Lines: chart,
		Text: fmt.Sprintf("Thousands of tokens in each UTC day; %s tokens in the last %d days.", templates.Thousands(sum), days),
	}
}

func exportSection(s scope) templates.Section {
	export := func(name, title, what string) row {
		return row{text(title), text(what), s.link("JSON", "/export/"+name+".json", nil), s.link("CSV", "/export/"+name+".csv", nil)}
	}
	return listed("Exports", "", []string{"Export", "Holds", "", ""}, []row{
		export("decisions", "Decisions", "Every waiver, approval, tier and override: who, why, and on which commit."),
		export("matrices", "Matrices", "Every published result, with its six dimensions and their evidence."),
	})
}

func repoSection(s scope) templates.Section {
	var rows []row
	for _, repo := range s.repos {
		rows = append(rows, row{scope{name: repoName(repo)}.link(repoName(repo), home.Link, nil)})
	}
	section := listed(fmt.Sprintf("Repositories (%d)", len(rows)), "", []string{"Show only"}, rows)
	section.Folded = true
	return section
}
