package tiers

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// The YAML parser gives every node a copy of its whole path, so a small file of
// deep nesting or long keys takes gigabytes. These are far above any real policy.
const (
	maxPolicyTokens = 30_000
	maxNesting      = 16
	maxKeyColumn    = 64
	maxKeyBytes     = 64
)

// bound refuses, before parsing, what would cost too much to parse.
func (p *Policy) bound(tokens token.Tokens) error {
	brackets := 0
	var last *token.Token
	for n, t := range tokens {
		var fault string
		switch t.Type {
		case token.CommentType:
			continue
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		}
		key := t.Type == token.MappingValueType && last != nil
		switch {
		case n > maxPolicyTokens:
			fault = fmt.Sprintf("the policy is too long: over %d words and marks", maxPolicyTokens)
		case t.Type == token.MappingKeyType:
			fault = `a key nested under "?" is not supported; write key: value`
		case brackets > maxNesting, t.Type == token.SequenceEntryType && t.Position.Column > maxKeyColumn,
			key && brackets == 0 && last.Position.Column > maxKeyColumn:
			fault = "this is nested more deeply than any key of a policy"
		case key && len(last.Value) > maxKeyBytes:
			fault = "this is too long for a key; put quotes around text that holds a colon"
		}
		if fault != "" {
			return &PolicyError{p.Path, max(t.Position.Line, 1), fault}
		}
		last = t
	}
	return nil
}
