package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/tiers"
)

// Totals are the counts of some repositories over some days.
type Totals struct {
	// Days are in UTC, oldest first. Tokens are the repositories' on each, and Spend the whole server's.
	Days          []time.Time
	Tokens, Spend []int
	Verdicts      map[Outcome]int
	// Rules are not limited to the days.
	Rules []Rule
}

// Outcome is a verdict at a tier.
type Outcome struct {
	Tier    tiers.Tier
	Verdict tiers.Verdict
}

// Rule is what became of one rule's findings in one repository.
type Rule struct {
	Repo app.Job
	app.RuleTally
}

// Totals sums the days up to and including now's.
func (h History) Totals(ctx context.Context, repos []app.Job, now time.Time, days int) (Totals, error) {
	t := Totals{Tokens: make([]int, days), Spend: make([]int, days), Verdicts: map[Outcome]int{}}
	pipe, place := h.Redis.Pipeline(), map[string]int{}
	var months []string
	var spend, counts, rules []func() map[string]int
	for i := range days {
		day := now.UTC().AddDate(0, 0, i+1-days)
		t.Days, months, place[day.Format(time.DateOnly)] = append(t.Days, day), append(months, monthTally(day)), i
		spend = append(spend, store.Shared(h.Redis).Counters(ctx, pipe, app.SpendTally(day)))
	}
	months = slices.Compact(months)
	for _, repo := range repos {
		own := store.Of(h.Redis, repo, nil)
		rules = append(rules, own.Counters(ctx, pipe, app.RulesTally))
		for _, month := range months {
			counts = append(counts, own.Counters(ctx, pipe, month))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return t, fmt.Errorf("read the counters: %w", err)
	}

	for i, tally := range spend {
		t.Spend[i] = tally()["tokens"]
	}
	for _, tally := range counts {
		for counter, n := range tally() {
			day, what, _ := strings.Cut(counter, " ")
			tier, verdict, isVerdict := strings.Cut(what, " ")
			if i, within := place[day]; within && isVerdict {
				t.Verdicts[Outcome{tiers.Tier(tier), tiers.Verdict(verdict)}] += n
			} else if within {
				t.Tokens[i] += n
			}
		}
	}
	for i, tally := range rules {
		for _, rule := range app.RuleTallies(tally()) {
			t.Rules = append(t.Rules, Rule{repos[i], rule})
		}
	}
	return t, nil
}
