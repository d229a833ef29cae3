package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"
	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// mostUnnamed bounds the API calls of a doctor that was given no repository.
const mostUnnamed = 20

func (d Doctor) session(ctx context.Context, installation int64) (app.Session, error) {
	return d.GitHub.Value.Session(ctx, installation, func(next http.RoundTripper) http.RoundTripper { return next })
}

func (d Doctor) repositories(ctx context.Context, self grant, installations []grant) diagnoses {
	targets, leftOut := d.Targets, diagnoses(nil)
	if len(targets) == 0 {
		targets, leftOut = d.installedOn(ctx, installations)
	}
	found := make([]diagnoses, len(targets))
	var g errgroup.Group
	g.SetLimit(4)
	for i, target := range targets {
		g.Go(func() error { found[i] = d.repository(ctx, self, target); return nil })
	}
	_ = g.Wait() // failures are among what was found
	return append(slices.Concat(found...), leftOut...)
}

func (d Doctor) installedOn(ctx context.Context, installations []grant) (targets []Target, leftOut diagnoses) {
	const s subject = "repositories"
	unlisted := 0
	for _, one := range installations {
		var list *github.ListRepositories
		session, err := d.session(ctx, one.ID)
		if err == nil {
			list, _, err = session.REST.Apps.ListRepos(ctx, &github.ListOptions{PerPage: 100})
		}
		if err != nil {
			leftOut = append(leftOut, (s + " of " + subject(one.Account.Login)).unanswered(err)...)
			continue
		}
		unlisted += list.GetTotalCount() - len(list.Repositories)
		for _, repo := range list.Repositories {
			if !repo.GetArchived() {
				targets = append(targets, Target{Owner: repo.GetOwner().GetLogin(), Repo: repo.GetName()})
			}
		}
	}
	tested := min(len(targets), mostUnnamed)
	if more := unlisted + len(targets) - tested; more > 0 {
		leftOut = append(leftOut, s.unknown(fmt.Sprint(more, " more were not tested"), "Name them: `tiergate doctor OWNER/REPO...`")...)
	} else if tested == 0 && len(leftOut) == 0 {
		leftOut = s.unknown("there is none to test", "Install the App on a repository.")
	}
	return targets[:tested], leftOut
}

func (d Doctor) repository(ctx context.Context, self grant, t Target) diagnoses {
	s := subject(t.Owner + "/" + t.Repo)
	installation, _, err := d.GitHub.Value.AsApp().Apps.FindRepositoryInstallation(ctx, t.Owner, t.Repo)
	if app.RefusedWith(err, http.StatusNotFound) {
		return s.fail("the App is not installed on it, or there is no such repository", "Install it at "+self.URL+"/installations/new")
	} else if err != nil {
		return s.unanswered(err)
	}
	session, err := d.session(ctx, installation.GetID())
	if err != nil {
		return s.unanswered(err)
	}
	repo, _, err := session.REST.Repositories.Get(ctx, t.Owner, t.Repo)
	if err != nil {
		return s.unanswered(err)
	}
	t.Branch = cmp.Or(t.Branch, repo.GetDefaultBranch())
	b, _, err := get[branch](ctx, session.REST, t.path("branches"))
	if app.RefusedWith(err, http.StatusNotFound) {
		return s.fail("it has no branch "+t.Branch, "Push that branch, or name another as OWNER/REPO@BRANCH.")
	} else if err != nil {
		return s.unanswered(err)
	}
	return slices.Concat(fetch(ctx, s+" git", git.Remote{URL: repo.GetCloneURL(), Token: session.Token}, b.Commit.SHA),
		policy(ctx, s+" policy", session.REST, t, repo.GetDefaultBranch()), gate(ctx, s+" gate", session.REST, self, t, b))
}

// policy matters to the gate too: under some, the required check is never reported.
func policy(ctx context.Context, s subject, rest *github.Client, t Target, defaultBranch string) diagnoses {
	p, err := app.PolicyOf(ctx, rest, t.Owner, t.Repo)
	if p == nil && err == nil {
		p, err = app.PolicyOf(ctx, rest, t.Owner, app.DefaultsRepo)
	}
	if _, invalid := errors.AsType[*tiers.PolicyError](err); invalid {
		return s.fail(err.Error(), "Correct it; `tiergate validate` checks a policy.")
	} else if err != nil {
		return s.unanswered(err)
	}
	p = cmp.Or(p, tiers.DefaultPolicy())
	name := cmp.Or(p.Path, "the built-in policy")
	switch {
	case !p.Gates(t.Branch, defaultBranch):
		return s.fail(name+" does not gate "+t.Branch+", so the check there has another name", "Add the branch to `gated_branches`.")
	case p.Mode == tiers.Observe:
		return s.warn(name+" only observes, so the check `"+app.GateName+"` is never reported", "Remove `mode: observe` before you require the check.")
	case p.Path == "":
		return s.ok("the built-in one applies: there is none here, and none that the App can see in " + t.Owner + "/" + app.DefaultsRepo)
	}
	return s.ok(name + " applies")
}
