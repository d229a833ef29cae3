package debt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/sweep"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

const (
	branchPrefix = "tiergate/fix-"
	// filesPerPull keeps a pull request small. The next follows its merge.
	filesPerPull = 10
	// callsPerPull and mostLots bound what a sweep spends on fixes that come to nothing.
	callsPerPull = 10
	mostLots     = 200
)

// lot is the debt of one check in one package. Its branch has the same name for
// good, which is how a declined pull request is found again.
type lot struct {
	branch     string
	violations []tiers.Violation
	mechanical bool
}

// lots puts those with a mechanical fix first, then the strictest tier.
func lots(violations []tiers.Violation) []*lot {
	byBranch := map[string]*lot{}
	for _, v := range violations {
		branch := branchPrefix + strings.ReplaceAll(v.Rule, ".", "-") + "-" + tiers.Digest(v.Rule, v.Package)[:10]
		l := cmp.Or(byBranch[branch], &lot{branch: branch})
		l.violations, l.mechanical, byBranch[branch] = append(l.violations, v), l.mechanical || v.Suggestion != nil, l
	}
	return slices.SortedFunc(maps.Values(byBranch), func(a, b *lot) int {
		switch {
		case a.mechanical && !b.mechanical:
			return -1
		case b.mechanical && !a.mechanical:
			return 1
		}
		return cmp.Or(cmp.Compare(a.violations[0].Tier, b.violations[0].Tier), cmp.Compare(a.branch, b.branch))
	})
}

// pullsFrom lists the App's own fix pull requests, newest first: from one branch, or from any.
func (t *tending) pullsFrom(ctx context.Context, head, state string) ([]*github.PullRequest, error) {
	pulls, err := app.Pulls(ctx, t.REST, t.job, github.PullRequestListOptions{State: state, Head: head})
	return slices.DeleteFunc(pulls, func(p *github.PullRequest) bool {
		return p.GetUser().GetLogin() != t.Self.Login || !strings.HasPrefix(p.GetHead().GetRef(), branchPrefix)
	}), err
}

// proposeFixes returns the fix pull requests that are open afterwards.
func (t *tending) proposeFixes(ctx context.Context, s sweep.Sweeper, violations []tiers.Violation) (waiting []int, err error) {
	most := s.Policy.Sweep.FixPRs
	if most == 0 {
		return nil, nil
	}
	if !t.CanPush {
		t.problem(ctx, "Fix pull requests need the permission `contents: write`. Grant it to the App, or set `fix_prs: 0` under `sweep`.")
		return nil, nil
	}
	open, err := t.pullsFrom(ctx, "", "open")
	for _, p := range slices.Backward(open) {
		waiting = append(waiting, p.GetNumber())
	}
	fixer := sweep.Fixer{Sweeper: s, MostFiles: filesPerPull}
	fixer.Author = &sweep.Author{Engine: t.Engine, Calls: callsPerPull * (most - len(open)), Cache: t.Store, Meter: t.Meter(t.Session)}
	for i, l := range lots(violations) {
		if err != nil || len(waiting) >= most || i == mostLots || !l.mechanical && !fixer.Author.Ready() {
			break
		}
		var number int
		if number, err = t.propose(ctx, fixer, l); number != 0 {
			waiting, t.result.Opened = append(waiting, number), append(t.result.Opened, number)
		}
	}
	return waiting, err
}

// propose opens a lot's pull request, unless one is open, one was declined, or no fix holds.
func (t *tending) propose(ctx context.Context, fixer sweep.Fixer, l *lot) (int, error) {
	earlier, err := t.pullsFrom(ctx, t.repo.GetOwner().GetLogin()+":"+l.branch, "all")
	if err != nil || slices.ContainsFunc(earlier, func(p *github.PullRequest) bool { return p.MergedAt == nil }) {
		return 0, err
	}
	was, err := t.branch(ctx, l.branch)
	if err != nil {
		return 0, err
	}
	// A branch is overwritten only if all on it was merged, or was pushed by a sweep that then died.
	pushed := func(commit string) string { return "sweep/pushed/" + commit }
	if was != "" && !slices.ContainsFunc(earlier, func(p *github.PullRequest) bool { return p.GetHead().GetSHA() == was }) {
		ours, err := t.Store.Get(ctx, []string{pushed(was)})
		if err != nil {
			return 0, err
		}
		if ours[pushed(was)] == nil {
			t.problem(ctx, fmt.Sprintf("The branch `%s` may hold someone's work, so no fix was pushed to it. Delete it to get one.", l.branch))
			return 0, nil
		}
	}

	repair, err := fixer.Fix(ctx, fixer.Trusted, l.violations)
	if err != nil || len(repair.Patches) == 0 {
		return 0, err
	}
	var fixes []tiers.Fix
	for _, p := range repair.Patches {
		fixes = append(fixes, p.Fix)
	}
	title, body := templates.FixPull(l.violations[0], fixes)
	commit, err := fixer.Repo.CommitTree(ctx, repair.Tree.Rev, t.tip, title, git.Signature{Name: t.Self.Login, Email: t.Self.Login + "@users.noreply.github.com"})
	if err != nil {
		return 0, err
	}
	if err := t.Store.Put(ctx, map[string][]byte{pushed(commit): []byte(l.branch)}); err != nil {
		return 0, err
	}
	if err := fixer.Repo.Push(ctx, commit, l.branch, was); err != nil {
		return 0, fmt.Errorf("push %s: %w", l.branch, err)
	}
	pull, _, err := t.REST.PullRequests.Create(ctx, t.job.Owner, t.job.Repo, &github.NewPullRequest{Title: &title, Body: &body, Head: &l.branch, Base: t.repo.DefaultBranch})
	if err != nil {
		return 0, fmt.Errorf("open a pull request from %s: %w", l.branch, err)
	}
	return pull.GetNumber(), nil
}
