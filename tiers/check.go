package tiers

import (
	"cmp"
	"fmt"
	"regexp"
)

// Check is a machine check declared in the policy.
type Check struct {
	ID        string         `yaml:"id"`
	Paths     Globs          `yaml:"paths"`
	Forbid    *regexp.Regexp `yaml:"forbid"`
	Message   string         `yaml:"message"`
	Dimension Dimension      `yaml:"dimension"`
	Severity  Severity       `yaml:"severity"`
}

// settleChecks fills in each check's defaults and refuses one that cannot run.
func (p *Policy) settleChecks() error {
	seen := map[string]bool{}
	for i := range p.Checks {
		c, key := &p.Checks[i], fmt.Sprintf("checks[%d]", i)
		switch {
		case c.ID == "":
			return p.errorAt(key, "a check needs an id")
		case seen[c.ID]:
			return p.errorAt(key+".id", "check %q is declared twice", c.ID)
		case c.Forbid == nil:
			return p.errorAt(key, "check %q checks nothing; give it forbid", c.ID)
		}
		seen[c.ID] = true
		c.Dimension = cmp.Or(c.Dimension, Compliance)
		c.Severity = cmp.Or(c.Severity, Major)
	}
	return nil
}

// checkInputs are the files that checks take their rules from.
func (p *Policy) checkInputs() Globs { return nil }
