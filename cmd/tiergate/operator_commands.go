package main

type operatorCommands struct {
	Setup  setupCmd  `cmd:"" help:"Register the GitHub App, and save its credentials."`
	Doctor doctorCmd `cmd:"" help:"Test an installation, and say how to put it right."`
}
