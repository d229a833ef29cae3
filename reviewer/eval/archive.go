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
	// Include names an archive of base files that several cases share.
	Include string  `json:"include"`
	Labels  []Label `json:"findings"`
	// Delete lists base files that the change removes.
	Delete []string `json:"delete"`
}

func readArchive(file string) (Case, error) {
	c := Case{ID: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), before: map[string]string{}}
	if err := c.unpack(file); err != nil {
		return c, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

func (c *Case) unpack(file string) error {
	archive, err := parseArchive(file)
	if err != nil {
		return err
	}
	var h header
	if err := yaml.UnmarshalWithOptions(archive.Comment, &h, yaml.Strict()); err != nil {
		return err
	}
	c.Kind, c.Labels = h.Kind, h.Labels
	if h.Include != "" {
		shared, err := parseArchive(filepath.Join(filepath.Dir(file), h.Include))
		if err != nil {
			return err
		}
		archive.Files = append(shared.Files, archive.Files...)
	}

	changed := map[string]string{}
	sides := map[string]map[string]string{"base": c.before, "head": changed}
	for _, f := range archive.Files {
		side, name, _ := strings.Cut(f.Name, "/")
		if sides[side] == nil || !fs.ValidPath(name) || name == "." {
			return fmt.Errorf("the file %q is not under base/ or head/", f.Name)
		}
		sides[side][name] = string(f.Data)
	}
	c.after = maps.Clone(c.before)
	for _, name := range h.Delete {
		if _, ok := c.before[name]; !ok {
			return fmt.Errorf("it deletes %q, which is not in its base", name)
		}
		delete(c.after, name)
	}
	if maps.Copy(c.after, changed); maps.Equal(c.before, c.after) {
		return errors.New("its head changes nothing")
	}
	return nil
}

func parseArchive(file string) (*txtar.Archive, error) {
	text, err := readText(file)
	return txtar.Parse([]byte(text)), err
}
