package standin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v66/github"
)

// CheckStatus is how far a check run has come.
type CheckStatus string

// The statuses that an App may set.
const (
	Queued     CheckStatus = "queued"
	InProgress CheckStatus = "in_progress"
	Completed  CheckStatus = "completed"
)

// Conclusion is how a check run ended.
type Conclusion string

// The conclusions that an App may set.
const (
	Success        Conclusion = "success"
	Neutral        Conclusion = "neutral"
	Skipped        Conclusion = "skipped"
	Failure        Conclusion = "failure"
	Cancelled      Conclusion = "cancelled"
	TimedOut       Conclusion = "timed_out"
	ActionRequired Conclusion = "action_required"
)

// CheckRun is a check run at one moment.
type CheckRun struct {
	ID                     int64
	App                    string // the slug
	Name, SHA              string
	ExternalID, DetailsURL string
	Status                 CheckStatus
	Conclusion             Conclusion
	Title, Summary, Text   string
	Annotations            []Annotation
	Buttons                []Button
	Started, Finished      time.Time
}

// Passes reports whether the run satisfies a required check, which neutral and skipped do too.
func (run CheckRun) Passes() bool {
	return run.Conclusion == Success || run.Conclusion == Neutral || run.Conclusion == Skipped
}

// Annotation is a check run's remark on some lines.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column,omitempty"`
	EndColumn   int    `json:"end_column,omitempty"`
	Level       string `json:"annotation_level"` // notice, warning or failure
	Title       string `json:"title,omitempty"`
	Message     string `json:"message"`
	RawDetails  string `json:"raw_details,omitempty"`
}

// Button is one of a check run's actions.
type Button struct{ Label, Description, Identifier string }

// CheckRuns lists every App's runs on a commit, oldest first; with an empty SHA, on all commits.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.s.lock()()
	return each(where(r.runs, func(run *CheckRun) bool { return sha == "" || run.SHA == sha }), (*CheckRun).snapshot)
}

// Gate is what a required check of that name, pinned to the App, sees on a commit: its latest run.
// If there is none it is the zero value, which does not pass.
func (r *Repo) Gate(name, sha string) CheckRun {
	defer r.s.lock()()
	if run := find(r.latestRuns(sha), func(run *CheckRun) bool { return run.App == appSlug && run.Name == name }); run != nil {
		return run.snapshot()
	}
	return CheckRun{}
}

// Gate is [Repo.Gate] on the pull request's head.
func (p *Pull) Gate(name string) CheckRun { return p.repo.Gate(name, p.Head()) }

// ReportCheck creates another App's check run, or replaces the one with run.ID, and returns its id.
// App defaults to "github-actions", and Status to what the conclusion implies.
func (r *Repo) ReportCheck(run CheckRun) (int64, error) {
	defer r.s.lock()()
	run = run.snapshot()
	run.App = cmp.Or(run.App, "github-actions")
	sha, err := r.resolve(run.SHA)
	if err == nil {
		run.SHA = sha
		err = r.saveRun(&run)
	}
	if err != nil {
		return 0, fmt.Errorf("report the check %s: %w", run.Name, err)
	}
	return run.ID, nil
}

// Rerun clicks "Re-run" on one of the App's check runs. The run itself stays as it is.
func (r *Repo) Rerun(by string, id int64) error {
	return r.withOwnRun(id, func(run *CheckRun) error {
		emit(r, "check_run", "rerequested", by, github.CheckRunEvent{CheckRun: r.runJSON(run)})
		return nil
	})
}

// RerunSuite clicks "Re-run all checks" on the App's suite of a commit.
func (r *Repo) RerunSuite(by, sha string) error {
	defer r.s.lock()()
	if r.suites[[2]string{appSlug, sha}] == 0 {
		return fmt.Errorf("the App has no check suite on %s", sha)
	}
	r.emitSuite("rerequested", by, appSlug, sha)
	return nil
}

