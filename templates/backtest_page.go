package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// BacktestPage is a backtest of at least one change, with charts.
func BacktestPage(b tiers.Backtest) Document {
	share := func(label string, v tiers.Verdict) Figure {
		n := len(b.With(v))
		return Figure{Label: label, Value: Thousands(n), Note: fmt.Sprintf("%.0f%% of changes", percentOf(float64(n), float64(len(b.Changes))))}
	}
	d := Document{Title: "Tiergate backtest", Subtitle: backtestScope(b), Figures: []Figure{
		share("Would have passed", tiers.Passed), share("Blocked", tiers.Blocked), share("Needed an owner", tiers.NeedsOwner),
		{Label: "Estimated tokens", Value: Thousands(b.Tokens), Note: tieringSaves(b)},
	}}
	if n := len(b.With(tiers.Incomplete)); n > 0 {
		d.Warnings = []string{tiers.Count(n, "change") + " could not be read in full."}
	}
	d.Sections = []Section{
		{Title: "Changes by tier", Half: true, Bars: verdictBars(b)},
		{Title: "Tokens", Text: tokenCaveat(b), Half: true, Bars: &BarChart{Bars: []Bar{
			{Label: "This policy", Values: []float64{float64(b.Tokens)}}, {Label: "Everything at T0", Values: []float64{float64(b.TokensAtT0)}},
		}}},
	}
	if len(b.Checks) > 0 {
		d.Sections = append(d.Sections, Section{Title: "Noisiest checks", Text: "The changes in which each found something.", Bars: noiseBars(b)})
	}
	stopped := replayTable(slices.Concat(b.With(tiers.Blocked), b.With(tiers.NeedsOwner), b.With(tiers.Incomplete)))
	if len(stopped.Rows) > 0 {
		d.Sections = append(d.Sections, Section{Title: "What would have stopped", Table: stopped})
	}
	if findings := replayFindings(b); len(findings.Rows) > 0 {
		d.Sections = append(d.Sections, Section{Title: "Every finding", Folded: true, Table: findings})
	}
	d.Sections = append(d.Sections, Section{Title: "Every change", Folded: true, Table: replayTable(b.Changes)})
	return d
}

func verdictBars(b tiers.Backtest) *BarChart {
	chart := &BarChart{}
	for _, v := range replayVerdicts {
		chart.Series = append(chart.Series, Words(v))
	}
	for _, t := range tiers.All {
		bar := Bar{Label: string(t) + " " + t.Name(), Note: tiers.Count(b.Files[t], "file"), Tone: MutedTone}
		for _, v := range replayVerdicts {
			bar.Values = append(bar.Values, float64(b.Verdicts[t][v]))
		}
		chart.Bars = append(chart.Bars, bar)
	}
	return chart
}

func noiseBars(b tiers.Backtest) *BarChart {
	chart := &BarChart{Series: []string{"advised", "blocked"}}
	for _, n := range b.Checks {
		chart.Bars = append(chart.Bars, Bar{
			Label: n.Rule, Values: []float64{float64(n.Changes - n.Blocked), float64(n.Blocked)}, Note: tiers.Count(n.Findings, "finding"), Tone: MutedTone,
		})
	}
	return chart
}

func replayTable(changes []tiers.Replay) *Table {
	table := &Table{Head: []string{"Commit", "Change", "Tier", "Verdict", "Why", "Tokens"}}
	for _, c := range changes {
		table.Rows = append(table.Rows, []Datum{
			{Text: ShortSHA(c.Commit), Code: true}, {Text: Shorten(c.Title, 120)}, {Text: string(c.Tier)},
			{Text: Words(c.Verdict), Tone: VerdictTone(c.Verdict)}, {Text: strings.Join(c.Causes(), ", ")}, Number(c.Tokens),
		})
	}
	return table
}

func replayFindings(b tiers.Backtest) *Table {
	table := &Table{Head: []string{"Commit", "Check", "Place", "Finding", "Weight"}}
	for _, c := range b.Changes {
		for _, f := range c.Findings {
			weight := Datum{Text: "advisory", Tone: MutedTone}
			if f.Blocking {
				weight = Datum{Text: "blocking", Tone: BadTone}
			}
			table.Rows = append(table.Rows, []Datum{{Text: ShortSHA(c.Commit), Code: true}, {Text: f.Topic()}, {Text: Where(f), Code: true}, {Text: f.Title}, weight})
		}
	}
	return table
}
