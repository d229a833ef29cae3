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
	Demo     demoCmd     `cmd:"" help:"Run the whole loop on this machine, with no account."`
	Serve    serveCmd    `cmd:"" help:"Run the webhook server and its workers."`
	Review   reviewCmd   `cmd:"" help:"Review a local change."`
	Explain  explainCmd  `cmd:"" help:"Show the tier, checklist, rules and checks of some paths."`
	Validate validateCmd `cmd:"" help:"Check the policy and the rule files."`

	sweepCommands    `embed:""`
	contractCommands `embed:""`
	adoptCommands    `embed:""`
	actionCommands   `embed:""`
	evalCommands     `embed:""`
	operatorCommands `embed:""`

	Version kong.VersionFlag `help:"Show the version."`
}

// exitCode ends a command that has said all it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// exitUsage is for bad usage, a bad policy and a failed start.
const exitUsage = 2

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	slog.SetDefault(logger(textLog, slog.LevelWarn))

	parser := kong.Must(&commands{},
		kong.Name("tiergate"), kong.Description("Reviews each change as strictly as its risk requires, and gates the merge."),
		kong.Vars{"version": "tiergate " + version()}, kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		err = fmt.Errorf("%w; see `tiergate --help`", err)
	} else if err = command.Run(); err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "tiergate:", templates.Lines(secrets.MaskText(err.Error())))
	return exitUsage
}

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
