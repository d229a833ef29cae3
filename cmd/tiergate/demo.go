package main

import (
	"context"
	"os"

	"github.com/tiergate/tiergate/app/demo"
)

type demoCmd struct {
	Keep          bool `help:"Keep the pull request's page open for a browser, until interrupted."`
	modelSettings `embed:"" group:"Model"`
}

func (c demoCmd) Run(ctx context.Context) error {
	engine, err := c.engine()
	if err != nil {
		return err
	}
	return demo.Demo{Engine: engine, Out: os.Stdout, Pen: pen(), Keep: c.Keep}.Run(ctx)
}
