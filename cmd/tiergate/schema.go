package main

import (
	"os"

	"github.com/tiergate/tiergate/tiers"
)

type schemaCmd struct{}

func (schemaCmd) Help() string { return "Example:\n\n\ttiergate schema > .github/tiergate.schema.json" }

func (schemaCmd) Run() error {
	schema, err := tiers.Schema()
	if err == nil {
		_, err = os.Stdout.Write(schema)
	}
	return err
}
