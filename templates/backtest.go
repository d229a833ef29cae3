package templates

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tiergate/tiergate/tiers"
)

// replayVerdicts are those that a replay can get.
var replayVerdicts = []tiers.Verdict{tiers.Passed, tiers.Blocked, tiers.NeedsOwner, tiers.Incomplete}

func backtestScope(b tiers.Backtest) string {
	depth := "Machine checks only: a model may block more."
	if b.WithModel {
		depth = "With the model: " + spend(b.Usage) + "."
	}
	return fmt.Sprintf("%s, %s to %s, under %s. %s Approvals and CI are not replayed.", tiers.Count(len(b.Changes), "change"),
		b.Changes[len(b.Changes)-1].When.Format(time.DateOnly), b.Changes[0].When.Format(time.DateOnly), cmp.Or(b.Policy, "the built-in policy"), depth)
}

// tieringSaves can be a loss: a change that spans tiers takes a call for each.
func tieringSaves(b tiers.Backtest) string {
	verb, difference := "saves", b.TokensAtT0-b.Tokens
	if difference < 0 {
		verb, difference = "adds", -difference
	}
	return fmt.Sprintf("tiering %s %.1f%%", verb, percentOf(float64(difference), float64(b.TokensAtT0)))
}

func tokenCaveat(b tiers.Backtest) string {
	text := "These estimate the prompts of a first review; answers, challenges and later rounds come on top."
	if b.Tokens > b.TokensAtT0 {
		text += " Each tier in a change takes its own call, with the rules in it. A tier with `review: none` takes none."
	}
	return text
}

// Backtest is a backtest of at least one change, for a terminal.
func (p Pen) Backtest(b tiers.Backtest) string {
	const most = 10
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	heading := func(text string) { fmt.Fprintf(table, "\n%s\n", p.Write(Bold, text)) }
	fmt.Fprintln(table, OneLine(backtestScope(b)))

	heading("Tiers")
	fmt.Fprint(table, "  tier\tfiles")
	for _, v := range replayVerdicts {
		fmt.Fprintf(table, "\t%s", Words(v))
	}
	for _, t := range tiers.All {
		fmt.Fprintf(table, "\n  %s %s\t%d", t, t.Name(), b.Files[t])
		for _, v := range replayVerdicts {
			fmt.Fprintf(table, "\t%d", b.Verdicts[t][v])
		}
	}
	fmt.Fprintln(table)

	for _, v := range replayVerdicts[1:] {
		changes := b.With(v)
		if len(changes) == 0 && v != tiers.Blocked {
			continue
		}
		heading(fmt.Sprintf("%s: %d of %d", strings.ToUpper(string(v[:1]))+Words(v[1:]), len(changes), len(b.Changes)))
		for _, c := range changes[:min(len(changes), most)] {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", ShortSHA(c.Commit), c.Tier, OneLine(Shorten(c.Title, 56)), OneLine(strings.Join(c.Causes(), ", ")))
		}
		if len(changes) > most {
			fmt.Fprintf(table, "  and %d more; --html or --format json lists all\n", len(changes)-most)
		}
	}

	if len(b.Checks) > 0 {
		heading("Noisiest checks")
		fmt.Fprintln(table, "  check\tfindings\tin changes\tblocked")
		for _, n := range b.Checks[:min(len(b.Checks), most)] {
			fmt.Fprintf(table, "  %s\t%d\t%d\t%d\n", OneLine(n.Rule), n.Findings, n.Changes, n.Blocked)
		}
	}

	heading("Tokens")
	fmt.Fprintf(table, "  %s, against %s with everything at T0: %s.\n  %s\n", Thousands(b.Tokens), Thousands(b.TokensAtT0), tieringSaves(b), p.Write(Faint, tokenCaveat(b)))
	_ = table.Flush() // a Builder never fails to write
	return out.String()
}
