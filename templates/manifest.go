package templates

import (
	_ "embed"
	"fmt"

	"github.com/goccy/go-yaml"
)

//go:embed app.yml
var manifestYAML []byte

// Manifest is the App's manifest, in the form that GitHub registers.
type Manifest struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Public      bool   `json:"public"`
	Hook        struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// AppManifest returns the content of app.yml.
func AppManifest() (Manifest, error) {
	var m Manifest
	if err := yaml.UnmarshalWithOptions(manifestYAML, &m, yaml.Strict()); err != nil {
		return m, fmt.Errorf("read the App manifest: %w", err)
	}
	return m, nil
}
