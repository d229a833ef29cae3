package standin

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v66/github"
)

// pullsAt leaves out pull requests from forks, as GitHub does in everything about checks.
func (r *Repo) pullsAt(sha string) []*github.PullRequest {
	repo := &github.Repository{ID: &r.id, Name: &r.name, URL: new(r.apiURL())}
	pulls := where(r.pulls, func(p *Pull) bool { return p.source == r && !p.state.closed && p.state.head == sha })
	return each(pulls, func(p *Pull) *github.PullRequest {
		return &github.PullRequest{
			ID: &p.id, Number: &p.number, URL: new(p.apiURL()),
			Head: &github.PullRequestBranch{Ref: &p.branch, SHA: &sha, Repo: repo},
			Base: &github.PullRequestBranch{Ref: &p.state.base, SHA: &p.state.baseSHA, Repo: repo},
		}
	})
}

// suiteJSON creates the suite if this is its first mention.
func (r *Repo) suiteJSON(app, sha string) *github.CheckSuite {
	key := [2]string{app, sha}
	if r.suites[key] == 0 {
		r.suites[key] = r.s.nextID()
	}
	suite := &github.CheckSuite{ID: new(r.suites[key]), HeadSHA: &sha, App: r.s.appJSON(app), PullRequests: r.pullsAt(sha)}
	if branches := where(slices.Collect(maps.Keys(r.branches)), func(name string) bool { return r.branches[name] == sha }); len(branches) > 0 {
		suite.HeadBranch = new(slices.Min(branches))
	}
	runs := where(r.latestRuns(sha), func(run *CheckRun) bool { return run.App == app })
	state, conclusion := Completed, Success
	switch {
	case len(runs) == 0:
		state, conclusion = Queued, ""
	case slices.ContainsFunc(runs, func(run *CheckRun) bool { return run.Status != Completed }):
		state, conclusion = InProgress, ""
	case slices.ContainsFunc(runs, func(run *CheckRun) bool { return !run.Passes() }):
		conclusion = Failure
	}
	suite.Status, suite.Conclusion = new(string(state)), nullable(string(conclusion))
	return suite
}

func (r *Repo) runJSON(run *CheckRun) *github.CheckRun {
	url := fmt.Sprintf("%s/check-runs/%d", r.apiURL(), run.ID)
	return &github.CheckRun{
		ID: &run.ID, NodeID: nodeID("CR", run.ID), Name: &run.Name, HeadSHA: &run.SHA, ExternalID: &run.ExternalID,
		URL: &url, HTMLURL: new(fmt.Sprintf("%s/runs/%d", r.URL(), run.ID)), DetailsURL: nullable(run.DetailsURL),
		Status: new(string(run.Status)), Conclusion: nullable(string(run.Conclusion)), StartedAt: stamp(run.Started), CompletedAt: stamp(run.Finished),
		App: r.s.appJSON(run.App), CheckSuite: r.suiteJSON(run.App, run.SHA), PullRequests: r.pullsAt(run.SHA),
		Output: &github.CheckRunOutput{
			Title: nullable(run.Title), Summary: nullable(run.Summary), Text: nullable(run.Text),
			AnnotationsCount: new(len(run.Annotations)), AnnotationsURL: new(url + "/annotations"),
		},
	}
}

type checkRequest struct {
	Name       string
	SHA        string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	DetailsURL string `json:"details_url"`
	Status     CheckStatus
	Conclusion Conclusion
	Started    time.Time `json:"started_at"`
	Finished   time.Time `json:"completed_at"`
	Output     *checkOutput
	Actions    *[]Button
}

type checkOutput struct {
	Title, Summary, Text *string
	Annotations          []Annotation
}

func (o *checkOutput) check() error {
	switch {
	case o.Title == nil || o.Summary == nil:
		return invalid("output needs a title and a summary")
	case len(*o.Summary) > 65535 || o.Text != nil && len(*o.Text) > 65535:
		return invalid("summary and text may have 65535 bytes each")
	case len(o.Annotations) > 50:
		return invalid("No more than 50 annotations are allowed in a request")
	}
	for _, a := range o.Annotations {
		switch {
		case a.Path == "" || a.Message == "" || a.StartLine < 1 || a.EndLine < a.StartLine:
			return invalid("An annotation needs a path, a message, a start_line and an end_line")
		case a.Level != "notice" && a.Level != "warning" && a.Level != "failure":
			return invalid("annotation_level must be notice, warning or failure")
		case len(a.Message) > 64<<10 || len(a.RawDetails) > 64<<10 || utf8.RuneCountInString(a.Title) > 255:
			return invalid("An annotation's message, details or title is too long")
		case a.StartLine != a.EndLine && (a.StartColumn != 0 || a.EndColumn != 0):
			return invalid("An annotation may have columns only on a single line")
		}
	}
	return nil
}

