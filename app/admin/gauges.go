package admin

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
)

// gauges are read when they are scraped.
type gauges struct {
	queue  *queue.Queue
	budget int

	mu     sync.Mutex
	quotas map[quota]allowance
}

// quota is one of GitHub's rate limits.
type quota struct{ installation, resource string }

type allowance struct {
	left  int
	reset time.Time
}

// heard keeps what an answer of GitHub's says of its rate limit.
func (g *gauges) heard(installation int64, h http.Header) {
	left, err1 := strconv.Atoi(h.Get("X-RateLimit-Remaining"))
	reset, err2 := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	if err1 != nil || err2 != nil {
		return
	}
	resource := "core"
	if h.Get("X-RateLimit-Resource") == "graphql" {
		resource = "graphql"
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.quotas[quota{strconv.FormatInt(installation, 10), resource}] = allowance{left, time.Unix(reset, 0)}
}

// Describe names nothing, since which gauges there are depends on what answers.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

func (g *gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	g.mu.Lock()
	for q, a := range g.quotas {
		if time.Now().After(a.reset) {
			delete(g.quotas, q)
			continue
		}
		gauge("tiergate_github_rate_limit_remaining", "What GitHub last told this process is left of a rate limit, until that resets.",
			float64(a.left), prometheus.Labels{"installation": q.installation, "resource": q.resource})
	}
	g.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	depth, depthErr := g.queue.Depth(ctx)
	age, ageErr := g.queue.Age(ctx)
	spent, spentErr := store.Shared(g.queue.Redis).Tally(ctx, app.SpendTally(time.Now()), nil)
	up := 0.0
	// Without Redis these are left out: a zero would read as an empty queue.
	if errors.Join(depthErr, ageErr, spentErr) == nil {
		up = 1
		gauge("tiergate_queue_age_seconds", "How long the oldest ready job has waited for a worker.", age.Seconds(), nil)
		for state, n := range map[string]int{"active": depth.Active, "delayed": depth.Delayed, "parked": depth.Parked} {
			gauge("tiergate_queue_jobs", "Jobs by state. Active ones are waiting or running.", float64(n), prometheus.Labels{"state": state})
		}
		gauge("tiergate_daily_tokens_spent", "Tokens that all replicas have spent or set aside in this UTC day.", float64(spent["tokens"]), nil)
	}
	gauge("tiergate_daily_tokens_budget", "The budget for a UTC day.", float64(g.budget), nil)
	gauge("tiergate_redis_up", "Whether Redis answered this scrape.", up, nil)
}
