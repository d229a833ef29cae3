package main

type sweepCommands struct{}
