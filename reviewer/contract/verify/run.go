package verify

import (
	"cmp"
	"context"
	"time"
)

// defaultTimeout bounds a step when the caller sets no bound.
const defaultTimeout = 10 * time.Minute

// Status is how a step ended.
type Status string

// The statuses of a step.
const (
	Pass        Status = "pass"
	Fail        Status = "fail"
	NeedsPerson Status = "needs_person"
	// NotRun follows a failed environment step or an interruption.
	NotRun Status = "not_run"
)

// Result is one step and how it ended.
type Result struct {
	Step
	Status Status `json:"status"`
	// Reason says why a step failed or was not run.
	Reason string `json:"reason,omitempty"`
	// Output is the end of what a failed step printed, masked.
	Output string `json:"output,omitempty"`
	Millis int64  `json:"duration_ms"`
}

// Outcome is a whole run, and the JSON that users get.
type Outcome struct {
	// OK means that every command ran and passed. Steps for a person do not
	// change it: the server asks an owner for those, whatever CI says.
	OK          bool     `json:"ok"`
	Passed      int      `json:"passed"`
	Failed      int      `json:"failed"`
	NeedsPerson int      `json:"needs_person"`
	NotRun      int      `json:"not_run"`
	Results     []Result `json:"results"`
	Notes       []string `json:"notes,omitempty"`
}

// Run takes the steps in order, each within timeout (0 for the default), and
// hands each result to report, if that is not nil. What a step leaves running,
// such as a server, lives until the run ends.
func (p *Plan) Run(ctx context.Context, timeout time.Duration, report func(Result)) Outcome {
	host := &host{dir: p.Dir, timeout: cmp.Or(timeout, defaultTimeout)}
	defer host.close()

	outcome := Outcome{Results: []Result{}, Notes: p.Notes}
	var halted string
	standingPassed := false
	for _, step := range p.Steps {
		if ctx.Err() != nil {
			halted = "the run was interrupted"
		}
		result := Result{Step: step, Status: Pass}
		switch {
		case step.fault != "":
			result.Status, result.Reason = Fail, step.fault
		case step.raw.Command == "":
			result.Status = NeedsPerson
		case halted != "":
			result.Status, result.Reason = NotRun, halted
		case step.raw.Standing && standingPassed:
		default:
			start := time.Now()
			if result.Reason, result.Output = host.run(ctx, step.raw); result.Reason != "" {
				result.Status = Fail
			}
			result.Millis = time.Since(start).Milliseconds()
			standingPassed = standingPassed || step.raw.Standing && result.Status == Pass
		}
		if result.Status == Fail && step.Kind == Environment {
			halted = "an environment step failed"
		}
		outcome.add(result)
		if report != nil {
			report(result)
		}
	}
	outcome.OK = outcome.Failed+outcome.NotRun == 0
	return outcome
}

func (o *Outcome) add(r Result) {
	o.Results = append(o.Results, r)
	switch r.Status {
	case Pass:
		o.Passed++
	case Fail:
		o.Failed++
	case NeedsPerson:
		o.NeedsPerson++
	case NotRun:
		o.NotRun++
	}
}
