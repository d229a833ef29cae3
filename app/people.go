package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

// people answers who may do what, asking GitHub each thing once a job.
type people struct {
	*pull
	access  map[string]access
	members map[[2]string]bool
}

type access struct{ writes, maintains bool }

func (p *people) accessOf(ctx context.Context, login string) (access, error) {
	if a, ok := p.access[login]; ok {
		return a, nil
	}
	level, _, err := p.REST.Repositories.GetPermissionLevel(ctx, p.job.Owner, p.job.Repo, login)
	if err != nil && !RefusedWith(err, http.StatusNotFound) {
		return access{}, fmt.Errorf("look up what %s may do: %w", login, err)
	}
	permission := level.GetPermission()
	p.access[login] = access{writes: permission == "write" || permission == "admin", maintains: permission == "admin" || level.GetRoleName() == "maintain"}
	return p.access[login], nil
}

func (p *people) writes(ctx context.Context, login string) (bool, error) {
	a, err := p.accessOf(ctx, login)
	return a.writes, err
}

// is reports whether login is the person, or in the team, that owner names.
func (p *people) is(ctx context.Context, login string, owner tiers.Owner) (bool, error) {
	org, team, isTeam := strings.Cut(string(owner), "/")
	if !isTeam {
		return strings.EqualFold(login, org), nil
	}
	key := [2]string{string(owner), login}
	if _, asked := p.members[key]; !asked {
		membership, _, err := p.REST.Teams.GetTeamMembershipBySlug(ctx, org, team, login)
		if err != nil && !RefusedWith(err, http.StatusNotFound, http.StatusForbidden) {
			return false, fmt.Errorf("look up the team %s: %w", owner, err)
		}
		p.members[key] = membership.GetState() == "active"
	}
	return p.members[key], nil
}

// ownership tells whether someone owns a path. The empty path stands for the
// repository as a whole.
type ownership func(path string) bool

func (o ownership) all(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !o(path) })
}

// ownEverything reports whether an owner is one of every path.
func (p *people) ownEverything() bool { return !slices.Contains(p.policy.Owners, tiers.CodeOwners) }

// ownership is nil for someone who owns nothing. An owner is a person with write access.
func (p *people) ownership(ctx context.Context, user *github.User) (ownership, error) {
	if user.GetType() != "User" {
		return nil, nil
	}
	a, err := p.accessOf(ctx, user.GetLogin())
	if err != nil || !a.writes {
		return nil, err
	}
	ownersOf, relevant := func(string) []tiers.Owner { return p.policy.Owners }, p.policy.Owners
	if !p.ownEverything() && p.change == nil {
		// With the files unknown, nobody is known to own them all.
		ownersOf, relevant = func(string) []tiers.Owner { return nil }, nil
	} else if !p.ownEverything() {
		texts, err := p.change.Trusted.Read(ctx, tiers.CodeOwnersPaths...)
		if err != nil {
			return nil, err
		}
		var rules tiers.CodeOwnerRules
		if at := slices.IndexFunc(tiers.CodeOwnersPaths, func(path string) bool { _, ok := texts[path]; return ok }); at >= 0 {
			rules = tiers.ParseCodeOwners(texts[tiers.CodeOwnersPaths[at]].Lines)
		}
		ownersOf, relevant = rules.Of, nil
		for _, f := range p.change.Change.Files {
			for _, name := range f.Names() {
				relevant = append(relevant, rules.Of(name)...)
			}
		}
	}

	mine := map[tiers.Owner]bool{}
	for _, owner := range relevant {
		if is, err := p.is(ctx, user.GetLogin(), owner); err != nil {
			return nil, err
		} else if is {
			mine[owner] = true
		}
	}
	if len(mine) == 0 && (!a.maintains || p.ownEverything() && len(relevant) > 0) {
		return nil, nil
	}
	return func(path string) bool {
		owners := ownersOf(path)
		return len(owners) == 0 && a.maintains || slices.ContainsFunc(owners, func(o tiers.Owner) bool { return mine[o] })
	}, nil
}

func (p *people) describeOwners() string {
	switch {
	case !p.ownEverything() && p.change == nil:
		return "While the changed files are unknown, the owners are people with the maintain or admin role."
	case !p.ownEverything():
		return "A file's owners are those that CODEOWNERS names, or else people with the maintain or admin role."
	case len(p.policy.Owners) == 0:
		return "Owners are people with the maintain or admin role."
	}
	names := make([]string, len(p.policy.Owners))
	for i, owner := range p.policy.Owners {
		names[i] = "`@" + string(owner) + "`"
	}
	return "The owners are " + strings.Join(names, ", ") + "."
}
