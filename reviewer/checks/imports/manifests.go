package imports

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// workspace is what a tree's package.json and tsconfig.json files say.
type workspace struct {
	// packages are by folder, and folders by package name.
	packages map[string]*manifest
	folders  map[string][]string

	mu      sync.Mutex
	configs map[string]*aliases
}

type manifest struct {
	Name, Source, Module, Main string
	Exports, Imports           targets
}

// targets maps each subpath or alias to all that it may stand for, under any
// condition. What is not under a subpath is under ".".
type targets map[string][]string

func (t *targets) UnmarshalJSON(data []byte) error {
	*t = targets{}
	t.collect(".", data, 0)
	return nil
}

func (t targets) collect(key string, data json.RawMessage, depth int) {
	const deepest = 6
	var (
		one        string
		list       []json.RawMessage
		conditions map[string]json.RawMessage
	)
	switch {
	case depth > deepest:
	case json.Unmarshal(data, &one) == nil && one != "":
		t[key] = append(t[key], one)
	case json.Unmarshal(data, &list) == nil:
		for _, item := range list {
			t.collect(key, item, depth+1)
		}
	case json.Unmarshal(data, &conditions) == nil:
		for _, name := range slices.Sorted(maps.Keys(conditions)) {
			if depth == 0 && strings.IndexAny(name, ".#") == 0 {
				key = name
			}
			t.collect(key, conditions[name], depth+1)
		}
	}
}

// lookup returns the targets of the exact key, or else of the longest pattern that fits.
func (t targets) lookup(name string) (found []string) {
	if exact, ok := t[name]; ok {
		return slices.Clone(exact)
	}
	best, filler := "", ""
	for key := range t {
		prefix, suffix, wild := strings.Cut(key, "*")
		rest, hasPrefix := strings.CutPrefix(name, prefix)
		middle, hasSuffix := strings.CutSuffix(rest, suffix)
		if ahead := len(prefix) - strings.IndexByte(best, '*'); wild && hasPrefix && hasSuffix && (ahead > 0 || ahead == 0 && key > best) {
			best, filler = key, middle
		}
	}
	for _, target := range t[best] {
		found = append(found, strings.ReplaceAll(target, "*", filler))
	}
	return found
}

// aliases are a tsconfig's options with those that it extends, as paths from the root.
type aliases struct {
	baseURL, pathsFrom string
	paths              targets
	references         []string
}

var trailingComma = regexp.MustCompile(`,(\s*[}\]])`)

// readJSON allows comments and trailing commas. What is malformed says nothing:
// the build fails on it, and fixtures are often so on purpose.
func readJSON[T manifest | tsconfig](text string) *T {
	text = source.New("x.jsonc", text).Blank(source.Comment, ' ')
	into := new(T)
	_ = json.Unmarshal([]byte(trailingComma.ReplaceAllString(text, "$1")), into)
	return into
}

func (l *Layout) readWorkspace(files []string) (*workspace, error) {
	// The tsconfig files ride along, so that reading each later costs no fetch.
	texts, err := l.read(files...)
	w := &workspace{packages: map[string]*manifest{}, folders: map[string][]string{}, configs: map[string]*aliases{}}
	for _, file := range files {
		if path.Base(file) == "package.json" {
			m, dir := readJSON[manifest](texts[file]), path.Dir(file)
			w.packages[dir], w.folders[m.Name] = m, append(w.folders[m.Name], dir)
		}
	}
	delete(w.folders, "")
	return w, err
}

type tsconfig struct {
	Extends         targets
	References      []struct{ Path string }
	CompilerOptions struct {
		BaseURL *string
		Paths   map[string][]string
	}
}

// config needs w.mu. A file is entered before it is read, which ends any cycle.
func (l *Layout) config(w *workspace, file string) (*aliases, error) {
	if known := w.configs[file]; known != nil {
		return known, nil
	}
	a, dir := &aliases{}, path.Dir(file)
	w.configs[file] = a
	texts, err := l.read(file)
	if err != nil {
		return nil, err
	}
	own := readJSON[tsconfig](texts[file])
	named := func(base string) string { return l.firstFile(base, base+".json", path.Join(base, "tsconfig.json")) }
	for _, name := range own.Extends["."] {
		base := path.Join(dir, name)
		if folder, subpath, ok := w.locate(file, name); ok {
			base = path.Join(folder, subpath)
		}
		parent, err := l.config(w, named(base))
		if err != nil {
			return nil, err
		}
		if parent.baseURL != "" {
			a.baseURL = parent.baseURL
		}
		if parent.paths != nil {
			a.paths, a.pathsFrom = parent.paths, parent.pathsFrom
		}
	}
	if own.CompilerOptions.BaseURL != nil {
		a.baseURL = path.Join(dir, *own.CompilerOptions.BaseURL)
	}
	if own.CompilerOptions.Paths != nil {
		a.paths, a.pathsFrom = own.CompilerOptions.Paths, dir
	}
	for _, reference := range own.References {
		if other := named(path.Join(dir, reference.Path)); path.Dir(other) == dir {
			a.references = append(a.references, other)
		}
	}
	return a, nil
}

// aliasesFor returns the nearest tsconfig, and those beside it that it hands its files to.
func (l *Layout) aliasesFor(w *workspace, importer string) (all []*aliases, dir string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for dir := range ancestors(importer) {
		file := l.firstFile(path.Join(dir, "tsconfig.json"), path.Join(dir, "jsconfig.json"))
		if file == "" {
			continue
		}
		first, err := l.config(w, file)
		if err != nil {
			return nil, "", err
		}
		for _, file := range append([]string{file}, first.references...) {
			a, err := l.config(w, file)
			if err != nil {
				return nil, "", err
			}
			all = append(all, a)
		}
		return all, dir, nil
	}
	return nil, "", nil
}

// locate splits a name into the folder of one of the tree's packages and a subpath.
func (w *workspace) locate(importer, name string) (folder, subpath string, ok bool) {
	parts := strings.SplitN(name, "/", 3)
	n := 1
	if strings.HasPrefix(name, "@") {
		n = min(2, len(parts))
	}
	dirs := w.folders[strings.Join(parts[:n], "/")]
	if dirs == nil {
		return "", "", false
	}
	return nearest(importer, dirs), strings.Join(append([]string{"."}, parts[n:]...), "/"), true
}
