package action

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/tiers"
)

// glance is a look at a job's subject that costs three requests, where a
// reconcile costs many more of the token's thousand an hour.
type glance struct {
	// digest changes with a push, a comment, or a check that ends.
	digest string
	// check is the job's latest check run, whichever App wrote it.
	check *github.CheckRun
}

func (g glance) running() bool { return g.check != nil && g.check.GetStatus() != "completed" }

// vouch fails where the token turns out to be another App's. Every run would then
// overlook the last one's record, and forget its findings and decisions.
func (g glance) vouch(self app.Identity) error {
	if by := g.check.GetApp(); g.check != nil && (by.GetID() != self.ID || by.GetSlug()+"[bot]" != self.Login) {
		return fmt.Errorf("the check was written by the App %s (id %d), not by %s (id %d); set app-slug to the token's App, and run Tiergate in one way only",
			by.GetSlug(), by.GetID(), self.Login, self.ID)
	}
	return nil
}

func (r *run) glance(ctx context.Context, job app.Job) (g glance, err error) {
	rest, commit := r.Session.REST, job.Commit
	var parts []string
	if job.Kind == app.PullJob {
		pr, _, err := rest.PullRequests.Get(ctx, job.Owner, job.Repo, job.Pull)
		if err != nil {
			return g, fmt.Errorf("read the pull request: %w", err)
		}
		if commit = pr.GetHead().GetSHA(); pr.GetState() != "open" {
			return g, nil
		}
		parts = append(parts, app.Shape(pr), pr.GetUpdatedAt().String(), strconv.Itoa(pr.GetComments()), strconv.Itoa(pr.GetReviewComments()))
	}

	runs, err := app.CheckRuns(ctx, rest, job, commit, github.ListCheckRunsOptions{Filter: new("all")})
	if err != nil {
		return g, err
	}
	for _, posted := range runs {
		if posted.GetConclusion() != "" {
			parts = append(parts, strconv.FormatInt(posted.GetID(), 10), posted.GetConclusion())
		}
		if writer, ok := job.ForRun(posted.GetExternalID(), commit); ok && writer == job {
			g.check = posted
		}
	}

	// Statuses come newest first, and are never edited.
	statuses, _, err := rest.Repositories.ListStatuses(ctx, job.Owner, job.Repo, commit, &github.ListOptions{PerPage: 1})
	if err != nil {
		return g, fmt.Errorf("list the commit statuses: %w", err)
	}
	for _, status := range statuses {
		parts = append(parts, strconv.FormatInt(status.GetID(), 10))
	}
	g.digest = tiers.Digest(parts...)
	return g, nil
}

// await returns once something has changed, or after limit. It looks less often
// the longer it has waited, and leaves an error to the pass that follows.
func (r *run) await(ctx context.Context, job app.Job, last glance, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for start := time.Now(); ; {
		sleep(ctx, min(max(time.Since(start), time.Second), 45*time.Second))
		if now, err := r.glance(ctx, job); err != nil || now.digest != last.digest {
			return
		}
	}
}
