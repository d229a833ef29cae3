package templates

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// DebtPage is a sweep of the repository called name, as a page with charts.
func DebtPage(name string, d tiers.Debt) Document {
	const mostBars, mostRows = 12, 500
	page := Document{Title: "Debt in " + name, Subtitle: debtHeadline(d) + " · " + cmp.Or(ShortSHA(d.Commit), "work tree"), Figures: debtFigures(d)}
	for _, s := range d.Stops {
		page.Warnings = append(page.Warnings, s.Detail)
	}
	page.Warnings = append(page.Warnings, d.Notes...)
	if len(d.Trend) > 0 {
		page.Sections = append(page.Sections, Section{Title: "Trend", Text: "Each commit is counted under today's policy.", Lines: debtTrend(d)})
	}
	for _, table := range debtTables(d) {
		section := Section{Title: "By " + strings.ToLower(table.by), Half: table.by != "Package", Bars: &BarChart{}}
		for _, t := range tiers.All {
			section.Bars.Series = append(section.Bars.Series, string(t)+" "+t.Name())
		}
		if len(table.groups) > mostBars {
			section.Text = fmt.Sprintf("The largest %d of %d.", mostBars, len(table.groups))
		}
		for _, g := range table.groups[:min(len(table.groups), mostBars)] {
			bar := Bar{Label: g.Name}
			bar.Note, bar.Tone = movement(g.Count, g.Before)
			for _, t := range tiers.All {
				bar.Values = append(bar.Values, float64(g.Tiers[t]))
			}
			section.Bars.Bars = append(section.Bars.Bars, bar)
		}
		if len(table.groups) > 0 {
			page.Sections = append(page.Sections, section)
		}
	}
	worst := worstFirst(d.Violations)
	for _, check := range d.ByCheck {
		section := Section{Title: fmt.Sprintf("%s (%d)", check.Name, check.Count), Folded: true, Table: &Table{Head: []string{"Tier", "Place", "Finding", "Code"}}}
		for _, v := range worst {
			if v.Rule == check.Name && len(section.Table.Rows) < mostRows {
				section.Table.Rows = append(section.Table.Rows, []Datum{
					{Text: string(v.Tier)}, {Text: Where(v.Finding), Code: true}, {Text: v.Title}, {Text: Shorten(OneLine(v.Quote), 160), Code: true},
				})
			}
		}
		if check.Count > mostRows {
			section.Text = fmt.Sprintf("The worst %d; --format json has all.", mostRows)
		}
		if check.Count > 0 {
			page.Sections = append(page.Sections, section)
		}
	}
	return page
}

func debtFigures(d tiers.Debt) []Figure {
	blocking, mechanical := 0, 0
	for _, v := range d.Violations {
		if v.Blocking {
			blocking++
		}
		if v.Suggestion != nil {
			mechanical++
		}
	}
	total := Figure{Label: "Violations", Value: strconv.Itoa(d.Total)}
	if len(d.Trend) > 0 {
		total.Note, total.Tone = movement(d.Total, &d.Trend[0].Total)
		total.Note += " " + sinceWhen(d)
	}
	return []Figure{
		total, {Label: "Would block if new", Value: strconv.Itoa(blocking)}, {Label: "Have a mechanical fix", Value: strconv.Itoa(mechanical)},
		{Label: "Files read", Value: strconv.Itoa(d.Files), Note: fmt.Sprintf("%.1f MB", float64(d.Bytes)/1e6)},
	}
}

// debtTrend draws the total and the largest checks.
func debtTrend(d tiers.Debt) *LineChart {
	chart := &LineChart{}
	line := func(name string, now int, then func(tiers.DebtPoint) int) {
		series := Series{Name: name}
		for _, point := range d.Trend {
			series.Values = append(series.Values, float64(then(point)))
		}
		series.Values = append(series.Values, float64(now))
		chart.Series = append(chart.Series, series)
	}
	for _, point := range d.Trend {
		chart.Labels = append(chart.Labels, cmp.Or(point.Date, ShortSHA(point.Commit)))
	}
	chart.Labels = append(chart.Labels, cmp.Or(ShortSHA(d.Commit), "now"))
	line("All checks", d.Total, func(p tiers.DebtPoint) int { return p.Total })
	for _, check := range d.ByCheck[:min(len(d.ByCheck), chartColours-1)] {
		line(check.Name, check.Count, func(p tiers.DebtPoint) int { return p.Checks[check.Name] })
	}
	return chart
}