func checkButtons(buttons []Button) error {
	fits := func(text string, limit int) bool { return text != "" && utf8.RuneCountInString(text) <= limit }
	if len(buttons) > 3 {
		return invalid("No more than 3 actions are allowed")
	}
	for _, b := range buttons {
		if !fits(b.Label, 20) || !fits(b.Description, 40) || !fits(b.Identifier, 20) {
			return invalid("An action needs a label of at most 20 characters, a description of 40 and an identifier of 20")
		}
	}
	return nil
}

// apply leaves alone what the request leaves out.
func (asked checkRequest) apply(run *CheckRun) error {
	if o := asked.Output; o != nil {
		if err := o.check(); err != nil {
			return err
		}
		run.Title, run.Summary, run.Text = *o.Title, *o.Summary, *cmp.Or(o.Text, &run.Text)
		run.Annotations = append(run.Annotations, o.Annotations...)
	}
	if asked.Actions != nil {
		if err := checkButtons(*asked.Actions); err != nil {
			return err
		}
		run.Buttons = *asked.Actions
	}
	if asked.Status != "" || asked.Conclusion != "" {
		run.Status, run.Conclusion = asked.Status, asked.Conclusion
	}
	if !asked.Finished.IsZero() && run.Conclusion == "" {
		return invalid("completed_at needs a conclusion")
	}
	run.Name, run.ExternalID, run.DetailsURL = cmp.Or(asked.Name, run.Name), cmp.Or(asked.ExternalID, run.ExternalID), cmp.Or(asked.DetailsURL, run.DetailsURL)
	run.Started, run.Finished = cmp.Or(asked.Started, run.Started), cmp.Or(asked.Finished, run.Finished)
	return nil
}

func (c *call) saveRun(status int, asked checkRequest, run CheckRun) reply {
	if err := asked.apply(&run); err != nil {
		return failed(err)
	}
	if err := c.repo.saveRun(&run); err != nil {
		return failed(err)
	}
	return answer(status, c.repo.runJSON(&run))
}

func createCheckRun(c *call) reply {
	var asked checkRequest
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	if !isSHA(asked.SHA) {
		return failed(noCommit(errNoCommit, asked.SHA))
	}
	if _, err := c.repo.visible(asked.SHA); err != nil {
		return failed(noCommit(err, asked.SHA))
	}
	return c.saveRun(http.StatusCreated, asked, CheckRun{App: appSlug, SHA: asked.SHA})
}

func updateCheckRun(c *call) reply {
	run := c.repo.findRun(c.id("id"))
	if run == nil {
		return failed(notFound())
	}
	if run.App != appSlug {
		return failed(refuse(http.StatusForbidden, "Invalid app_id: a check run can only be modified by the GitHub App that created it."))
	}
	var asked checkRequest
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	return c.saveRun(http.StatusOK, asked, run.snapshot())
}

func listAnnotations(c *call) reply {
	if run := c.repo.findRun(c.id("id")); run != nil {
		return ok(page(c, run.Annotations, func(a Annotation) Annotation { return a }))
	}
	return failed(notFound())
}

func listCheckRuns(c *call, sha string) reply {
	var runs []*CheckRun
	switch c.query("filter") {
	case "", "latest":
		runs = c.repo.latestRuns(sha)
	case "all":
		runs = reversed(c.repo.runs)
	default:
		return failed(invalid("filter must be latest or all"))
	}
	matches := func(parameter, value string) bool { return cmp.Or(c.query(parameter), value) == value }
	runs = where(runs, func(run *CheckRun) bool {
		return run.SHA == sha && matches("check_name", run.Name) && matches("status", string(run.Status)) &&
			matches("app_id", strconv.FormatInt(c.s.apps[run.App], 10))
	})
	return ok(github.ListCheckRunsResults{Total: new(len(runs)), CheckRuns: page(c, runs, c.repo.runJSON)})
}
