package templates

import (
	"io"
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tiergate/tiergate/tiers"
)

// SARIF writes the open findings. Stops become the run's notifications and mark
// it unsuccessful, so that no reader takes an unfinished review for a clean one.
func SARIF(w io.Writer, findings []tiers.Finding, stops []tiers.Stop) error {
	run := sarif.NewRunWithInformationURI("Tiergate", "https://github.com/tiergate/tiergate")
	// In a SARIF message, brackets make links.
	plain := strings.NewReplacer("[", `\[`, "]", `\]`)
	for _, f := range findings {
		if f.Status != tiers.Open {
			continue
		}
		run.AddRule(f.Topic()).WithDescription(f.Topic())
		level := "warning"
		if f.Blocking {
			level = "error"
		} else if f.Severity == tiers.Minor {
			level = "note"
		}
		at := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation((&url.URL{Path: f.Path}).String()))
		if f.Line > 0 && !f.Removed {
			at.WithRegion(sarif.NewSimpleRegion(f.Line, max(f.EndLine, f.Line)))
		}
		message := strings.TrimSpace(strings.Join([]string{strings.TrimRight(f.Title, ".") + ".", f.Detail, f.Fix}, " "))
		result := run.CreateResultForRule(f.Topic()).WithLevel(level).WithMessage(sarif.NewTextMessage(plain.Replace(OneLine(message)))).
			AddLocation(sarif.NewLocationWithPhysicalLocation(at))
		if f.ID != "" {
			result.PartialFingerprints = map[string]string{"tiergate/v1": f.ID}
		}
	}
	invocation := sarif.NewInvocation()
	finished := true
	for _, s := range stops {
		finished = finished && s.Verdict() != tiers.Incomplete && s.Reason != tiers.InvalidPolicy && s.Reason != tiers.RoundLimit
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel("warning").WithMessage(sarif.NewTextMessage(plain.Replace(s.Detail + " " + s.Remedy))))
	}
	run.AddInvocation(invocation.WithExecutionSuccessful(finished))
	report := sarif.NewReport()
	report.AddRun(run)
	return report.PrettyWrite(w)
}
