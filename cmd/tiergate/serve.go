package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime/debug"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/server"
)

type serveCmd struct {
	Listen          string        `env:"TIERGATE_LISTEN" default:":8080" help:"The address for webhooks."`
	Role            server.Role   `env:"TIERGATE_ROLE" enum:"all,webhook,worker" default:"all" help:"Which part this process does: ${enum}."`
	Accounts        []string      `env:"TIERGATE_ACCOUNTS" placeholder:"LOGIN" help:"The only users and organisations to serve. Default: all that install the App."`
	Workers         int           `env:"TIERGATE_WORKERS" default:"8" help:"Jobs at once."`
	DailyTokens     int           `env:"TIERGATE_DAILY_TOKENS" default:"50000000" help:"The token budget of all repositories together, for a UTC day."`
	Lease           time.Duration `env:"TIERGATE_LEASE" default:"30s" help:"How long a silent worker keeps its job."`
	Settle          time.Duration `env:"TIERGATE_SETTLE" default:"3s" help:"After a push has cut a review short, how long to wait for further pushes."`
	Patrol          time.Duration `env:"TIERGATE_PATROL" default:"10m" help:"How often to look for pull requests whose webhooks were lost; 0 is never."`
	Sweep           time.Duration `env:"TIERGATE_SWEEP" default:"30m" help:"How often to see whether a repository's policy calls for a debt sweep; 0 is never."`
	Drain           time.Duration `env:"TIERGATE_DRAIN" default:"10s" help:"On SIGTERM, how long running jobs get before they are handed back."`
	WritesPerMinute int           `env:"TIERGATE_WRITES_PER_MINUTE" default:"70" help:"The most writes to GitHub in a minute, for each installation; 0 is no limit."`
	WritesPerHour   int           `env:"TIERGATE_WRITES_PER_HOUR" default:"450" help:"The same for an hour."`
	RedisReplicas   int           `env:"TIERGATE_REDIS_REPLICAS" default:"0" group:"Redis" help:"How many of Redis's replicas must have a delivery before it is acknowledged."`
	CacheDir        string        `env:"TIERGATE_CACHE_DIR" placeholder:"DIR" help:"Where throwaway repositories go. Default: the system's temporary folder."`
	LogFormat       format        `env:"TIERGATE_LOG_FORMAT" enum:"text,json" default:"text" help:"One of ${enum}."`
	LogLevel        slog.Level    `env:"TIERGATE_LOG_LEVEL" default:"info" help:"One of debug, info, warn, error."`

	adminSettings  `embed:"" group:"Dashboard and metrics"`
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
	if c.Role == server.WebhookRole {
		modelErr, gitErr = nil, nil
	}
	limits, limitsErr := c.limits()
	adminListener, access, adminErr := c.listenAsAdmin()
	if adminListener != nil {
		defer adminListener.Close()
	}
	if err := errors.Join(githubErr, redisErr, modelErr, gitErr, limitsErr, adminErr, c.check()); err != nil {
		return err
	}
	defer redis.Close()
	if c.Role != server.WebhookRole && engine.Finder == nil {
		slog.Warn("TIERGATE_MODEL is not set, so a pull request that needs a model review will be incomplete")
	}
	if c.Role != server.WebhookRole && os.Getenv("GOGC") == "" {
		// A worker's heap is mostly a change's text, which is cheap to collect around and costly to double.
		debug.SetGCPercent(50)
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("TIERGATE_LISTEN: %w", err)
	}
	defer listener.Close()
	return (&server.Server{
		App:    &app.App{Engine: engine, ScratchDir: c.CacheDir, DailyTokens: c.DailyTokens},
		GitHub: credentials, Secret: []byte(webhookSecret), Workers: c.Workers, Log: slog.Default(),
		Role: c.Role, Accounts: c.Accounts, Drain: c.Drain,
		Routines: []server.Routine{{Kind: app.PatrolJob, Every: c.Patrol, Batch: 20}, {Kind: server.SweepJob, Every: c.Sweep, Batch: 100}},
		Admin:    adminListener, Access: access, History: limits,
		Queue: &queue.Queue{
			Redis: redis, Lease: c.Lease, Settle: c.Settle, Replicas: c.RedisReplicas,
			Pace: queue.Pace{PerMinute: c.WritesPerMinute, PerHour: c.WritesPerHour},
		},
	}).Run(ctx, listener)
}

func (c serveCmd) check() error {
	switch {
	case c.Workers < 1 || c.DailyTokens < 1:
		return errors.New("TIERGATE_WORKERS and TIERGATE_DAILY_TOKENS must be at least 1")
	case c.Lease < time.Second:
		return errors.New("TIERGATE_LEASE must be at least 1s")
	case c.Patrol != 0 && c.Patrol < time.Second || c.Sweep != 0 && c.Sweep < time.Second:
		return errors.New("TIERGATE_SWEEP and TIERGATE_PATROL must be 0 or at least 1s")
	case min(c.WritesPerMinute, c.WritesPerHour, c.RedisReplicas) < 0 || min(c.Drain, c.Settle) < 0:
		return errors.New("TIERGATE_WRITES_PER_MINUTE, TIERGATE_WRITES_PER_HOUR, TIERGATE_REDIS_REPLICAS, TIERGATE_DRAIN and TIERGATE_SETTLE cannot be negative")
	case c.WritesPerMinute > 0 && c.WritesPerMinute < queue.Burst || c.WritesPerHour > 0 && c.WritesPerHour < queue.Burst:
		return fmt.Errorf("TIERGATE_WRITES_PER_MINUTE and TIERGATE_WRITES_PER_HOUR must be 0 or at least %d, the writes of one review", queue.Burst)
	case c.CacheDir != "":
		return os.MkdirAll(c.CacheDir, 0o700)
	}
	return nil
}
