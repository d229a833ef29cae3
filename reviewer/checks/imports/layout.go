package imports

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Read returns those of some files that exist.
type Read func(paths ...string) (map[string]string, error)

// Layout knows where a tree keeps its modules. It is safe for concurrent use.
type Layout struct {
	files map[string]bool
	read  Read

	pythonRoots []string
	// pythonFolders hold Python at some depth. Any other, such as redis/, shadows no library.
	pythonFolders map[string]bool
	// goFiles has one file of each folder, to stand for its package.
	goFiles   map[string]string
	goModules func() (map[string][]string, error)
	workspace func() (*workspace, error)
}

// NewLayout reads manifests only once an import needs them.
func NewLayout(paths []string, read Read) *Layout {
	l := &Layout{files: make(map[string]bool, len(paths)), read: read, pythonFolders: map[string]bool{}, goFiles: map[string]string{}}
	var goMods, manifests []string
	for _, file := range paths {
		l.files[file] = true
		dir, name := path.Dir(file), path.Base(file)
		switch {
		case strings.Contains("/"+file, "/node_modules/"):
		case name == "go.mod":
			goMods = append(goMods, file)
		case name == "package.json", strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || name == "jsconfig.json"):
			manifests = append(manifests, file)
		case name == "pyproject.toml", name == "setup.py", name == "setup.cfg":
			l.pythonRoots = append(l.pythonRoots, dir, path.Join(dir, "src"))
		case languageOf(file) == python:
			for dir := range ancestors(file) {
				l.pythonFolders[dir] = true
			}
		case languageOf(file) == golang && (l.goFiles[dir] == "" || strings.HasSuffix(l.goFiles[dir], "_test.go")):
			l.goFiles[dir] = file
		}
	}
	l.goModules = sync.OnceValues(func() (map[string][]string, error) { return l.readGoModules(goMods) })
	l.workspace = sync.OnceValues(func() (*workspace, error) { return l.readWorkspace(manifests) })
	return l
}

// Resolved is an import and what it means.
type Resolved struct {
	Import
	// Target is a file's path, or empty for a module from outside the repository.
	// It is where the file would be if that is generated or missing.
	Target string
	// Module is the same for every import of a thing: a Go package's folder, or else Target.
	Module string
	// Package is Name with slashes between its parts.
	Package string
}

// Resolve finds what a file's import means.
func (l *Layout) Resolve(importer string, i Import) (r Resolved, err error) {
	r = Resolved{Import: i, Package: i.Name}
	switch languageOf(importer) {
	case golang:
		if r.Module, err = l.goPackage(importer, i.Name); r.Module != "" {
			if r.Target = l.goFiles[r.Module]; r.Target == "" {
				r.Target = path.Join(r.Module, path.Base(r.Module)+".go")
			}
		}
		return r, err
	case python:
		r.Target, r.Package = l.python(importer, i), path.Join(strings.ReplaceAll(i.Name, ".", "/"), i.member)
	case script:
		r.Target, err = l.script(importer, i.Name)
		r.Package = strings.TrimPrefix(i.Name, "node:")
	}
	r.Module = r.Target
	return r, err
}

func (l *Layout) firstFile(paths ...string) string {
	if i := slices.IndexFunc(paths, func(p string) bool { return l.files[p] }); i >= 0 {
		return paths[i]
	}
	return ""
}

// ancestors yields a file's folders from the nearest up to ".".
func ancestors(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(file); yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// nearest picks, of several folders that claim a name, the one closest to the importer.
func nearest(importer string, dirs []string) string {
	for above := range ancestors(importer) {
		for _, dir := range dirs {
			if dir == above || strings.HasPrefix(dir, above+"/") {
				return dir
			}
		}
	}
	return dirs[0]
}

func (l *Layout) readGoModules(goMods []string) (map[string][]string, error) {
	texts, err := l.read(goMods...)
	modules := map[string][]string{}
	for _, file := range goMods {
		for line := range strings.Lines(texts[file]) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				name := goString(words[1])
				modules[name] = append(modules[name], path.Dir(file))
			}
		}
	}
	return modules, err
}

func (l *Layout) goPackage(importer, name string) (string, error) {
	const longest = 1 << 10
	modules, err := l.goModules()
	for module := range ancestors(name[:min(len(name), longest)] + "/_") {
		if dirs := modules[module]; dirs != nil {
			return path.Join(nearest(importer, dirs), strings.TrimPrefix(name, module)), nil
		}
	}
	return "", err
}

func goString(literal string) string {
	if text, err := strconv.Unquote(literal); err == nil {
		return text
	}
	return literal
}
