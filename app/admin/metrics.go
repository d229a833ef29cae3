package admin

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/tiers"
)

// The stages that the server measures, beside those of a review.
const (
	webhookStage app.Stage = "webhook"
	queueStage   app.Stage = "queue"
	githubStage  app.Stage = "github"
	modelStage   app.Stage = "model"
	jobStage     app.Stage = "job"
)

// In this order the verdicts get the chart colours that fit them best.
var verdicts = []tiers.Verdict{tiers.Passed, tiers.Blocked, tiers.NeedsOwner, tiers.Pending, tiers.Incomplete}

// Metrics are one process's. No label holds a repository's name or anyone's text.
type Metrics struct {
	registry                                *prometheus.Registry
	stages                                  *prometheus.HistogramVec
	webhooks, jobs, verdicts, calls, tokens *prometheus.CounterVec
	unrecorded                              prometheus.Counter
	gauges                                  *gauges
}

// NewMetrics makes the metrics of a server with that queue and daily budget.
func NewMetrics(q *queue.Queue, dailyTokens int) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), gauges: &gauges{queue: q, budget: dailyTokens, quotas: map[quota]allowance{}}}
	m.registry.MustRegister(m.gauges, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.stages = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "tiergate_stage_seconds", Help: "How long each stage took.",
		Buckets: []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900},
	}, []string{"stage"})
	m.webhooks = counter("tiergate_webhooks_total", "Deliveries, by the HTTP status of their answer.", "code")
	m.jobs = counter("tiergate_jobs_total", "Runs of jobs, by where the job went next.", "kind", "next")
	m.verdicts = counter("tiergate_verdicts_total", "New verdicts on pull requests.", "tier", "verdict")
	m.calls = counter("tiergate_model_calls_total", "Questions to the model.", "model", "question", "outcome")
	m.tokens = counter("tiergate_tokens_total", "Tokens that the model used.", "model", "kind")
	m.unrecorded = counter("tiergate_history_failures_total", "Runs whose history could not be stored.").WithLabelValues()
	// A series that first appears at 1 shows no increase.
	for _, tier := range tiers.All {
		for _, v := range verdicts {
			m.verdicts.WithLabelValues(string(tier), string(v))
		}
	}
	for _, status := range []int{http.StatusAccepted, http.StatusUnauthorized, http.StatusServiceUnavailable} {
		m.webhooks.WithLabelValues(strconv.Itoa(status))
	}
	return m
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Timed measures a stage.
func (m *Metrics) Timed(stage app.Stage, took time.Duration) {
	m.stages.WithLabelValues(string(stage)).Observe(took.Seconds())
}

// Answered counts a webhook.
func (m *Metrics) Answered(status int, took time.Duration) {
	m.webhooks.WithLabelValues(strconv.Itoa(status)).Inc()
	m.Timed(webhookStage, took)
}
