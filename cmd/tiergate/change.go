package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/disk"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// changeFlags name a local change.
type changeFlags struct {
	Base string `placeholder:"REF" help:"What the change is merged into, and where its policy and rules come from. Default: the default branch."`
	Head string `placeholder:"REF" xor:"head" help:"The end of the change. Default: the work tree, with uncommitted and new files."`
	Diff string `placeholder:"FILE" xor:"head" help:"Take the change from this patch to the base; - is standard input."`
}

func (f changeFlags) request(ctx context.Context, repo *git.Local) (req reviewer.Request, err error) {
	if req.Trusted, err = baseCommit(ctx, repo, f.Base); err != nil {
		return req, err
	}
	if f.Diff != "" {
		req.Base = req.Trusted
		req.Head, err = f.apply(ctx, repo, req.Base)
		return req, err
	}
	if req.Head, err = repo.Commit(ctx, cmp.Or(f.Head, "HEAD")); err != nil {
		return req, err
	}
	if req.Base, err = repo.MergeBase(ctx, req.Trusted, req.Head); err == nil && f.Head == "" {
		req.Head, err = repo.WorkTree(ctx)
	}
	return req, err
}

func (f changeFlags) apply(ctx context.Context, repo *git.Local, base string) (string, error) {
	if f.Diff == "-" {
		return repo.Apply(ctx, base, os.Stdin)
	}
	patch, err := os.Open(f.Diff)
	if err != nil {
		return "", fmt.Errorf("read the diff: %w", err)
	}
	defer patch.Close()
	return repo.Apply(ctx, base, patch)
}

// line names the line of work whose ledger the change continues.
func (f changeFlags) line(ctx context.Context, repo *git.Local) string {
	return tiers.Digest(repo.Root, repo.Branch(ctx), f.Base, f.Head, f.Diff)
}

// cacheFlags say where local ledgers and answers are kept.
type cacheFlags struct {
	CacheDir string `env:"TIERGATE_CACHE_DIR" placeholder:"DIR" help:"Where ledgers and answers are kept. Default: the user's cache folder."`
}

func (f cacheFlags) folder(repo *git.Local) (disk.Folder, error) {
	dir := f.CacheDir
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set TIERGATE_CACHE_DIR", err)
		}
		dir = filepath.Join(user, "tiergate")
	}
	return disk.Folder(filepath.Join(dir, tiers.Digest(repo.GitDir))), nil
}
