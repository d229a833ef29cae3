package eval

import (
	"context"
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
)

// open returns a case's repository, and its change at each of its heads.
func (e *Evaluation) open(ctx context.Context, c Case) (*git.Repo, []reviewer.Request, error) {
	if c.snapshots != nil {
		repo, commits, err := git.Build(ctx, c.snapshots...)
		if err != nil {
			return nil, nil, err
		}
		var steps []reviewer.Request
		for _, head := range commits[1:] {
			steps = append(steps, reviewer.Request{Trusted: commits[0], Base: commits[0], Head: head, Policy: e.Policy})
		}
		return repo, steps, nil
	}
	dir := ""
	for name, folder := range e.Repositories {
		if strings.EqualFold(name, c.Repository) {
			dir = folder
		}
	}
	if dir == "" {
		return nil, nil, fmt.Errorf("clone %s and name the clone with --repo %[1]s=DIR", c.Repository)
	}
	local, err := git.Open(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	heads := []string{c.Head}
	if c.Push != "" {
		heads = append(heads, c.Push)
	}
	steps := make([]reviewer.Request, len(heads))
	for i, head := range heads {
		if steps[i], err = e.resolve(ctx, local, c.Base, head); err != nil {
			local.Close()
			return nil, nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
	return local.Repo, steps, nil
}

func (e *Evaluation) resolve(ctx context.Context, local *git.Local, base, head string) (req reviewer.Request, err error) {
	req.Policy = e.Policy
	if req.Trusted, err = local.Commit(ctx, base); err != nil {
		return req, err
	}
	if req.Head, err = local.Commit(ctx, head); err != nil {
		return req, err
	}
	req.Base, err = local.MergeBase(ctx, req.Trusted, req.Head)
	return req, err
}
