package workspace

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

type workflow struct {
	On   any // a word, a list or a mapping
	Jobs map[string]struct {
		Name, Uses string
		If         any
		Strategy   struct{ Matrix any }
	}
}

// onEveryPull reports whether the workflow runs whatever a pull request changes.
func (w workflow) onEveryPull() bool {
	const event = "pull_request"
	switch on := w.On.(type) {
	case []any:
		return slices.Contains(on, event)
	case map[string]any:
		value, listed := on[event]
		filters, _ := value.(map[string]any)
		types, limited := filters["types"].([]any)
		return listed && filters["paths"] == nil && filters["paths-ignore"] == nil && (!limited || slices.Contains(types, "synchronize"))
	}
	return w.On == event
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

// jobs names the checks that could serve as evidence. One that may be skipped
// is left out, since requiring it would hold some pull requests for ever.
func jobs(ctx context.Context, tree *git.Tree) ([]string, error) {
	files := slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool { return !tiers.Glob(".github/workflows/*.{yml,yaml}").Matches(file) })
	var names []string
	err := tree.Each(ctx, files, func(_ string, text git.Text) error {
		var w workflow
		if yaml.Unmarshal([]byte(text.String()), &w) != nil || !w.onEveryPull() {
			return nil // GitHub does not run a malformed one either
		}
		for id, job := range w.Jobs {
			name := expression.ReplaceAllString(cmp.Or(job.Name, id), "*")
			if job.Strategy.Matrix != nil && !strings.Contains(job.Name, "matrix.") {
				name += " (*)"
			}
			if job.Uses != "" {
				name += " / *"
			}
			if job.If == nil && strings.Trim(name, "*()/ ") != "" && !strings.HasPrefix(strings.ToLower(name), "tiergate") {
				names = append(names, name)
			}
		}
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names), err
}
