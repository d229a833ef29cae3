package main

type sweepCommands struct {
	Sweep sweepCmd `cmd:"" help:"Count the old violations in the whole tree, or fix them."`
}
