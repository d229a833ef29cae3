package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type validateCmd struct {
	File      string `arg:"" optional:"" help:"A policy file, the same as --policy."`
	Base      string `placeholder:"REF" help:"Check this commit, not the work tree."`
	repoFlags `embed:""`
}

func (validateCmd) Help() string {
	return "Runs each check's examples, and warns of patterns that match nothing and of dead links. Exits 2 on an error and 0 on warnings.\n\n" +
		"Examples:\n\n\ttiergate validate\n\ttiergate validate draft.yml"
}

func (c validateCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	c.Policy = cmp.Or(c.File, c.Policy)
	s, err := c.standard(ctx, repo, c.Base)
	if err != nil {
		return err
	}
	faults, warnings, err := checks.Validate(ctx, s.Policy, s.TierOf, s.Trusted)
	if err != nil {
		return err
	}

	p := pen()
	say := func(ink templates.Ink, kind, path string, line int, message string) {
		if line > 0 {
			path = fmt.Sprintf("%s:%d", path, line)
		}
		fmt.Printf("%s: %s: %s\n", p.Write(templates.Bold, path), p.Write(ink, kind), templates.OneLine(message))
	}
	for _, w := range s.Rules.Warnings() {
		say(templates.Yellow, "warning", w.Path, w.Line, w.Message)
	}
	for _, w := range warnings {
		say(templates.Yellow, "warning", s.Policy.Path, w.Line, w.Message)
	}
	for _, w := range s.Policy.IdlePatterns(s.Trusted.Paths()) {
		say(templates.Yellow, "warning", w.Path, w.Line, w.Message)
	}
	for _, f := range faults {
		say(templates.Red, "error", s.Policy.Path, f.Line, f.Message)
	}
	switch {
	case len(faults) > 0:
		return exitUsage
	case s.Policy.Path == "":
		fmt.Printf("There is no %s, so the built-in policy applies.\n", tiers.PolicyPaths[0])
	default:
		fmt.Printf("%s is valid, with %s.\n", templates.Visible(s.Policy.Path), tiers.Count(len(s.Policy.Checks), "check"))
	}
	return nil
}
