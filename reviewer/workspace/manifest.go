package workspace

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// manifest is what a package says of itself. The zero value, which is also what
// a malformed file gives, claims nothing that could lower a tier.
type manifest struct {
	path string
	// name and needs carry their ecosystem as a prefix, so that two cannot mix.
	name  string
	needs []string
	// private means that it cannot be published, and runs that it is a program.
	private, runs bool
}

var manifestReaders = map[string]func(text string) manifest{
	"package.json": readNPM, "go.mod": readGo, "Cargo.toml": readCargo, "pyproject.toml": readPython,
}

func readNPM(text string) manifest {
	var file struct {
		Name                                                                  string
		Private                                                               bool
		Bin                                                                   json.RawMessage
		Scripts                                                               map[string]string
		Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
	}
	err := json.Unmarshal([]byte(text), &file)
	m := manifest{name: "npm:" + file.Name, private: file.Private && err == nil}
	m.runs = file.Bin != nil || file.Scripts["start"] != "" || file.Scripts["deploy"] != ""
	// A bundler ships development dependencies too.
	for _, list := range []map[string]string{file.Dependencies, file.DevDependencies, file.PeerDependencies, file.OptionalDependencies} {
		for name, version := range list {
			m.needs = append(m.needs, "npm:"+name)
			if _, alias, _ := strings.Cut(version, ":"); strings.LastIndex(alias, "@") > 0 {
				m.needs = append(m.needs, "npm:"+alias[:strings.LastIndex(alias, "@")])
			}
		}
	}
	return m
}

func readGo(text string) (m manifest) {
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.ReplaceAll(line, `"`, ""))
		switch {
		case len(words) < 2:
		case words[0] == "module":
			host, _, _ := strings.Cut(words[1], "/")
			m.name, m.private = "go:"+words[1], !strings.Contains(host, ".") || strings.Contains(words[1]+"/", "/internal/")
		case words[0] == "require":
			m.needs = append(m.needs, "go:"+words[1])
		default:
			m.needs = append(m.needs, "go:"+words[0])
		}
	}
	return m
}

// crates are Cargo's dependency tables. An entry is a version or a table.
type crates struct {
	Dependencies map[string]any
	Build        map[string]any `toml:"build-dependencies"`
}

func readCargo(text string) manifest {
	var file struct {
		crates
		Package struct {
			Name    string
			Publish any // a boolean, a list of registries, or inherited
		}
		Bin       []struct{}
		Target    map[string]crates
		Workspace crates
	}
	err := toml.Unmarshal([]byte(text), &file)
	m := manifest{name: "cargo:" + file.Package.Name, private: file.Package.Publish == false && err == nil, runs: len(file.Bin) > 0}
	// The workspace's table only offers a crate to members, but may rename it for them.
	renames := maps.Clone(file.Workspace.Dependencies)
	maps.DeleteFunc(renames, func(name string, entry any) bool { return crateName(name, entry) == name })
	for _, c := range append(slices.Collect(maps.Values(file.Target)), file.crates, crates{Dependencies: renames}) {
		for _, table := range []map[string]any{c.Dependencies, c.Build} {
			for name, entry := range table {
				m.needs = append(m.needs, "cargo:"+crateName(name, entry))
			}
		}
	}
	return m
}

func crateName(key string, entry any) string {
	table, _ := entry.(map[string]any)
	if name, ok := table["package"].(string); ok {
		return name
	}
	return key
}

var (
	requirementName = regexp.MustCompile(`^[\w.-]+`)
	nameSeparators  = regexp.MustCompile(`[-_. ]+`)
)

func readPython(text string) manifest {
	var file struct {
		Project struct {
			Name                      string
			Classifiers, Dependencies []string
			Scripts                   map[string]string
			Optional                  map[string][]string `toml:"optional-dependencies"`
		}
	}
	err := toml.Unmarshal([]byte(text), &file)
	named := func(requirement string) string {
		return "python:" + nameSeparators.ReplaceAllString(strings.ToLower(requirementName.FindString(requirement)), "-")
	}
	p := file.Project
	m := manifest{name: named(p.Name), runs: len(p.Scripts) > 0}
	m.private = err == nil && slices.ContainsFunc(p.Classifiers, func(c string) bool { return strings.HasPrefix(c, "Private ::") })
	for _, requirement := range slices.Concat(append(slices.Collect(maps.Values(p.Optional)), p.Dependencies)...) {
		m.needs = append(m.needs, named(requirement))
	}
	return m
}

// isRecipe reports whether a file says what goes into a deployed image or process.
func isRecipe(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.Contains(name, "dockerfile") || name == "containerfile" || name == "procfile"
}

// isEntry reports whether a file makes a program of its package.
func isEntry(file string) bool {
	return isRecipe(file) || slices.Contains([]string{"main.go", "main.rs", "main.py", "__main__.py"}, path.Base(file))
}
