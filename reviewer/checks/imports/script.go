package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var (
	scriptEndings = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json"}
	// Exports point into these, which are built from src and not in the tree.
	buildFolders = []string{"dist", "build", "lib", "out", "esm", "cjs", "commonjs", "types", "src"}
)

func (l *Layout) script(importer, name string) (string, error) {
	name, _, _ = strings.Cut(name, "?")
	if name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		target := path.Join(path.Dir(importer), name)
		return cmp.Or(l.scriptFile(target), target), nil
	}
	w, err := l.workspace()
	if err != nil {
		return "", err
	}
	aliased, missing, err := l.aliased(w, importer, name)
	if aliased != "" || err != nil {
		return aliased, err
	}
	if strings.HasPrefix(name, "#") {
		for dir := range ancestors(importer) {
			if m := w.packages[dir]; m != nil {
				return cmp.Or(l.sourceOf(dir, m.Imports.lookup(name)), missing), nil
			}
		}
	}
	dir, subpath, ok := w.locate(importer, name)
	if !ok {
		return missing, nil
	}
	m := w.packages[dir]
	entries := m.Exports.lookup(subpath)
	if subpath == "." {
		entries = append(entries, m.Source, m.Module, m.Main)
	}
	return cmp.Or(l.sourceOf(dir, append(entries, subpath)), path.Join(dir, subpath, "index.js")), nil
}

// aliased applies tsconfig's paths and baseUrl. If no file is there, missing is where it would be.
func (l *Layout) aliased(w *workspace, importer, name string) (found, missing string, err error) {
	configs, dir, err := l.aliasesFor(w, importer)
	for _, a := range configs {
		for _, target := range a.paths.lookup(name) {
			base := cmp.Or(a.baseURL, a.pathsFrom)
			if rest, ok := strings.CutPrefix(target, "${configDir}"); ok {
				base, target = dir, rest
			}
			full := path.Join(base, target)
			if found := l.scriptFile(full); found != "" {
				return found, "", nil
			}
			// A catch-all also fits every library, and so does a detour through node_modules.
			if a.paths["*"] == nil && !strings.Contains(full, "node_modules/") {
				missing = cmp.Or(missing, full)
			}
			// A workspace package is linked into node_modules, which the tree does not show.
			if _, linked, ok := strings.Cut(full, "node_modules/"); ok {
				if folder, subpath, ok := w.locate(importer, linked); ok {
					found = cmp.Or(found, l.scriptFile(path.Join(folder, subpath)))
				}
			}
		}
		if found == "" && a.baseURL != "" {
			found = l.scriptFile(path.Join(a.baseURL, name))
		}
		if found != "" {
			break
		}
	}
	return found, missing, err
}

// sourceOf finds the file that one of a package's entries is, or is built from.
func (l *Layout) sourceOf(dir string, entries []string) string {
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	for _, entry := range entries {
		if found := l.scriptFile(path.Join(dir, entry)); found != "" {
			return found
		}
	}
	for _, entry := range entries {
		for parts := strings.SplitN(path.Clean(entry), "/", len(buildFolders)); ; parts = parts[1:] {
			rest := path.Join(parts...)
			if found := cmp.Or(l.scriptFile(path.Join(dir, "src", rest)), l.scriptFile(path.Join(dir, rest))); found != "" {
				return found
			}
			if len(parts) == 1 || !slices.Contains(buildFolders, parts[0]) {
				break
			}
		}
	}
	return ""
}

// scriptFile tries a path as it is, with each ending, as a folder, and as TypeScript for a ".js".
func (l *Layout) scriptFile(target string) string {
	if l.files[target] {
		return target
	}
	stems := []string{target, path.Join(target, "index")}
	if languageOf(target) == script {
		stems = append(stems, strings.TrimSuffix(strings.TrimSuffix(target, path.Ext(target)), ".d"))
	}
	for _, stem := range stems {
		for _, ending := range scriptEndings {
			if l.files[stem+ending] {
				return stem + ending
			}
		}
	}
	return ""
}
