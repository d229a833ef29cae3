package tiers

import (
	"path"
	"slices"
	"strings"
)

var (
	noteParts     = []Part{PlanPart, TodoPart, ProgressPart}
	closedFolders = []string{"completed", "complete", "done", "archived", "archive"}

	// neverNotes are the Markdown and text files that steer an agent, a build or
	// a server. No policy may take them out of the review.
	neverNotes = Globs{
		"**/{claude,agents,gemini}{,.local,.override}.md", "**/{bugbot,skill,copilot-instructions}.md", "**/*.instructions.md",
		"docs/rules/**", "**/.claude/{rules,agents,commands,skills}/**", "**/.cursor/rules/**", ".github/instructions/**",
		"**/{cmakelists,conanfile,meson_options,robots,runtime}.txt", "**/*{requirements,constraints}*.txt", "**/requirements/*.txt",
	}
)

func (p *Policy) canBeNote(file string) bool {
	lower := strings.ToLower(file)
	// Only in capitals is that a rule file; "review.md" is a likely name for a note.
	return slices.Contains([]string{".md", ".markdown", ".txt"}, path.Ext(lower)) && path.Base(file) != "REVIEW.md" &&
		!neverNotes.Match(lower) && p.Guard(file) == ""
}

// reopened is where a file in a folder of finished work stood while it was active.
func reopened(lower string) string {
	folders := strings.Split(lower, "/")
	if i := slices.IndexFunc(folders, func(name string) bool { return slices.Contains(closedFolders, name) }); i >= 0 {
		folders[i] = "active"
	}
	return strings.Join(folders, "/")
}

// Holds reports whether a path is a place for an active part of the contract.
func (p *Policy) Holds(part Part, file string) bool {
	lower := strings.ToLower(file)
	if part == FeaturesPart {
		return path.Ext(lower) == ".json" && p.Contract.Adapter.Paths[part].Match(lower)
	}
	return p.Contract.Adapter.Paths[part].Match(lower) && p.canBeNote(file)
}

// Private reports whether a path is one of the author's plan, todo or progress
// notes, which the isolated reviewer must never see. Every shipped workflow
// counts, since an author may follow one that the policy does not name.
func (p *Policy) Private(file string) bool {
	if !p.canBeNote(file) {
		return false
	}
	lower := strings.ToLower(file)
	active := reopened(lower)
	within := func(a Adapter) bool {
		return slices.ContainsFunc(noteParts, func(part Part) bool { return a.Paths[part].Match(lower) || a.Paths[part].Match(active) })
	}
	for _, shipped := range adapters {
		if within(shipped) {
			return true
		}
	}
	return within(p.Contract.Adapter)
}
