package templates

import (
	"bytes"
	"os"
	"testing"
)

func TestTheEmbeddedManifestIsAppYML(t *testing.T) {
	top, err := os.ReadFile("../app.yml")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(top, manifestYAML) {
		t.Error("app.yml and templates/app.yml differ; copy one over the other")
	}
	if m, err := AppManifest(); err != nil || m.Permissions["contents"] != "read" {
		t.Errorf("the manifest must parse, and ask only to read contents: %+v, %v", m, err)
	}
}
