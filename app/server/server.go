// Package server is the running App: a listener that stores webhooks as jobs,
// and workers that run them. The two share nothing but Redis.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/admin"
	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/store"
)

// Server is one process of the App.
type Server struct {
	App    *app.App
	GitHub *auth.GitHub
	Queue  *queue.Queue
	// Secret signs the webhooks.
	Secret []byte
	// Workers is how many jobs run at once.
	Workers int
	Role    Role
	// Accounts, if there are any, are the only users and organisations that are served.
	Accounts []string
	// Routines are the periodic work.
	Routines []Routine
	// Drain is how long running jobs get to finish once the server is told to stop.
	Drain time.Duration
	Log   *slog.Logger

	// Admin, if set, is where the dashboard and the metrics are served, to those whom Access lets in.
	Admin   net.Listener
	Access  admin.Access
	History history.Limits

	admin admin.Admin
}

// Role is the part of the work that a process does. Any but these two does both.
type Role string

// The separate roles. Both answer health checks.
const (
	WebhookRole Role = "webhook"
	WorkerRole  Role = "worker"
)

func (s *Server) serves(account string) bool {
	return len(s.Accounts) == 0 || slices.ContainsFunc(s.Accounts, func(a string) bool { return strings.EqualFold(strings.TrimSpace(a), account) })
}

// every calls do at once, and then at each interval until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ctx.Err() == nil; {
		do()
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// Run serves until ctx ends. It then finishes or hands back its jobs.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	if len(s.Secret) == 0 && s.Role != WorkerRole {
		return errors.New("the webhook secret is empty, so anyone could send events")
	}
	// With GitHub merely down, events are still stored, and the workers ask again.
	starting, cancel := context.WithTimeout(ctx, 5*time.Second)
	_, err := s.GitHub.Identity(starting)
	if cancel(); isRejection(err) {
		return fmt.Errorf("%w; check GITHUB_APP_ID, GITHUB_PRIVATE_KEY and GITHUB_API_URL", err)
	} else if err != nil {
		s.Log.Warn("GitHub did not answer", "error", err)
	}

	var scratch scratch
	if s.Role != WebhookRole {
		if scratch, err = newScratch(s.App.ScratchDir, 2*s.Queue.Lease); err != nil {
			return err
		}
		defer scratch.remove()
		own := *s.App
		own.ScratchDir, s.App = scratch.dir, &own
	}

	s.admin = admin.Admin{
		Access: s.Access, History: history.History{Redis: s.Queue.Redis, Limits: s.History}, Queue: s.Queue,
		Metrics: admin.NewMetrics(s.Queue, s.App.DailyTokens), DailyTokens: s.App.DailyTokens, Log: s.Log,
	}
	g, ctx := errgroup.WithContext(ctx)
	if s.Admin != nil {
		s.Log.Info("serving the dashboard and metrics", "admin", "http://"+s.Admin.Addr().String())
		serve(ctx, g, s.Admin, s.admin.Handler())
	}
	serve(ctx, g, listener, s.routes())
	g.Go(func() error {
		for _, risk := range store.Risks(ctx, s.Queue.Redis) {
			s.Log.Warn(risk)
		}
		// Until the App knows its own name, it takes the echoes of its writes for news.
		every(ctx, 10*time.Second, func() { _, _ = s.GitHub.Identity(ctx) })
		return nil
	})
	if s.Role != WebhookRole {
		working, stopped := context.WithCancel(context.WithoutCancel(ctx))
		g.Go(func() error { defer stopped(); s.work(ctx); return nil })
		g.Go(func() error { every(working, s.Queue.Lease/2, func() { scratch.tend(s.Log) }); return nil })
		for _, routine := range s.Routines {
			g.Go(func() error { s.schedule(ctx, routine); return nil })
		}
	}
	s.Log.Info("listening", "address", listener.Addr().String(), "role", s.Role, "workers", s.Workers)
	return g.Wait()
}

// serve answers requests until ctx ends.
func serve(ctx context.Context, g *errgroup.Group, listener net.Listener, handler http.Handler) {
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	g.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	g.Go(func() error {
		<-ctx.Done()
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*storeTimeout)
		defer cancel()
		_ = web.Shutdown(draining) // what was not answered was not acknowledged
		return nil
	})
}

func (s *Server) routes() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	if s.Role != WorkerRole {
		router.POST("/webhook", func(c *gin.Context) {
			began := time.Now()
			s.receive(c)
			s.admin.Metrics.Answered(c.Writer.Status(), time.Since(began))
		})
	}
	router.GET("/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	router.GET("/readyz", func(c *gin.Context) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), storeTimeout)
		defer cancel()
		if err := s.Queue.Redis.Ping(ctx).Err(); err != nil {
			c.String(http.StatusServiceUnavailable, "Redis does not answer\n")
			return
		}
		c.String(http.StatusOK, "ok\n")
	})
	return router
}
