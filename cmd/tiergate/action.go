package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/action"
)

type actionCmd struct {
	Pull    int           `env:"TIERGATE_PULL" placeholder:"N" help:"The pull request to look at. Default: those that the event concerns."`
	Route   bool          `help:"Only print the pull requests that the event concerns, as a step output for a job matrix."`
	Wait    time.Duration `env:"TIERGATE_WAIT" default:"30m" help:"How long to hold the runner for CI evidence."`
	AppSlug string        `env:"TIERGATE_APP_SLUG" default:"github-actions" help:"The App that the token belongs to."`
	AppID   int64         `env:"TIERGATE_APP_ID" placeholder:"ID" help:"Its id. Default: looked up."`

	Runner        runnerSettings `embed:"" group:"Set by the workflow"`
	modelSettings `embed:"" group:"Model"`
}

type runnerSettings struct {
	Token     string `name:"github-token" env:"GITHUB_TOKEN" required:"" placeholder:"TOKEN" help:"The workflow's token."`
	EventName string `env:"GITHUB_EVENT_NAME" required:"" placeholder:"NAME" help:"The event that started the workflow."`
	EventPath string `env:"GITHUB_EVENT_PATH" required:"" placeholder:"FILE" help:"Its payload."`
	APIURL    string `name:"github-api-url" env:"GITHUB_API_URL" default:"https://api.github.com" help:"The root of the REST API."`
	RunID     string `env:"GITHUB_RUN_ID" default:"local" help:"The workflow run, named on a check that fails."`
	Summary   string `env:"GITHUB_STEP_SUMMARY" placeholder:"FILE" help:"A file to add the result to."`
	Temp      string `env:"RUNNER_TEMP" placeholder:"DIR" help:"Where throwaway repositories go."`
}

func (actionCmd) Help() string {
	return "`tiergate init --action` writes the workflow that runs this. The verdict is on the check run `tiergate`; the command fails only if it could not give one."
}

func (c actionCmd) Validate() error {
	if c.Pull < 0 || c.Wait < 0 {
		return errors.New("--pull and --wait cannot be negative")
	}
	return nil
}

func (c actionCmd) Run(ctx context.Context) error {
	slog.SetDefault(logger(asText, slog.LevelInfo))
	payload, err := os.ReadFile(c.Runner.EventPath)
	if err != nil {
		return fmt.Errorf("GITHUB_EVENT_PATH: %w", err)
	}
	event, eventErr := action.ParseEvent(c.Runner.EventName, payload)
	session, sessionErr := action.Connect(c.Runner.APIURL, c.Runner.Token, slog.Default())
	engine, modelErr := c.engine()
	if err := errors.Join(eventErr, sessionErr, modelErr); err != nil {
		return err
	}
	jobs, err := event.Jobs(ctx, session.REST, c.Pull)
	switch {
	case err != nil:
		return err
	case c.Route:
		return printRoute(jobs)
	case len(jobs) == 0:
		fmt.Println("This event concerns no pull request.")
		return nil
	case engine.Finder == nil:
		slog.Warn("no model is set, so a pull request that needs a model review will be incomplete")
	}
	if session.Self, err = action.Identify(ctx, session.REST, c.AppSlug, c.AppID); err != nil {
		return err
	}
	results, err := (&action.Action{Engine: engine, Session: session, Wait: c.Wait, ScratchDir: c.Runner.Temp, RunID: c.Runner.RunID}).Run(ctx, jobs)
	summary := action.Summary(results)
	fmt.Print(summary)
	return errors.Join(err, c.Runner.addSummary(summary))
}

func printRoute(jobs []app.Wake) error {
	const largestMatrix = 256
	pulls := []int{}
	for _, w := range jobs {
		pulls = append(pulls, w.Job.Pull)
	}
	if len(pulls) > largestMatrix {
		slog.Warn("a job matrix cannot hold every pull request; these are looked at on their next push or command", "pulls", pulls[largestMatrix:])
		pulls = pulls[:largestMatrix]
	}
	fmt.Print("pulls=")
	return json.NewEncoder(os.Stdout).Encode(pulls)
}

func (s runnerSettings) addSummary(text string) error {
	if s.Summary == "" {
		return nil
	}
	file, err := os.OpenFile(s.Summary, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("GITHUB_STEP_SUMMARY: %w", err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
