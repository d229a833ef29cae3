// Command tiergate reviews changes and gates merges: as a GitHub App, and on the
// command line with the same engine.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
)

type commands struct {
	Demo   demoCmd   `cmd:"" group:"Start" help:"Run the whole loop on this machine, with no account."`
	Init   initCmd   `cmd:"" group:"Start" help:"Propose and write a policy for this repository."`
	Setup  setupCmd  `cmd:"" group:"Start" help:"Register the GitHub App, and save its credentials."`
	Doctor doctorCmd `cmd:"" group:"Start" help:"Test an installation, and say how to put it right."`

	Review reviewCmd `cmd:"" group:"On a change" help:"Review a local change."`
	Verify verifyCmd `cmd:"" group:"On a change" help:"Run the environment steps and the commands of what is called done."`
	Status statusCmd `cmd:"" group:"On a change" help:"Print a hand-over for whoever picks this branch up."`

	Explain  explainCmd  `cmd:"" group:"On the policy" help:"Show the tier, checklist, rules and checks of some paths."`
	Validate validateCmd `cmd:"" group:"On the policy" help:"Check the policy and the rule files."`
	Backtest backtestCmd `cmd:"" group:"On the policy" help:"Try the policy on the last merged changes."`
	Sweep    sweepCmd    `cmd:"" group:"On the policy" help:"Count the old violations in the whole tree, or fix them."`
	Schema   schemaCmd   `cmd:"" group:"On the policy" help:"Print the policy's JSON Schema, for editors."`
	Eval     evalCmd     `cmd:"" group:"On the policy" help:"Measure review quality on labelled cases."`

	Serve  serveCmd  `cmd:"" group:"Run the gate" help:"Run the webhook server and its workers."`
	Action actionCmd `cmd:"" group:"Run the gate" help:"Gate pull requests from a GitHub Actions workflow, with no server."`

	Completion completionCmd `cmd:"" group:"Start" help:"Print the completion script for bash, zsh or fish."`
	Complete   completeCmd   `cmd:"" name:"__complete" hidden:"" passthrough:""`

	Version kong.VersionFlag `help:"Show the version."`
}

// exitCode ends a command that has said all it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

const (
	exitFailed     exitCode = 1
	exitUsage      exitCode = 2 // also a bad policy and a failed start
	exitIncomplete exitCode = 3
	exitWaiting    exitCode = 4 // for an owner or for CI
)

func main() { os.Exit(int(run(os.Args[1:]))) }

func run(args []string) exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	slog.SetDefault(logger(asText, slog.LevelWarn))

	parser := kong.Must(&commands{},
		kong.Name("tiergate"), kong.Description("Reviews each change as strictly as its risk requires, and gates the merge."),
		kong.Vars{"version": "tiergate " + version()}, kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parse(parser, args)
	if err == nil {
		err = command.Run()
	}
	switch code, said := errors.AsType[exitCode](err); {
	case err == nil || said:
		return code
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "tiergate: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "tiergate:", templates.Lines(secrets.MaskText(err.Error())))
	}
	return exitUsage
}

func parse(parser *kong.Kong, args []string) (*kong.Context, error) {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):], "--help")
	}
	if err := unsetEmpty(parser.Model); err != nil {
		return nil, err
	}
	command, err := parser.Parse(args)
	if err == nil {
		return command, nil
	}
	help := "tiergate --help"
	if fault, ok := errors.AsType[*kong.ParseError](err); ok && fault.Context != nil && fault.Context.Selected() != nil {
		help = "tiergate " + fault.Context.Selected().Name + " --help"
	}
	return nil, fmt.Errorf("%w (see `%s`)", err, help)
}

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
