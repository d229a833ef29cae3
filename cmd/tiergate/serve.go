package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/server"
)

type serveCmd struct {
	Listen      string        `env:"TIERGATE_LISTEN" default:":8080" help:"The address for webhooks."`
	Workers     int           `env:"TIERGATE_WORKERS" default:"8" help:"Jobs at once."`
	DailyTokens int           `env:"TIERGATE_DAILY_TOKENS" default:"50000000" help:"The token budget of all repositories together, for a UTC day."`
	Lease       time.Duration `env:"TIERGATE_LEASE" default:"30s" help:"How long a silent worker keeps its job."`
	Settle      time.Duration `env:"TIERGATE_SETTLE" default:"3s" help:"After a push has cut a review short, how long to wait for further pushes."`
	CacheDir    string        `env:"TIERGATE_CACHE_DIR" placeholder:"DIR" help:"Where throwaway repositories go. Default: the system's temporary folder."`
	LogFormat   logFormat     `env:"TIERGATE_LOG_FORMAT" enum:"text,json" default:"text" help:"One of ${enum}."`
	LogLevel    slog.Level    `env:"TIERGATE_LOG_LEVEL" default:"info" help:"One of debug, info, warn, error."`

	githubSettings `embed:"" group:"GitHub"`
	redisSettings  `embed:"" group:"Redis"`
	modelSettings  `embed:"" group:"Model"`
}

func (c serveCmd) Run(ctx context.Context) error {
	slog.SetDefault(logger(c.LogFormat, c.LogLevel))
	credentials, webhookSecret, githubErr := c.github()
	redis, redisErr := c.redis()
	engine, modelErr := c.engine()
	_, gitErr := exec.LookPath("git")
	if err := errors.Join(githubErr, redisErr, modelErr, gitErr, c.check()); err != nil {
		return err
	}
	defer redis.Close()
	if engine.Finder == nil {
		slog.Warn("TIERGATE_MODEL is not set, so a pull request that needs a model review will be incomplete")
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("TIERGATE_LISTEN: %w", err)
	}
	defer listener.Close()
	return (&server.Server{
		App:    &app.App{Engine: engine, ScratchDir: c.CacheDir, DailyTokens: c.DailyTokens},
		GitHub: credentials, Secret: []byte(webhookSecret), Workers: c.Workers, Log: slog.Default(),
		Queue: &queue.Queue{Redis: redis, Lease: c.Lease, Settle: c.Settle},
	}).Run(ctx, listener)
}

func (c serveCmd) check() error {
	switch {
	case c.Workers < 1 || c.DailyTokens < 1:
		return errors.New("TIERGATE_WORKERS and TIERGATE_DAILY_TOKENS must be at least 1")
	case c.Lease < time.Second:
		return errors.New("TIERGATE_LEASE must be at least 1s")
	case c.CacheDir != "":
		return os.MkdirAll(c.CacheDir, 0o700)
	}
	return nil
}
