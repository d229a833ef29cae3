package main

type actionCommands struct {
	Action actionCmd `cmd:"" help:"Gate pull requests from a GitHub Actions workflow, with no server."`
}
