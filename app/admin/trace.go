package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
)

// Trace is the app.Observer of one run of a job. While the job runs it only holds
// on to values; compressing and storing them waits until the verdict is out.
type Trace struct {
	*Metrics
	history history.History
	lease   *queue.Lease
	began   time.Time

	mu    sync.Mutex
	asked int
	entry history.Entry
}

// Trace starts following a run.
func (a Admin) Trace(lease *queue.Lease, run string) *Trace {
	a.Metrics.Timed(queueStage, lease.Waited)
	return &Trace{Metrics: a.Metrics, history: a.History, lease: lease, began: time.Now(), entry: history.Entry{Job: lease.Job, Run: run}}
}

// Published is for app.Observer.
func (t *Trace) Published(p app.Publication) { t.entry.Shown = &p }

// Closed is for app.Observer.
func (t *Trace) Closed(merged bool) {
	if t.entry.Ended = history.Closed; merged {
		t.entry.Ended = history.Merged
	}
}

// End stores the run, whose lease must not yet be finished. Its error is only worth a line in the log.
func (t *Trace) End(ctx context.Context, next queue.State) error {
	t.jobs.WithLabelValues(string(t.lease.Job.Kind), string(next)).Inc()
	if t.entry.Shown != nil {
		t.Timed(jobStage, time.Since(t.began))
	}
	if t.entry.Empty() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// Without the lease there may be another writer, or an uninstall that this would undo.
	_, err := t.lease.Latest(ctx)
	if errors.Is(err, queue.ErrLost) {
		return nil
	}
	var verdict *history.Result
	if t.entry.At = time.Now().UTC(); err == nil {
		verdict, err = t.history.Record(ctx, t.entry)
	}
	if verdict != nil {
		t.verdicts.WithLabelValues(tierName(verdict.Tier), string(verdict.Verdict)).Inc()
	}
	if err != nil {
		t.unrecorded.Inc()
	}
	return err
}

// App is a copy of an App whose model calls are part of the trace.
func (t *Trace) App(a *app.App) *app.App {
	own := *a
	if a.Engine != nil {
		engine := *a.Engine
		for _, m := range []*reviewer.Model{&engine.Finder, &engine.Challenger} {
			if *m != nil {
				*m = tracedModel{*m, t}
			}
		}
		own.Engine = &engine
	}
	return &own
}

type tracedModel struct {
	reviewer.Model
	trace *Trace
}

func (m tracedModel) Ask(ctx context.Context, req model.Request) (json.RawMessage, model.Usage, error) {
	t, began := m.trace, time.Now()
	answer, used, err := m.Model.Ask(ctx, req)
	call := history.Call{
		Run: t.entry.Run, At: began.UTC(), Took: time.Since(began), Model: m.Name(), Question: req.Name,
		PromptTokens: used.PromptTokens, CompletionTokens: used.CompletionTokens,
	}
	outcome := "answered"
	if failure, failed := errors.AsType[*model.Error](err); failed {
		outcome, call.Failure = "failed", failure.Kind.String()
	} else if err != nil {
		outcome, call.Failure = "cancelled", "cancelled"
	}
	t.Timed(modelStage, call.Took)
	t.calls.WithLabelValues(call.Model, req.Name, outcome).Inc()
	t.tokens.WithLabelValues(call.Model, "prompt").Add(float64(max(used.PromptTokens, 0)))
	t.tokens.WithLabelValues(call.Model, "completion").Add(float64(max(used.CompletionTokens, 0)))

	x := history.Exchange{Call: call}
	if t.history.KeepPrompts > 0 {
		x.System, x.User, x.Schema, x.MaxTokens, x.Answer = req.System, req.User, req.Schema, req.MaxTokens, string(answer)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asked++
	x.ID = fmt.Sprintf("%s-%d", call.Run, t.asked)
	t.entry.Tokens += used.PromptTokens + used.CompletionTokens
	if t.asked <= history.MostCalls {
		t.entry.Exchanges = append(t.entry.Exchanges, x)
	}
	return answer, used, err
}

// GitHub makes the requests through a transport part of the trace.
func (t *Trace) GitHub(next http.RoundTripper) http.RoundTripper { return tracedGitHub{next, t} }

type tracedGitHub struct {
	next  http.RoundTripper
	trace *Trace
}

func (g tracedGitHub) RoundTrip(req *http.Request) (*http.Response, error) {
	began := time.Now()
	resp, err := g.next.RoundTrip(req)
	if g.trace.Timed(githubStage, time.Since(began)); err == nil {
		g.trace.gauges.heard(g.trace.lease.Job.Installation, resp.Header)
	}
	return resp, err
}
