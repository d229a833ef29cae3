package checks

import (
	"fmt"
	"slices"
	"strings"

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
	}
	return v.placed(matches), nil
}
