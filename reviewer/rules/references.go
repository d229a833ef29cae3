package rules

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

const longestPath = 1024

// reference is an import or a link to a path in the repository.
type reference struct {
	path     string
	line     int
	imported bool
	// fromRoot marks Cursor's "mdc:" links, and those that start with a slash.
	fromRoot bool
	// loads is false for a link that is only checked for being dead.
	loads bool
	// doubtful marks what may be no path at all, so that its absence is no fault.
	doubtful bool
}

func (r *reference) String() string {
	if r.imported {
		return fmt.Sprintf("the import of %.200q", r.path)
	}
	return fmt.Sprintf("the link to %.200q", r.path)
}

// meanings lists where a reference may lead, likeliest first. Claude Code counts
// from the file and Cursor from the project, and people mix the two.
func (r *reference) meanings(from *source) []string {
	if strings.HasPrefix(r.path, "~/") {
		return []string{".."}
	}
	folders := []string{path.Dir(from.path), path.Dir(from.name), from.folder, ""}
	if r.fromRoot {
		folders = []string{from.folder, "", path.Dir(from.path)}
	}
	var names []string
	for _, folder := range folders {
		if name := path.Join(".", folder, r.path); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func references(b *body) []reference {
	if !strings.Contains(b.text, "@") && !strings.Contains(b.text, "](") && !strings.Contains(b.text, "]:") {
		return nil
	}
	var refs []reference
	b.walk(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Link:
			if ref, ok := readLink(string(n.Destination), b); ok {
				ref.line = b.line(n.Pos())
				refs = append(refs, ref)
			}
		case *ast.Text:
			// The name is read from the source, since "_" may break it into several nodes.
			for at := n.Segment.Start; at < n.Segment.Stop; at++ {
				if b.text[at] != '@' || at > 0 && !strings.ContainsRune(" \t\n(*_>", rune(b.text[at-1])) {
					continue
				}
				if ref, ok := readImport(b.text[at+1:]); ok {
					ref.line = b.line(at)
					refs = append(refs, ref)
				}
			}
		}
	})
	return refs
}

// readImport reads what follows an "@". A name with no extension is a person, a
// package or a decorator, unless it is spelt as a path.
func readImport(after string) (reference, bool) {
	name := after[:min(len(after), longestPath)]
	if end := strings.IndexFunc(name, endsName); end >= 0 {
		name = name[:end]
	}
	name = strings.TrimRight(name, ".:!?)]_'")
	spelt := strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "~/")
	ref := reference{path: name, imported: true, loads: true, fromRoot: path.IsAbs(name), doubtful: !spelt && !isProse(name)}
	if ref.fromRoot {
		// "@/lib/db.ts" is a TypeScript alias.
		return ref, isProse(name)
	}
	return ref, spelt || path.Ext(name) != "" || name == "README"
}

func endsName(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("`\"*<>|,;#—，。、）", r)
}

func readLink(destination string, in *body) (reference, bool) {
	name, cursor := strings.CutPrefix(destination, "mdc:")
	if end := strings.IndexAny(name, "#?"); end >= 0 {
		name = name[:end]
	}
	if name == "" || len(name) > longestPath || strings.Contains(name, ":") || strings.HasPrefix(name, "//") {
		return reference{}, false
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	// A Cursor rule of one line exists for the sake of its link.
	stub := cursor && !strings.Contains(in.text, "\n")
	return reference{
		path: name, fromRoot: cursor || path.IsAbs(name),
		loads: isProse(name) && (stub || !isIncidental(name)),
		// "/tasks/overview" is a page of some site.
		doubtful: path.IsAbs(name) && path.Ext(name) == "",
	}, true
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc"}, fold(path.Ext(file)))
}

// isIncidental is true of documents that every project has and that hold no
// rules for code. Loading one would also put an owner in the way of each edit.
func isIncidental(file string) bool {
	stem, _, _ := strings.Cut(fold(path.Base(file)), ".")
	switch strings.ReplaceAll(stem, "-", "_") {
	case "readme", "changelog", "changes", "history", "news", "releases", "release_notes", "roadmap", "license", "licence",
		"notice", "authors", "contributors", "maintainers", "code_of_conduct", "pull_request_template":
		return true
	}
	return false
}
