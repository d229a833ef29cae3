package tiers

import (
	"maps"
	"slices"
	"strings"
)

// Places say where the files of each part are kept.
type Places map[Part]Globs

// Adapter maps a workflow's files and headings onto the contract. It only adds
// to the default adapter, so it cannot switch anything off.
type Adapter struct {
	Name  string `yaml:"name"`
	Paths Places `yaml:"paths"`
	// ScopeHeadings are those under which a plan lists its files, and
	// TodoHeadings those under which each of its checkboxes is a todo.
	ScopeHeadings []string `yaml:"scope_headings"`
	TodoHeadings  []string `yaml:"todo_headings"`
	// Verify finds the command for the todos that have none of their own.
	Verify VerifyLine `yaml:"verify"`
}

// VerifyLine is a line of a file on the default branch: Prefix, then a command.
type VerifyLine struct {
	File   string `yaml:"file"`
	Prefix string `yaml:"prefix"`
}

// The defaults are in lower case, as all places are once a policy is read.
var adapters = map[string]Adapter{
	"default": {
		Paths: Places{
			FeaturesPart: {"**/feature_list.json", "**/features.json", "!**/node_modules/**", "!**/testdata/**", "!**/fixtures/**"},
			PlanPart:     {"docs/plan/active/**"},
			TodoPart:     {"docs/todo/active/**"},
			ProgressPart: {"docs/progress/active/**", "**/claude-progress.md", "**/claude-progress.txt"},
		},
		ScopeHeadings: []string{
			"Scope", "In scope", "Files", "Files to modify", "Files to create", "Files to change", "Files to touch",
			"Files to modify/create", "Files to create/modify", "Files changed", "Affected files",
		},
	},
	"trip": {
		Paths:        Places{PlanPart: {"docs/1-plans/*.plan.md"}, ProgressPart: {"docs/1-plans/*.plan.md"}},
		TodoHeadings: []string{"To-dos"},
	},
	"gstack": {
		Paths:  Places{PlanPart: {"docs/designs/*.md"}, TodoPart: {"todos.md"}, ProgressPart: {"todos.md"}},
		Verify: VerifyLine{"CLAUDE.md", "gstack:verify:"},
	},
	"exec-plans": {
		Paths:        Places{PlanPart: {"docs/exec-plans/active/**"}, ProgressPart: {"docs/exec-plans/active/**"}},
		TodoHeadings: []string{"Progress"},
	},
}

// UnmarshalText takes a shipped adapter by its name.
func (a *Adapter) UnmarshalText(text []byte) error {
	var name string
	err := choose(&name, "adapter", text, slices.Sorted(maps.Keys(adapters)))
	*a = adapters[name]
	a.Name = name
	return err
}

func (p *Policy) settleAdapter() error {
	a := p.Contract.Adapter
	for _, part := range Parts {
		if slices.ContainsFunc(a.Paths[part], Glob.Negated) && a.Name != "default" {
			return p.errorAt("contract.adapter.paths."+string(part), "an adapter only adds places; to move or narrow one, use contract.paths")
		}
		if moved := p.Contract.Paths[part]; len(moved) > 0 && !moved.namesPaths() {
			key := "contract.paths." + string(part)
			return p.errorAt(key, "%s needs a pattern that is not negated, since it replaces the usual places", key)
		}
	}
	if (a.Verify.File == "") != (a.Verify.Prefix == "") {
		return p.errorAt("contract.adapter.verify", "verify needs both file and prefix")
	}
	return nil
}

func (c *ContractPolicy) fillDefaults() {
	base, places := adapters["default"], Places{}
	for _, part := range Parts {
		globs := c.Paths[part]
		if len(globs) == 0 {
			globs = slices.Concat(base.Paths[part], c.Adapter.Paths[part])
		}
		for _, g := range globs {
			if g = Glob(strings.ToLower(string(g))); !slices.Contains(places[part], g) {
				places[part] = append(places[part], g)
			}
		}
	}
	c.Adapter.Paths = places
	c.Adapter.ScopeHeadings = slices.Concat(base.ScopeHeadings, c.Adapter.ScopeHeadings)
}
