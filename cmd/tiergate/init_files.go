package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
)

// starterWriter adds files and says what became of each. One failure does not stop the rest.
type starterWriter struct {
	root string
	err  error
}

// add writes a file in the work tree. The advice is for when another is in its place.
func (w *starterWriter) add(file templates.Starter, advice string) { w.addUnder(w.root, file, advice) }

func (w *starterWriter) addUnder(dir string, file templates.Starter, advice string) {
	full := filepath.Join(dir, file.Path)
	name := strings.TrimPrefix(full, w.root+string(filepath.Separator))
	switch err := create(dir, file); {
	case err == nil:
		fmt.Println(pen().Write(templates.Green, "wrote"), templates.Visible(name))
	case errors.Is(err, fs.ErrExist):
		if there, _ := os.ReadFile(full); string(there) == file.Text {
			advice = ""
		}
		w.kept(name, advice)
	default:
		w.err = errors.Join(w.err, fmt.Errorf("write %s: %w", name, err))
	}
}

func (w *starterWriter) kept(name, advice string) {
	fmt.Println(pen().Write(templates.Yellow, "kept "), strings.TrimSpace(templates.Visible(name)+", which exists. "+advice))
}

// addGitHook leaves alone a folder of hooks that other repositories may share.
func (w *starterWriter) addGitHook(ctx context.Context, repo *git.Local, hook templates.Starter) {
	const byHand = "have your pre-push hook run: tiergate review --checks-only --head HEAD || [ $? -eq 4 ] || exit 1"
	hooks, err := repo.HooksDir(ctx)
	if err != nil {
		w.err = errors.Join(w.err, err)
		return
	}
	for _, dir := range []string{repo.GitDir, repo.Root} {
		if within, err := filepath.Rel(dir, hooks); err == nil && filepath.IsLocal(within) {
			hook.Path = filepath.Join(within, hook.Path)
			w.addUnder(dir, hook, "To review too, "+byHand)
			return
		}
	}
	w.err = errors.Join(w.err, fmt.Errorf("wrote no hook, since git's hooks are outside this repository, in %s; %s", hooks, byHand))
}

// create never replaces a file, and follows no link out of dir.
func create(dir string, file templates.Starter) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(file.Path), 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is not a folder", filepath.Dir(file.Path))
	} else if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(file.Text, "#!") {
		mode = 0o777
	}
	out, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = out.WriteString(file.Text)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = root.Remove(file.Path) // or the next run would keep half a file
	}
	return err
}
