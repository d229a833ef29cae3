package app

import (
	"context"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/tiers"
)

// dailyMeter holds every worker to the operator's budget for the UTC day.
type dailyMeter struct {
	*App
	Session
}

// Meter is the operator's daily token budget.
func (a *App) Meter(s Session) reviewer.Meter { return dailyMeter{a, s} }

// SpendTally is the name of the counters of the day that holds t.
func SpendTally(t time.Time) string { return "spend/" + t.UTC().Format(time.DateOnly) }

func (m dailyMeter) add(ctx context.Context, tokens int) (int, error) {
	tally, err := m.Spend.Tally(ctx, SpendTally(time.Now()), map[string]int{"tokens": tokens})
	return tally["tokens"], err
}

func (m dailyMeter) Reserve(ctx context.Context, tokens int) (*tiers.Stop, error) {
	spent, err := m.add(ctx, tokens)
	if err != nil || spent <= m.DailyTokens {
		return nil, err
	}
	m.Settle(ctx, -tokens)
	const day = 24 * time.Hour
	return &tiers.Stop{
		Reason: tiers.OverBudget, Detail: "The server has used up its token budget for today.",
		Remedy: "The review resumes by itself at 00:00 UTC. The operator can raise `TIERGATE_DAILY_TOKENS`, or an owner can comment `/tiergate override REASON`.",
		Retry:  time.Until(time.Now().Truncate(day).Add(day)) + time.Second,
	}, nil
}

func (m dailyMeter) Settle(ctx context.Context, difference int) {
	if _, err := m.add(ctx, difference); err != nil {
		m.Log.WarnContext(ctx, "could not record the tokens spent", "error", err)
	}
}

// NearBudget reports whether 80% of a budget is spent.
func NearBudget(spent, budget int) bool { return spent*5 >= budget*4 }

func (r *run) warnOfBudget(ctx context.Context, report *tiers.Report) error {
	spent, err := dailyMeter{r.App, r.Session}.add(ctx, 0)
	if err == nil && NearBudget(spent, r.DailyTokens) {
		r.Log.WarnContext(ctx, "over 80% of the daily token budget is spent", "spent", spent, "budget", r.DailyTokens)
		report.Notes = append(report.Notes, "The server has used over 80% of its token budget for today.")
	}
	return err
}
