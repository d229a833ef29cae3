package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

func (c *check) leaks(f *file) (violations []*violation) {
	f.secrets = secrets.Find(f.path, f.Lines)
	if f.Binary {
		// Among random bytes only a provider's format means anything.
		f.secrets = slices.DeleteFunc(secrets.Find(f.path, f.Legible), func(s secrets.Secret) bool { return s.Generic })
	}
	for _, secret := range f.secrets {
		v := &violation{
			check: c, file: f, lines: git.Span{Start: secret.Line - 1, End: secret.EndLine},
			subject:  strings.Join(strings.Fields(secret.Value), ""),
			severity: tiers.Critical,
			title:    fmt.Sprintf("Secret in the code (`%s`)", secret.Rule),
			detail:   secret.Description,
			fix: "Remove the value and read it from the environment or a secret store. " +
				"Tell its owner to revoke it: once pushed, it stays in the history.",
		}
		if f.Binary {
			v.lines = git.Span{} // it has no lines to point at
		}
		if secret.Generic {
			// Nearly all of these are test data and identifiers, so by default they only advise.
			v.severity, v.title = tiers.Minor, "Possible secret in the code"
			v.detail = "A random-looking value is given a name like that of a credential."
			v.fix = "If it is real, remove it, read it from the environment and have it revoked. If it is made up, nothing is needed."
		}
		violations = append(violations, v)
	}
	return violations
}
