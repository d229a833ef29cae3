package templates

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Proposal is a first policy for a repository, and what was found on the way.
type Proposal struct {
	// Paths are in order of tier.
	Paths []Proposed
	// Rules load as they are; Guides would if the policy named them.
	Rules, Guides []string
	// Jobs are the CI checks that run on every pull request.
	Jobs []string
	// Setup are the commands that install the dependencies.
	Setup   []string
	Adapter string
	Observe bool
}

// Proposed is one pattern of a proposal.
type Proposed struct {
	Tier            tiers.Tier
	Pattern, Reason string
}

// Policy is the proposal as a policy file. Go's quoting is valid YAML.
func (p Proposal) Policy() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# yaml-language-server: $schema=%s\n", tiers.SchemaURL)
	b.WriteString("# Where several patterns match a path, the strictest tier wins. Try `tiergate explain PATH`.\n")
	b.WriteString("default_tier: T0 # for every path that is not listed\ntiers:\n")
	for i, at := range p.Paths {
		if i == 0 || at.Tier != p.Paths[i-1].Tier {
			fmt.Fprintf(&b, "  %s: # %s: met by %s\n    paths:\n", at.Tier, at.Tier.Name(), at.Tier.Audience())
		}
		fmt.Fprintf(&b, "      - %q # %s\n", at.Pattern, OneLine(at.Reason))
	}
	if p.Observe {
		b.WriteString("\nmode: observe # reports, and blocks nothing; delete this line to gate merges\n")
	}
	if p.Adapter != "" {
		fmt.Fprintf(&b, "\ncontract: {adapter: %s} # this repository keeps that workflow's plans\n", p.Adapter)
	}
	if len(p.Guides) > 0 {
		guides := make([]string, len(p.Guides))
		for i, guide := range p.Guides {
			guides[i] = strconv.Quote(guide)
		}
		fmt.Fprintf(&b, "\n# More rule files for the reviewer, beside AGENTS.md and the other usual ones.\n# rules: [%s]\n", strings.Join(guides, ", "))
	}
	if len(p.Jobs) > 0 {
		b.WriteString("\n# CI jobs that must succeed first. These run on every pull request.\n# evidence:\n")
		for _, job := range p.Jobs {
			fmt.Fprintf(&b, "#   - {check: %q, tiers: [T0, T1]}\n", job)
		}
	}
	b.WriteString("\n# Machine checks cost no tokens. See what one would have blocked with `tiergate backtest`.\n" +
		"# checks:\n#   - pack: structured-logging\n#   - pack: tests-with-code\n")
	return b.String()
}

// Proposal is the proposal for a terminal.
func (p Pen) Proposal(proposal Proposal) string {
	const widest, rest = 52, "everything else"
	width := len(rest)
	for _, at := range proposal.Paths {
		width = min(max(width, len(at.Pattern)), widest)
	}
	var b strings.Builder
	row := func(at Proposed) {
		fmt.Fprintf(&b, "%s  %-*s  %s\n", p.Write(Bold, string(at.Tier)), width, Visible(at.Pattern), p.Write(Faint, at.Reason))
	}
	for _, at := range proposal.Paths {
		row(at)
	}
	row(Proposed{tiers.T0, rest, "unknown, so strictest"})
	b.WriteString("\n")
	if len(proposal.Rules) > 0 {
		fmt.Fprintf(&b, "Rule files: %s\n", Visible(tiers.Some(proposal.Rules)))
	} else {
		b.WriteString("Rule files: none. Put the team's rules in AGENTS.md or docs/rules/.\n")
	}
	if len(proposal.Jobs) > 0 {
		fmt.Fprintf(&b, "CI jobs, offered as evidence in a comment: %s\n", Visible(tiers.Some(proposal.Jobs)))
	}
	return b.String()
}
