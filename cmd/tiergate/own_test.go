package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
)

const root = "../.."

func TestThisRepositoryPassesItsOwnPolicy(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("this is not a checkout")
	}
	expect(t, scenario.Run(t, root, nil, "validate"), 0, "is valid")
	expect(t, scenario.Run(t, root, nil, "sweep"), 0, "\n0 violations")
}

func TestTheDocsLinkToFilesThatExist(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no docs: %v", err)
	}
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`(?:\]\(|src=")([\w./-]+)[#)"]`)
	for _, page := range append(pages, root+"/README.md", root+"/CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range link.FindAllSubmatch(code.ReplaceAll(text, nil), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(m[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
