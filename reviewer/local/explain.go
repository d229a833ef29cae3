package local

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Explain says how a path is judged. A folder stands for a file directly in it.
func Explain(s reviewer.Standard, path string) templates.Explanation {
	if path == "." {
		path = "*"
	} else if slices.ContainsFunc(s.Trusted.Paths(), func(file string) bool { return strings.HasPrefix(file, path+"/") }) {
		path += "/*"
	}
	at := s.Place(path, tiers.IsAsset(path))
	e := templates.Explanation{Path: path, Policy: s.Policy, Tier: at.Tier, Reason: at.Reason, Guarded: at.Guarded && !s.Policy.SaysSolo(), Unseen: at.Excluded}
	if at.Private {
		e.Unseen = "the author's notes"
	}
	if asked := s.Policy.Asked(at.Tier); e.Unseen == "" && len(asked) > 0 {
		for _, doc := range s.Rules.For([]string{path}, at.Tier, asked) {
			e.Rules = append(e.Rules, templates.Applied{Name: doc.Path, Why: fmt.Sprintf("%s, about %d tokens", doc.Scope, doc.Tokens)})
		}
	}
	e.Checks = []templates.Applied{{Name: tiers.SecretsCheck, Why: "built in"}}
	for _, check := range checks.Applying(s.Policy, path, at.Tier) {
		weight := "advises"
		if s.Policy.Level(at.Tier, check.Dimension).Blocks(check.Severity) {
			weight = "blocks"
		}
		e.Checks = append(e.Checks, templates.Applied{Name: check.ID, Why: fmt.Sprintf("%s, %s %s, %s", check.Kind(), check.Severity, check.Dimension, weight)})
	}
	for _, evidence := range s.Policy.Required([]tiers.File{{Path: path, Tier: at.Tier}}) {
		e.Evidence = append(e.Evidence, templates.Applied{Name: evidence.Check, Why: "from " + evidence.App})
	}
	return e
}
