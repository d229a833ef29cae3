// Package admin is the operator's listener: metrics, the dashboard and the exports.
// The pages show only what is in Redis, so every replica serves the same ones.
package admin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/templates"
)

const metricsPath = "/metrics"

// Admin is one process's admin listener.
type Admin struct {
	Access
	History history.History
	Queue   *queue.Queue
	Metrics *Metrics
	// DailyTokens is the budget.
	DailyTokens int
	Log         *slog.Logger
}

// Handler serves everything, to those whom Access lets in.
func (a Admin) Handler() http.Handler {
	const pull = "GET /pulls/{installation}/{repo}/{number}"
	mux := http.NewServeMux()
	mux.Handle("GET "+metricsPath, a.Metrics.handler())
	mux.Handle("GET /{$}", a.page(a.overview))
	mux.Handle("GET /pulls", a.page(a.pulls))
	mux.Handle("GET /rules", a.page(a.rules))
	mux.Handle(pull, a.page(a.pull))
	mux.Handle(pull+"/calls/{call}", a.page(a.call))
	mux.Handle(pull+"/calls/{call}/json", a.answer(a.callJSON))
	mux.Handle("GET /export/{file}", a.answer(a.export))
	mux.Handle("POST /retry", a.answer(a.retry))
	return a.guard(mux)
}

// refusal is an error that is the request's fault.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// answer shows a handler's error as a page.
func (a Admin) answer(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		status := http.StatusServiceUnavailable
		if refused, ok := errors.AsType[refusal](err); ok {
			status = refused.status
		} else if errors.Is(err, history.ErrUnknown) {
			status = http.StatusNotFound
		} else if r.Context().Err() == nil {
			a.Log.Warn("the dashboard could not answer", "path", r.URL.Path, "error", err)
		}
		_ = show(w, status, templates.Document{Title: http.StatusText(status), Links: []templates.Datum{home}, Warnings: []string{err.Error()}})
	}
}

func (a Admin) page(build func(context.Context, *http.Request) (templates.Document, error)) http.HandlerFunc {
	return a.answer(func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
		defer cancel()
		d, err := build(ctx, r)
		if err != nil {
			return err
		}
		return show(w, http.StatusOK, d)
	})
}

func show(w http.ResponseWriter, status int, d templates.Document) error {
	var page bytes.Buffer
	if err := d.Write(&page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // there is nobody left to tell
	return nil
}

func (a Admin) retry(w http.ResponseWriter, r *http.Request) error {
	key := r.FormValue("job")
	wasParked, err := a.Queue.Retry(r.Context(), key)
	if err != nil {
		return err
	}
	if !wasParked {
		return refuse(http.StatusConflict, "that job is not parked; it may have been retried already")
	}
	a.Log.Info("retried a parked job from the dashboard", "job", key)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// scope is the repositories that a request is about: all, or the one that it names.
type scope struct {
	name  string
	repos []app.Job
}

func (a Admin) scope(ctx context.Context, r *http.Request) (s scope, err error) {
	s.name = r.FormValue("repo")
	if s.repos, err = store.Repositories(ctx, a.History.Redis); err != nil {
		return s, err
	}
	s.repos = slices.DeleteFunc(s.repos, func(repo app.Job) bool { return !s.holds(repo) })
	if s.name != "" && len(s.repos) == 0 {
		return s, refuse(http.StatusNotFound, "no repository is known as %q; give it as OWNER/NAME", s.name)
	}
	slices.SortFunc(s.repos, func(a, b app.Job) int { return strings.Compare(repoName(a), repoName(b)) })
	return s, nil
}

func (s scope) holds(job app.Job) bool {
	return s.name == "" || strings.EqualFold(repoName(job), s.name)
}

// link leads to a path within the same scope. The query may be nil.
func (s scope) link(text, path string, query url.Values) templates.Datum {
	if query == nil {
		query = url.Values{}
	}
	if s.name != "" {
		query.Set("repo", s.name)
	}
	return templates.Datum{Text: text, Link: (&url.URL{Path: path, RawQuery: query.Encode()}).String()}
}

func pullPath(job app.Job) string {
	return fmt.Sprintf("/pulls/%d/%d/%d", job.Installation, job.RepoID, job.Pull)
}

// jobAt is the inverse of pullPath.
func jobAt(r *http.Request) (app.Job, error) {
	installation, err1 := strconv.ParseInt(r.PathValue("installation"), 10, 64)
	repo, err2 := strconv.ParseInt(r.PathValue("repo"), 10, 64)
	number, err3 := strconv.Atoi(r.PathValue("number"))
	if errors.Join(err1, err2, err3) != nil {
		return app.Job{}, history.ErrUnknown
	}
	return app.Job{Installation: installation, RepoID: repo}.ForPull(number), nil
}
