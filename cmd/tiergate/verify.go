package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tiergate/tiergate/reviewer/contract/verify"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type verifyCmd struct {
	Base      string        `placeholder:"REF" help:"What the change is merged into. Default: the default branch."`
	All       bool          `help:"Verify everything that is ticked or passing, not only what this change claims."`
	CI        bool          `name:"ci" help:"Cover every claim that the server may count. On by itself where the variable CI is set."`
	Timeout   time.Duration `default:"10m" help:"The longest that one step may take."`
	Format    format        `enum:"text,json" default:"text" help:"One of ${enum}."`
	repoFlags `embed:""`
}

func (verifyCmd) Help() string {
	return `Runs commands that are written in the repository. Exits 0 if all passed and 1 if not; a step for a person does neither.

Examples:

	tiergate verify
	tiergate verify --all --format json`
}

// inCI errs towards yes, which only widens the run. Some services do not set CI, and some set it to their name.
func inCI() bool {
	return slices.ContainsFunc([]string{"CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"}, func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv(name)))
	})
}

func (c verifyCmd) Run(ctx context.Context) error {
	if c.Timeout <= 0 {
		return errors.New("--timeout must be more than zero")
	}
	plan, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	var outcome verify.Outcome
	if c.Format == asJSON {
		outcome = plan.Run(ctx, c.Timeout, nil)
		err = printJSON(struct {
			Version int `json:"version"`
			verify.Outcome
		}{tiers.ReportVersion, outcome})
	} else {
		for _, note := range plan.Notes {
			fmt.Fprintln(os.Stderr, templates.OneLine(note))
		}
		outcome = plan.Run(ctx, c.Timeout, func(r verify.Result) { fmt.Print(r.Text(pen())) })
		_, err = fmt.Print(outcome.Text(pen()))
	}
	if err != nil || outcome.OK {
		return err
	}
	return exitFailed
}

func (c verifyCmd) prepare(ctx context.Context) (*verify.Plan, error) {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	request, policyFrom := verify.Request{Repo: repo, Base: c.Base, All: c.All, CI: c.CI || inCI()}, c.Base
	if request.CI {
		policyFrom = "" // the server takes no policy from another base
	}
	if request.Policy, err = c.contractPolicy(ctx, repo, policyFrom); err != nil {
		return nil, err
	}
	return verify.Prepare(ctx, request)
}
