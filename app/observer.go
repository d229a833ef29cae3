package app

import (
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/tiers"
)

// Observer is told how a job goes. It must return at once, and cannot fail the job.
type Observer interface {
	// Timed may be called from several goroutines.
	Timed(stage Stage, took time.Duration)
	Published(Publication)
	Closed(merged bool)
}

// Stage is a part of a job whose time is measured.
type Stage string

// The stages of a review.
const (
	LookStage    Stage = "look"
	FetchStage   Stage = "fetch"
	AssessStage  Stage = "assess"
	PublishStage Stage = "publish"
)

// Publication is a verdict that is now on a pull request, whether or not it was before.
type Publication struct {
	Pull *github.PullRequest
	// Check is the name of the check run. Only GateName blocks a merge.
	Check  string
	Report tiers.Report
	// Decisions are all that were made on the pull request, including those that no longer bear on it.
	Decisions []tiers.Decision
	// AwaitsClick means that a decision waits for its maker's click.
	AwaitsClick bool
}

// timed starts a stage, and returns what ends it.
func (r *run) timed(stage Stage) (end func()) {
	began := time.Now()
	return func() {
		if r.Observer != nil {
			r.Observer.Timed(stage, time.Since(began))
		}
	}
}
