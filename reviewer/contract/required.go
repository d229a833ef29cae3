package contract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// requiring lists the changed code whose tier requires a part.
func (c *Contract) requiring(part tiers.Part, work []tiers.File) []string {
	var code []string
	for _, f := range work {
		prose := slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, strings.ToLower(path.Ext(f.Path)))
		required := slices.ContainsFunc(c.in.Policy.HeldTo(f.Tier, f.Path, f.OldPath), func(t tiers.Tier) bool { return c.in.Policy.Requires(t, part) })
		if required && !prose && !tiers.IsAsset(f.Path) {
			code = append(code, f.Path)
		}
	}
	return code
}

func (c *Contract) missingParts(work []tiers.File) []tiers.Finding {
	var findings []tiers.Finding
	for _, want := range []struct {
		part      tiers.Part
		present   bool
		noun, fix string
	}{
		{tiers.FeaturesPart, c.hasList, "feature list", "Add a feature list at %s."},
		{tiers.PlanPart, len(c.plans) > 0, "plan", "Name a plan in a `Plan:` line of the description, or add one at %s."},
		{tiers.TodoPart, c.hasTodo, "todo", "Add or tick a todo, with `Verify:` and `Expect:`, at %s."},
		{tiers.ProgressPart, slices.ContainsFunc(c.in.Change.Files, c.recordsProgress), "progress update", "Say what was done and what is left at %s."},
	} {
		code := c.requiring(want.part, work)
		if want.present || len(code) == 0 {
			continue
		}
		var places []string
		for _, glob := range c.in.Policy.Contract.Adapter.Paths[want.part] {
			if !glob.Negated() {
				places = append(places, "`"+string(glob)+"`")
			}
		}
		findings = append(findings, finish(tiers.Finding{
			Rule: tiers.RequiredRules + string(want.part), Path: code[0], AlwaysBlocks: true, Code: tiers.Digest(append(code, string(want.part))...),
			Title:  "The change comes with no " + want.noun,
			Detail: fmt.Sprintf("The policy requires a %s for a change to %s.", want.noun, tiers.Some(code)),
			Fix:    fmt.Sprintf(want.fix, strings.Join(places, " or ")) + " If none is called for, an owner waives this finding.",
		}))
	}
	return findings
}

// recordsProgress wants new words, not a touched file.
func (c *Contract) recordsProgress(f *git.File) bool {
	if !slices.ContainsFunc(f.Names(), func(name string) bool { return c.in.Policy.Holds(tiers.ProgressPart, name) }) {
		return false
	}
	return slices.ContainsFunc(f.Edits, func(e git.Edit) bool {
		added := oneLine(strings.Join(e.New.Of(f.New.Lines), " "))
		return added != "" && added != oneLine(strings.Join(e.Old.Of(f.Old.Lines), " "))
	})
}
