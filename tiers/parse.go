package tiers

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// MaxPolicyBytes bounds a policy file.
const MaxPolicyBytes = 256 << 10

// PolicyError is a fault in a policy file.
type PolicyError struct {
	Path    string
	Line    int
	Message string
}

func (e *PolicyError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }

const quoteHint = `put quotes around a value that starts with *, !, @ or {`

// ParsePolicy reads the lines of the policy file at path. Its errors are all
// *PolicyError.
func ParsePolicy(path string, lines []string) (*Policy, error) {
	text := strings.Join(lines, "\n") + "\n"
	p := &Policy{Path: path, Digest: Digest(text), lines: map[string]int{}}
	if len(text) > MaxPolicyBytes {
		return nil, p.errorAt("", "the policy is larger than %d KiB", MaxPolicyBytes>>10)
	}
	tokens := lexer.Tokenize(text)
	if err := p.bound(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, syntaxError(path, lines, err)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	if len(docs) > 1 {
		return nil, &PolicyError{path, lineOf(docs[1].Body), "a second YAML document starts here; a policy is one"}
	}
	for _, doc := range docs {
		b := binder{policy: p, anchors: map[string]ast.Node{}}
		if err := b.bind(doc.Body, reflect.ValueOf(p).Elem(), ""); err != nil {
			return nil, err
		}
	}
	if err := p.settle(); err != nil {
		return nil, err
	}
	return p, nil
}

func syntaxError(path string, lines []string, err error) error {
	fault := &PolicyError{path, 1, err.Error()}
	if at, ok := errors.AsType[yaml.Error](err); ok && at.GetToken() != nil {
		fault.Line, fault.Message = max(at.GetToken().Position.Line, 1), at.GetMessage()
	}
	fault.Message = "not valid YAML: " + fault.Message
	if fault.Line > len(lines) {
		return fault
	}
	switch line := lines[fault.Line-1]; {
	case strings.Contains(line, "\u00a0"):
		fault.Message += "; this line has a no-break space, which YAML does not take for a space"
	case strings.ContainsAny(line, "*!@"):
		fault.Message += "; " + quoteHint
	}
	return fault
}

// settle refuses what is well formed but cannot be meant, then fills in defaults.
func (p *Policy) settle() error {
	if err := cmp.Or(p.atLeastOne("limits.rounds", p.Limits.Rounds), p.atLeastOne("limits.tokens_per_pr", p.Limits.TokensPerPR)); err != nil {
		return err
	}
	if len(p.GatedBranches) > 0 && !p.GatedBranches.namesPaths() {
		return p.errorAt("gated_branches", `gated_branches would gate no branch; add a pattern that is not negated, such as "**"`)
	}
	if len(p.Owners) > 1 && slices.Contains(p.Owners, CodeOwners) {
		return p.errorAt("owners", "owners is either codeowners or a list of people and teams, not both")
	}
	if err := p.settleChecks(); err != nil {
		return err
	}
	if err := cmp.Or(p.settleEvidence(), p.settleAdapter(), p.settleSweep()); err != nil {
		return err
	}
	p.fillDefaults()
	return nil
}

func (p *Policy) atLeastOne(key string, n int) error {
	if p.written(key) && n < 1 {
		return p.errorAt(key, "%s must be at least 1", key)
	}
	return nil
}

func (p *Policy) errorAt(key, format string, args ...any) error {
	return &PolicyError{p.Path, p.Line(key), fmt.Sprintf(format, args...)}
}
