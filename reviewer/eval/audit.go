package eval

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
)

// lookupRounds is how often the auditor may look things up before it must rule.
const lookupRounds = 2

// Ruling is the auditor's word on a finding.
type Ruling struct {
	Real   bool   `json:"real"`
	Reason string `json:"reason"`
}

type auditAnswer struct {
	Lookups []lookup
	Answers []auditRuling
}

type auditRuling struct{ Finding, Reason, Ruling string }

// audit has the judge rule on each finding, with the repository to read and no
// labels. Every round is a fresh call that carries all that was looked up so far.
func (e *Evaluation) audit(ctx context.Context, repo *git.Repo, change *reviewer.Case, r *Result) error {
	shelf, err := openShelf(ctx, repo, change)
	if err != nil {
		return err
	}
	dossier, lookups := brief(change.Change, r.Findings)
	for left := lookupRounds; ; left-- {
		found, err := shelf.look(ctx, lookups)
		if err != nil {
			return err
		}
		dossier += found
		ruled := false
		var answer auditAnswer
		used, err := consult(ctx, e.Judge, templates.Audit, dossier+templates.RoundsLeft(left), []*Result{r}, &answer, func() error {
			if ruled = len(answer.Answers) > 0 || len(answer.Lookups) == 0 || left == 0; ruled {
				return rule(r.Findings, answer.Answers)
			}
			return nil
		})
		if r.audited = r.audited.Plus(used); err != nil || ruled || r.Status != Scored {
			return err
		}
		lookups = answer.Lookups[:min(len(answer.Lookups), mostLookups)]
	}
}

// brief sets out the change and its findings, refuted ones unmarked among them,
// and says what code to show with them.
func brief(change *git.Change, findings []Finding) (string, []lookup) {
	var b strings.Builder
	b.WriteString(templates.ChangedLines(changedLines(change)))
	var lookups []lookup
	for i, f := range findings {
		b.WriteString(templates.FindingForJudge(strconv.Itoa(i+1), f.Finding))
		l := lookup{Kind: readHead, Path: f.Path, Line: max(f.Line-linesRead/2, 1)}
		if f.Removed {
			l.Kind = readBase
		}
		if !slices.ContainsFunc(lookups, func(k lookup) bool {
			return k.Kind == l.Kind && k.Path == l.Path && k.Line <= f.Line && f.Line < k.Line+linesRead
		}) {
			lookups = append(lookups, l)
		}
	}
	return b.String(), lookups
}

func changedLines(change *git.Change) []string {
	lines := make([]string, len(change.Files))
	for i, f := range change.Files {
		lines[i] = f.Path + ":"
		for _, edit := range f.Edits {
			lines[i] += fmt.Sprintf(" %d (+%d -%d)", edit.New.Start+1, edit.New.Len(), edit.Old.Len())
		}
	}
	return lines
}

// rule refuses an answer that skips or repeats a finding, which would skew the count.
func rule(findings []Finding, rulings []auditRuling) error {
	if len(rulings) != len(findings) {
		return fmt.Errorf("it has %d rulings for %d findings", len(rulings), len(findings))
	}
	for i := range findings {
		id := strconv.Itoa(i + 1)
		at := slices.IndexFunc(rulings, func(a auditRuling) bool { return a.Finding == id })
		if at < 0 {
			return fmt.Errorf("it says nothing of the finding %s", id)
		}
		findings[i].Audit = &Ruling{Real: rulings[at].Ruling == "real", Reason: rulings[at].Reason}
	}
	return nil
}
