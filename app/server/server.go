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
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/queue"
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
	Log     *slog.Logger
}

// drainTime is how long running jobs get to finish once the server is told to stop.
const drainTime = 10 * time.Second

// Run serves until ctx ends. It then finishes or hands back its jobs.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	if len(s.Secret) == 0 {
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

	web := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	g.Go(func() error {
		<-ctx.Done()
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		_ = web.Shutdown(draining) // what was not answered was not acknowledged
		return nil
	})
	g.Go(func() error { s.work(ctx); return nil })
	s.Log.Info("listening", "address", listener.Addr().String(), "workers", s.Workers)
	return g.Wait()
}

func (s *Server) routes() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.POST("/webhook", s.receive)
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