// Click clicks a button of one of the App's check runs. Buttons show once the run has completed.
func (r *Repo) Click(by string, id int64, identifier string) error {
	return r.withOwnRun(id, func(run *CheckRun) error {
		if run.Status != Completed || !slices.ContainsFunc(run.Buttons, func(b Button) bool { return b.Identifier == identifier }) {
			return fmt.Errorf("check run %d shows no button %q", id, identifier)
		}
		emit(r, "check_run", "requested_action", by,
			github.CheckRunEvent{CheckRun: r.runJSON(run), RequestedAction: &github.RequestedAction{Identifier: identifier}})
		return nil
	})
}

func (r *Repo) withOwnRun(id int64, act func(*CheckRun) error) error {
	defer r.s.lock()()
	run := r.findRun(id)
	if run == nil || run.App != appSlug {
		return fmt.Errorf("the App has no check run %d", id)
	}
	return act(run)
}

func (run *CheckRun) snapshot() CheckRun {
	copied := *run
	copied.Annotations, copied.Buttons = slices.Clone(run.Annotations), slices.Clone(run.Buttons)
	return copied
}

func (r *Repo) findRun(id int64) *CheckRun {
	return find(r.runs, func(run *CheckRun) bool { return run.ID == id })
}

// latestRuns has the newest run of each App and name, newest first.
func (r *Repo) latestRuns(sha string) []*CheckRun {
	var latest []*CheckRun
	for _, run := range slices.Backward(r.runs) {
		if run.SHA == sha && find(latest, func(newer *CheckRun) bool { return newer.App == run.App && newer.Name == run.Name }) == nil {
			latest = append(latest, run)
		}
	}
	return latest
}

// saveRun stores a new run, or the next state of the one with its id, if GitHub would allow it.
func (r *Repo) saveRun(run *CheckRun) error {
	stored := r.findRun(run.ID)
	wasCompleted := stored != nil && stored.Status == Completed
	if run.Conclusion != "" {
		run.Status = Completed
	}
	run.Status = cmp.Or(run.Status, Queued)
	switch {
	case run.ID != 0 && (stored == nil || stored.App != run.App || stored.SHA != run.SHA):
		return invalid("%s has no check run %d on that commit", run.App, run.ID)
	case run.Name == "":
		return invalid("name is required")
	case !slices.Contains([]CheckStatus{Queued, InProgress, Completed}, run.Status):
		return invalid("%q is not a status that an App may set", run.Status)
	case run.Status == Completed && !slices.Contains([]Conclusion{Success, Neutral, Skipped, Failure, Cancelled, TimedOut, ActionRequired}, run.Conclusion):
		return invalid("A completed check run needs a conclusion, and %q is none", run.Conclusion)
	case wasCompleted && run.Status != Completed:
		return invalid("A completed check run cannot go back to %s", run.Status)
	}
	if stored != nil {
		run.Started = cmp.Or(run.Started, stored.Started)
	}
	run.Started = cmp.Or(run.Started, r.s.Now()).UTC().Truncate(time.Second)
	if run.Status == Completed {
		run.Finished = cmp.Or(run.Finished, r.s.Now()).UTC().Truncate(time.Second)
	}
	r.s.apps[run.App] = cmp.Or(r.s.apps[run.App], r.s.nextID())
	sender := run.App + "[bot]"
	if stored == nil {
		run.ID = r.s.nextID()
		r.runs = append(r.runs, run)
		emit(r, "check_run", "created", sender, github.CheckRunEvent{CheckRun: r.runJSON(run)})
	} else {
		*stored = *run
	}
	if run.Status == Completed {
		emit(r, "check_run", "completed", sender, github.CheckRunEvent{CheckRun: r.runJSON(run)})
		if r.suiteJSON(run.App, run.SHA).GetStatus() == string(Completed) {
			r.emitSuite("completed", sender, run.App, run.SHA)
		}
	}
	return nil
}

func (r *Repo) emitSuite(action, by, app, sha string) {
	emit(r, "check_suite", action, by, github.CheckSuiteEvent{CheckSuite: r.suiteJSON(app, sha)})
}
