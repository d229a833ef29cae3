package verify

import (
	"strings"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

func (s Step) running(raw contract.Step) Step {
	s.raw, s.Command = raw, secrets.MaskText(raw.Command)
	for _, want := range raw.Expect {
		s.Expect = append(s.Expect, secrets.MaskText(want))
	}
	return s
}

func environment(policy *tiers.Policy, tree *git.Tree, standing string) []Step {
	commands := policy.Contract.Environment
	if script, ok := tree.Entry(tiers.EnvironmentScript); ok && commands == nil {
		commands = []string{"./" + tiers.EnvironmentScript}
		if script.Mode == git.Regular {
			commands[0] = shell()[0] + " " + tiers.EnvironmentScript
		}
	}
	var steps []Step
	add := func(raw contract.Step) {
		step := Step{Kind: Environment}.running(raw)
		step.Title, _, _ = strings.Cut(step.Command, "\n")
		steps = append(steps, step)
	}
	for _, command := range commands {
		add(contract.Step{Command: command})
	}
	if standing != "" {
		add(contract.Step{Command: standing, Standing: true})
	}
	return steps
}

// claimSteps has a step for a person wherever the server will ask for one.
func claimSteps(items []*contract.Item) []Step {
	var steps []Step
	seen := map[[2]string]bool{}
	for _, item := range items {
		if !item.Done {
			continue
		}
		claim := item.Claim()
		key := [2]string{claim.Path, claim.Digest}
		if seen[key] {
			continue
		}
		seen[key] = true
		step := Step{Kind: Kind(claim.Kind), Claim: claim.ID, Path: claim.Path, Line: claim.Line, Title: claim.Text}
		var prose []string
		for _, raw := range item.Steps {
			if raw.Command != "" {
				steps = append(steps, step.running(raw))
			}
			if raw.Prose != "" {
				prose = append(prose, secrets.MaskText(raw.Prose))
			}
		}
		if claim.Manual && prose == nil {
			prose = []string{"It does not say both what to run and what to expect."}
		}
		for _, step.Prose = range prose {
			steps = append(steps, step)
		}
	}
	return steps
}
