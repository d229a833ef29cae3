package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/tiergate/tiergate/app/doctor"
	"github.com/tiergate/tiergate/templates"
)

type doctorCmd struct {
	Repos  []doctor.Target `arg:"" optional:"" name:"owner/repo" help:"The repositories that should be gated, each with @BRANCH if not its default one. Default: the first 20 that the App is installed on."`
	Format format          `enum:"text,json" default:"text" help:"One of ${enum}."`

	githubSettings `embed:"" group:"GitHub"`
	redisSettings  `embed:"" group:"Redis"`
	modelSettings  `embed:"" group:"Model"`
}

func (doctorCmd) Help() string {
	return `Takes the settings of serve. It makes one small call to each model, and changes nothing on GitHub. It exits 1 if a test failed, and otherwise 3 if something could not be determined.

Examples:

	tiergate doctor
	tiergate doctor acme/shop acme/shop@release
	tiergate doctor --format json`
}

func (c doctorCmd) Run(ctx context.Context) error {
	d := doctor.Doctor{Targets: c.Repos}
	_, d.CredentialsFile, _ = c.credentials() // github reports its error
	d.GitHub.Value, _, d.GitHub.Err = c.github()
	d.Engine.Value, d.Engine.Err = c.engine()
	if d.Redis.Value, d.Redis.Err = c.redis(); d.Redis.Err == nil {
		defer d.Redis.Value.Close()
	}
	if isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr, "Testing git, Redis, the model and GitHub...")
	}
	found := d.Examine(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.Format == asText {
		fmt.Print(pen().Diagnoses(found))
	} else if err := printJSON(struct {
		Version int                   `json:"version"`
		Results []templates.Diagnosis `json:"results"`
	}{1, found}); err != nil {
		return err
	}
	has := func(health templates.Health) bool {
		return slices.ContainsFunc(found, func(d templates.Diagnosis) bool { return d.Health == health })
	}
	switch {
	case has(templates.Broken):
		return exitFailed
	case has(templates.Undetermined):
		return exitIncomplete
	}
	return nil
}
