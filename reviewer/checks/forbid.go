package checks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tiergate/tiergate/reviewer/checks/pattern"
	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/tiers"
)

func regionsOf(in []tiers.Region) (kinds source.Kind) {
	if len(in) == 0 {
		return source.Code
	}
	for _, region := range in {
		kinds |= map[tiers.Region]source.Kind{
			tiers.InCode: source.Code, tiers.InComments: source.Comment, tiers.InStrings: source.String,
		}[region]
	}
	return kinds
}

// readsComments is true of ast-grep too, whose rules may be about comments.
func (c *check) readsComments() bool {
	return slices.Contains(c.In, tiers.InComments) || c.Kind() == tiers.AstGrepCheck
}

func (c *check) forbidden(f *file) ([]*violation, error) {
	code := f.code()
	if f.index == nil {
		f.index = pattern.Index(code)
	}
	found, err := c.pattern.Find(f.index)
	if len(found) == 0 {
		return nil, err
	}
	matches := make([]match, len(found))
	for i, m := range found {
		matches[i] = match{start: m.Start, end: m.End}
		// Replacing a match that reaches over a comment would drop the comment.
		if c.Fix != nil && (c.readsComments() || !strings.Contains(code.Bare()[m.Start:m.End], "\x00")) {
			matches[i].replacement = new(c.pattern.Expand(*c.Fix, m))
		}
	}
	v := violation{
		check: c, file: f,
		title:  fmt.Sprintf("Forbidden by `%s`", c.ID),
		detail: fmt.Sprintf("The policy forbids text that matches `%s` here.", c.Forbid),
		fix:    c.advice("Rewrite these lines so that they no longer match."),
	}
	switch c.Pack {
	case tiers.StructuredLogging:
		v.title, v.detail = "Log message built from values", "Each value makes a different message, so these entries cannot be grouped."
	case tiers.SoftDelete:
		v.title, v.detail = "Rows are deleted for good", "The policy keeps deleted rows and marks them instead."
	default:
		if lead, rest := firstSentence(c.Message); lead != "" && len(lead) <= maxTitleBytes {
			v.title, v.detail, v.fix = lead, rest, ""
		} else if lead != "" {
			v.detail = ""
		}
	}
	return v.placed(matches), nil
}

// firstSentence splits a message at its first full stop that a capital follows,
// which "e.g. log.Info" and "v1.2" are not.
func firstSentence(message string) (lead, rest string) {
	words := strings.Fields(message)
	end := min(1, len(words))
	for ; end < len(words); end++ {
		last, next := words[end-1], []rune(words[end])[0]
		if strings.HasSuffix(last, ".") && !slices.Contains([]string{"e.g.", "i.e.", "vs."}, strings.TrimLeft(last, "(")) && unicode.IsUpper(next) {
			break
		}
	}
	return strings.TrimSuffix(strings.Join(words[:end], " "), "."), strings.Join(words[end:], " ")
}
