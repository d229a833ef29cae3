package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/tools/txtar"
)

func isArchive(name string) bool { return strings.EqualFold(filepath.Ext(name), ".txtar") }

// header is the YAML at the top of a txtar case.
type header struct {
	Kind Kind `json:"kind"`
	// Include names an archive whose files come first: a shared base, or a whole case to push to.
	Include string  `json:"include"`
	Labels  []Label `json:"findings"`
	// Delete lists base files that the change removes.
	Delete []string `json:"delete"`
}

func readArchive(file string) (Case, error) {
	c := Case{ID: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))}
	h, files, err := parseArchive(file, 0)
	if err == nil {
		c.Kind, c.Labels = h.Kind, h.Labels
		c.snapshots, err = snapshots(files, h.Delete)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

// parseArchive returns an archive with the files and deletions of all that it includes.
func parseArchive(file string, depth int) (h header, files []txtar.File, err error) {
	const deepest = 8
	text, err := readText(file)
	if err != nil {
		return h, nil, err
	}
	archive := txtar.Parse([]byte(text))
	if err := yaml.UnmarshalWithOptions(archive.Comment, &h, yaml.Strict()); err != nil || h.Include == "" {
		return h, archive.Files, err
	}
	if depth == deepest {
		return h, nil, fmt.Errorf("its includes run in a circle, or more than %d deep", deepest)
	}
	shared, files, err := parseArchive(filepath.Join(filepath.Dir(file), h.Include), depth+1)
	h.Delete = append(shared.Delete, h.Delete...)
	return h, append(files, archive.Files...), err
}

// snapshots gives the whole tree at the base, at the head, and after a push if there is one.
func snapshots(files []txtar.File, deleted []string) ([]map[string]string, error) {
	sides := map[string]map[string]string{"base": {}, "head": {}, "push": {}}
	for _, f := range files {
		side, name, _ := strings.Cut(f.Name, "/")
		if sides[side] == nil || !fs.ValidPath(name) || name == "." {
			return nil, fmt.Errorf("the file %q is not under base/, head/ or push/", f.Name)
		}
		sides[side][name] = string(f.Data)
	}
	base := sides["base"]
	head := maps.Clone(base)
	for _, name := range deleted {
		if _, ok := base[name]; !ok {
			return nil, fmt.Errorf("it deletes %q, which is not in its base", name)
		}
		delete(head, name)
	}
	if maps.Copy(head, sides["head"]); maps.Equal(base, head) {
		return nil, errors.New("its head changes nothing")
	}
	if len(sides["push"]) == 0 {
		return []map[string]string{base, head}, nil
	}
	pushed := maps.Clone(head)
	if maps.Copy(pushed, sides["push"]); maps.Equal(head, pushed) {
		return nil, errors.New("its push changes nothing")
	}
	return []map[string]string{base, head, pushed}, nil
}
