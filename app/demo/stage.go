// Package demo runs the whole App on this machine: the real server, an embedded
// Redis and the stand-in GitHub. Every finding that it shows comes from a review.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/server"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/templates"
)

// stage is the three running parts.
type stage struct {
	github *standin.Server
	queue  *queue.Queue
	// dashboard is its URL.
	dashboard string
}

// perform starts the parts, runs play on them, and stops them.
func perform(ctx context.Context, engine *reviewer.Engine, play func(context.Context, stage) error) error {
	manifest, err := templates.AppManifest()
	if err != nil {
		return err
	}
	github, err := standin.Start(standin.Options{Permissions: manifest.Permissions, Events: manifest.Events})
	if err != nil {
		return fmt.Errorf("start the stand-in GitHub: %w", err)
	}
	defer github.Close()
	embedded, err := miniredis.Run()
	if err != nil {
		return fmt.Errorf("start the embedded Redis: %w", err)
	}
	defer embedded.Close()
	redis, err := store.Connect("redis://"+embedded.Addr(), store.Certificates{})
	if err != nil {
		return err
	}
	defer redis.Close()

	registered := github.App()
	credentials, err := auth.New(github.APIURL(), registered.ID, registered.PrivateKey)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	dashboard, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer dashboard.Close()
	github.SetWebhook("http://" + listener.Addr().String() + "/webhook")
	s := &server.Server{
		App: &app.App{Engine: engine, DailyTokens: 1_000_000}, GitHub: credentials, Secret: []byte(registered.WebhookSecret),
		Queue: &queue.Queue{Redis: redis, Lease: time.Minute}, Workers: 1, Log: slog.Default(),
		Admin: dashboard, History: history.Limits{Keep: time.Hour * 24, KeepPrompts: time.Hour * 24, PromptBytes: 64 << 20},
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- s.Run(ctx, listener); stop() }()
	err = play(ctx, stage{github, s.Queue, "http://" + dashboard.Addr().String()})
	stop()
	return errors.Join(<-served, err)
}

// verdict waits until the server has dealt with all that happened to a pull request.
func (s stage) verdict(ctx context.Context, pull *standin.Pull) (standin.CheckRun, error) {
	for {
		if err := s.github.Wait(ctx); err != nil {
			return standin.CheckRun{}, err
		}
		if pull.Gate(app.GateName).Status == standin.Completed && strings.Contains(pull.Body(), pull.Head()) {
			depth, err := s.queue.Depth(ctx)
			if run := pull.Gate(app.GateName); err != nil || depth.Active == 0 && run.Status == standin.Completed {
				return run, err
			}
		}
		time.Sleep(25 * time.Millisecond)
	}
}
