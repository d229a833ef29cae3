package rules

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tiergate/tiergate/tiers"
)

const rolePath = ".claude/agents/code-reviewer.md"

// kind is what a file is by its place. Within a folder, kinds load in this order.
type kind int

const (
	entryFile kind = iota
	topicFile
	cursorFile
	roleFile
)

// place is what a rule file's path says about it.
type place struct {
	kind kind
	// folder is the subtree that the rules are for, or empty for the whole tree.
	folder string
}

// Likely picks the paths that are worth fetching before the policy is known.
func Likely(paths []string) []string {
	var likely []string
	for _, p := range paths {
		if _, ok := usualPlace(p); ok && len(likely) < MaxFiles {
			likely = append(likely, p)
		}
	}
	return likely
}

// fold makes names equal that a case-insensitive file system takes for one.
func fold(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
}

func usualPlace(file string) (place, bool) {
	ext := fold(path.Ext(file))
	if ext != ".md" && ext != ".mdc" && ext != ".cursorrules" {
		return place{}, false
	}
	folded := fold(file)
	parts := strings.Split(folded, "/")
	last := len(parts) - 1
	above := func(i int) string { return strings.Join(strings.Split(file, "/")[:i], "/") }
	if i := toolRules(parts); i >= 0 && parts[i] == ".cursor" {
		return place{cursorFile, above(i)}, true
	} else if i >= 0 {
		return place{topicFile, above(i)}, true
	}
	switch {
	case folded == rolePath:
		return place{kind: roleFile}, true
	case folded == ".github/copilot-instructions.md":
		return place{kind: entryFile}, true
	case ext == ".md" && (path.Dir(folded) == "docs/rules" || strings.HasPrefix(folded, ".github/instructions/")):
		return place{kind: topicFile}, true
	}
	inToolFolder := last > 0 && (parts[last-1] == ".claude" || parts[last-1] == ".cursor")
	switch parts[last] {
	case "agents.md", "claude.md", "review.md", ".cursorrules":
		if !inToolFolder {
			return place{entryFile, above(last)}, !isPage(file)
		}
		return place{entryFile, above(last - 1)}, true
	case "bugbot.md":
		if inToolFolder {
			return place{entryFile, above(last - 1)}, true
		}
	}
	return place{}, false
}

// isPage is true of "docs/tools/review.md": a name in lower case, in a manual.
// "apps/docs/agents.md" is not one, since that folder may be a package. It goes
// by the path alone, so that no unguarded change can turn a page into rules.
func isPage(file string) bool {
	dir, name := path.Split(file)
	if name != strings.ToLower(name) || path.Ext(name) != ".md" {
		return false
	}
	folders := strings.Split(fold(path.Clean(dir)), "/")
	return slices.ContainsFunc(folders[:max(len(folders)-1, 1)], func(folder string) bool {
		return folder == "docs" || folder == "doc" || folder == "documentation"
	})
}

// toolRules finds ".claude/rules" or ".cursor/rules" among a path's parts.
func toolRules(parts []string) int {
	for i := range len(parts) - 1 {
		if (parts[i] == ".claude" || parts[i] == ".cursor") && parts[i+1] == "rules" {
			return i
		}
	}
	return -1
}

// places knows where one repository's rule files are, or would be.
type places struct {
	listed, listedFolded tiers.Globs
	// folders are the fixed folders, folded, that lead to rule files.
	folders []string
	mounts  []mount
	private func(path string) bool
}

// mount is a symbolic link that stands in for a rule folder.
type mount struct{ link, target string }

func newPlaces(listed tiers.Globs, private func(string) bool) *places {
	p := &places{listed: listed, private: private, folders: []string{"docs/rules", ".github/instructions", path.Dir(rolePath)}}
	for _, glob := range listed {
		folded := fold(string(glob))
		p.listedFolded = append(p.listedFolded, tiers.Glob(folded))
		if glob.Negated() {
			continue
		}
		if strings.ContainsAny(folded, `*?[{\`) {
			folded, _ = doublestar.SplitPattern(folded)
		}
		p.folders = append(p.folders, folded)
	}
	return p
}

// of prefers a usual place to the policy's list, so that a broad pattern there
// does not spread every nested file over the whole tree.
func (p *places) of(file string) (place, bool) {
	if at, ok := usualPlace(file); ok {
		return at, true
	}
	return place{kind: topicFile}, p.listed.Match(file) && !tiers.IsAsset(file) && !p.private(file)
}

// leadsToRules reports whether a folder of this name could hold rule files.
// Only such a symbolic link to a folder is followed, so only such is guarded.
func (p *places) leadsToRules(name string) bool {
	folded := fold(name)
	parts := strings.Split(folded, "/")
	last := parts[len(parts)-1]
	return last == ".claude" || last == ".cursor" || toolRules(parts) >= 0 ||
		strings.HasPrefix(folded, ".github/instructions/") ||
		slices.ContainsFunc(p.folders, func(folder string) bool { return folder == folded || within(folded, folder) })
}

func (p *places) guards(file string) bool {
	if p.guardsName(file) {
		return true
	}
	return slices.ContainsFunc(p.mounts, func(m mount) bool {
		if !within(fold(m.target), fold(file)) {
			return false
		}
		parts := strings.SplitN(file, "/", depth(m.target)+1)
		return p.guardsName(m.link + "/" + parts[len(parts)-1])
	})
}

func (p *places) guardsName(file string) bool {
	_, ok := p.of(file)
	return ok || p.leadsToRules(file) && !p.private(file) ||
		p.listedFolded.Match(fold(file)) && !tiers.IsAsset(file) && !p.private(file)
}

// within reports whether file lies below folder, which is empty for the root.
func within(folder, file string) bool {
	return folder == "" || len(file) > len(folder) && file[len(folder)] == '/' && strings.HasPrefix(file, folder)
}

// below is the name of file as seen from a folder that it lies within.
func below(folder, file string) string {
	if folder == "" {
		return file
	}
	return file[len(folder)+1:]
}

func depth(folder string) int {
	if folder == "" {
		return 0
	}
	return strings.Count(folder, "/") + 1
}
