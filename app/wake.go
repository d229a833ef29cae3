package app

import (
	"context"
	"time"
)

// Wake is a job to queue, with anything that it must be told.
type Wake struct {
	Job  Job
	Note *Note
}

func (o *Outcome) wake(job Job) { o.Wake = append(o.Wake, Wake{Job: job}) }

func (r *run) wakeCommit(ctx context.Context) error {
	runs, err := r.gateOn(r.job.Commit).list(ctx)
	for _, posted := range runs {
		if job, ok := r.job.ForRun(posted.GetExternalID(), r.job.Commit); ok {
			r.outcome.Wake = append(r.outcome.Wake, Wake{job, &Note{Kind: Rerun, Received: time.Now()}})
		}
	}
	return err
}

func (r *run) wakeBranch(ctx context.Context) error {
	pulls, err := r.pullsInto(ctx, r.job.Branch, "open")
	for _, pr := range pulls {
		r.outcome.wake(r.job.ForPull(pr.GetNumber()))
	}
	return err
}
