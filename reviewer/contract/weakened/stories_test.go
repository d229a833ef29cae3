package weakened_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tiergate/tiergate/reviewer/contract/weakened"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

var update = flag.Bool("update", false, "rewrite the findings that the stories expect")

// TestStories plays each archive in testdata. Files under "base/" are the repository. The others
// come in stories, each a change to that base: "PATH" replaces a file, "edit PATH" holds pairs of
// "-old" and "+new" lines, "delete PATH" removes one, and "finds: TITLE" ends the story.
func TestStories(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no stories: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) { play(t, name) })
	}
}

func play(t *testing.T, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	base, story := gittest.Files{}, gittest.Files{}
	for _, f := range archive.Files {
		if path, ok := strings.CutPrefix(f.Name, "base/"); ok {
			base[path] = string(f.Data)
		}
	}
	repo := gittest.New(t)
	start := repo.Commit(base)
	for i, f := range archive.Files {
		switch verb, rest, _ := strings.Cut(f.Name, " "); {
		case verb == "delete":
			story[rest] = gittest.Gone
		case verb == "edit":
			story[rest] = edit(t, base[rest], string(f.Data))
		case verb == "finds:":
			got := tell(t, repo, start, story)
			if *update {
				archive.Files[i].Data = []byte(got)
			} else if got != string(f.Data) {
				t.Errorf("%s\ngot:\n%swant:\n%s", rest, got, f.Data)
			}
			story = gittest.Files{}
		case !strings.HasPrefix(verb, "base/"):
			story[f.Name] = string(f.Data)
		}
	}
	if *update {
		if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// edit replaces each run of "-" lines with the "+" lines that follow it.
func edit(t *testing.T, text, script string) string {
	var from, to string
	apply := func() {
		if !strings.Contains(text, from) {
			t.Fatalf("the base has no lines %q", from)
		}
		text, from, to = strings.Replace(text, from, to, 1), "", ""
	}
	for line := range strings.Lines(script) {
		switch line[0] {
		case '-':
			if to != "" {
				apply()
			}
			from += line[1:]
		case '+':
			to += line[1:]
		default:
			apply()
		}
	}
	apply()
	return text
}

func tell(t *testing.T, repo *gittest.Repo, start string, story gittest.Files) string {
	repo.Git("reset", "--quiet", "--hard", start)
	head := repo.Commit(story)
	found, err := weakened.Find(t.Context(), repo.Diff(start, head), func(ctx context.Context) (*git.Tree, error) {
		return repo.Open().Tree(ctx, head)
	})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, f := range found {
		line := f.Line
		if f.Removed {
			line = -line
		}
		fmt.Fprintf(&out, "%s %s:%d %s. %s\n", strings.TrimPrefix(f.Rule, "weakened-tests/"), f.Path, line, f.Title, f.Detail)
	}
	return out.String()
}
