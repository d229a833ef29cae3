package main

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/tiergate/tiergate/app/demo"
)

type demoCmd struct {
	Keep          bool `help:"Keep the pull request's page and the dashboard open for a browser, until interrupted. On a terminal, also wait for Enter before the fix."`
	modelSettings `embed:"" group:"Model"`
}

func (c demoCmd) Run(ctx context.Context) error {
	engine, err := c.engine()
	if err != nil {
		return err
	}
	d := demo.Demo{Engine: engine, Out: os.Stdout, Pen: pen(), Keep: c.Keep}
	if c.Keep && term.IsTerminal(int(os.Stdin.Fd())) {
		d.Person = os.Stdin
	}
	return d.Run(ctx)
}
