package main

type adoptCommands struct {
	Init       initCmd       `cmd:"" help:"Propose and write a policy for this repository."`
	Backtest   backtestCmd   `cmd:"" help:"Try the policy on the last merged changes."`
	Schema     schemaCmd     `cmd:"" help:"Print the policy's JSON Schema, for editors."`
	Completion completionCmd `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	Complete   completeCmd   `cmd:"" name:"__complete" hidden:"" passthrough:""`
}
