package tiers

import (
	"path"
	"slices"
	"strings"
)

// The rules of contract findings that the verdict treats specially.
const (
	// ContractRules starts the rules that are about the whole change, and so are judged at its tier.
	ContractRules = "contract/"
	// RequiredRules starts the rules for a part that the policy requires.
	RequiredRules = ContractRules + "missing-"
	// UnverifiableRule marks a ticked todo that no machine can verify. Its Code is the claim's Digest.
	UnverifiableRule = ContractRules + "todo-unverifiable"
	// WeakenedRules starts the rules for weakened tests.
	WeakenedRules = "weakened-tests/"
)

// EnvironmentScript is the environment step of a policy that lists none.
const EnvironmentScript = "init.sh"

// ContractPolicy is the policy's contract key.
type ContractPolicy struct {
	// Adapter has the default adapter's places added, and Paths applied, once the policy is read.
	Adapter Adapter `yaml:"adapter"`
	// Paths move parts away from the adapter's places.
	Paths   Places          `yaml:"paths"`
	Require map[Tier][]Part `yaml:"require"`
	// Environment are the shell commands that `tiergate verify` starts with.
	Environment    []string `yaml:"environment"`
	PlanReview     []Tier   `yaml:"plan_review"`
	SpecCompliance []Tier   `yaml:"spec_compliance"`
	// WeakenedTests are the tiers at which a weakened test blocks. Left out,
	// they are those at which a major reliability finding does.
	WeakenedTests []Tier `yaml:"weakened_tests"`
}

// Part is one kind of file in the contract.
type Part string

// The parts.
const (
	FeaturesPart Part = "features"
	PlanPart     Part = "plan"
	TodoPart     Part = "todo"
	ProgressPart Part = "progress"
)

// Parts lists the parts.
var Parts = []Part{FeaturesPart, PlanPart, TodoPart, ProgressPart}

// UnmarshalText accepts any letter case.
func (p *Part) UnmarshalText(text []byte) error { return choose(p, "part", text, Parts) }

// Requires reports whether a change to code at tier t must come with a part.
func (p *Policy) Requires(t Tier, part Part) bool {
	return slices.Contains(p.Contract.Require[t], part)
}

// WantsPlanReview reports whether a model reviews the plans of a change at tier t.
func (p *Policy) WantsPlanReview(t Tier) bool { return slices.Contains(p.Contract.PlanReview, t) }

// WantsSpecCompliance reports whether a model holds a change at tier t against its plans.
func (p *Policy) WantsSpecCompliance(t Tier) bool {
	return slices.Contains(p.Contract.SpecCompliance, t)
}

func (p *Policy) blocksWeakened(t Tier, f Finding) bool {
	if p.Contract.WeakenedTests != nil {
		return slices.Contains(p.Contract.WeakenedTests, t)
	}
	return p.written("contract") && p.Level(t, f.Dimension).Blocks(f.Severity)
}

var interpreters = strings.Fields(". source sh bash zsh dash pwsh python python3 node ruby perl")

// setsUpEnvironment reports whether an environment step runs the file. A file
// that a step only reads, such as a list of dependencies, does not count.
func (p *Policy) setsUpEnvironment(file string) bool {
	for _, step := range p.Contract.Environment {
		for command := range strings.FieldsFuncSeq(step, func(r rune) bool { return strings.ContainsRune(";&|()\n", r) }) {
			runs := true
			for word := range strings.FieldsSeq(command) {
				word = strings.Trim(word, `"'`)
				if (runs || strings.HasSuffix(word, ".sh")) && strings.EqualFold(path.Clean(word), file) {
					return true
				}
				runs = slices.Contains(interpreters, word) || runs && (strings.HasPrefix(word, "-") || strings.Contains(word, "="))
			}
		}
	}
	return strings.EqualFold(file, EnvironmentScript)
}
