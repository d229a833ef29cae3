package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	scratchPrefix = "tiergate-serve-"
	// claimFile's modification time is when its folder may be deleted. A living process keeps moving it on.
	claimFile = "in-use-until"
)

// scratch is one process's folder of throwaway repositories. Processes may share its parent.
type scratch struct {
	dir  string
	term time.Duration
}

func newScratch(parent string, term time.Duration) (scratch, error) {
	dir, err := os.MkdirTemp(cmp.Or(parent, os.TempDir()), scratchPrefix)
	if err != nil {
		return scratch{}, fmt.Errorf("make a folder for throwaway repositories; set TIERGATE_CACHE_DIR: %w", err)
	}
	return scratch{dir, term}, nil
}

// tend keeps this folder, or makes it again after a long freeze, and deletes those of dead processes.
func (s scratch) tend(log *slog.Logger) {
	claim, until := filepath.Join(s.dir, claimFile), time.Now().Add(s.term)
	// The claim is put in place whole, since a file that was just written looks lapsed.
	next := claim + ".next"
	if err := errors.Join(os.MkdirAll(s.dir, 0o700), os.WriteFile(next, nil, 0o600), os.Chtimes(next, until, until), os.Rename(next, claim)); err != nil {
		log.Warn("could not keep the scratch folder", "error", err)
	}
	siblings, _ := os.ReadDir(filepath.Dir(s.dir)) // what cannot be listed cannot be deleted
	for _, sibling := range siblings {
		dir := filepath.Join(filepath.Dir(s.dir), sibling.Name())
		if sibling.IsDir() && strings.HasPrefix(sibling.Name(), scratchPrefix) && dir != s.dir && lapsed(dir) && os.RemoveAll(dir) == nil {
			log.Info("deleted a dead worker's scratch folder", "dir", dir)
		}
	}
}

func lapsed(dir string) bool {
	if claim, err := os.Stat(filepath.Join(dir, claimFile)); err == nil {
		return time.Now().After(claim.ModTime())
	}
	// Its process is only starting, or died as it did.
	made, err := os.Stat(dir)
	return err == nil && time.Since(made.ModTime()) > time.Minute
}

func (s scratch) remove() { _ = os.RemoveAll(s.dir) }
