package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// judge fills in each finding's matches. Batches are cut from the list of cases
// and not from those that are ready, so a late answer never changes a request
// that is already out.
func (e *Evaluation) judge(ctx context.Context, results []*Result) (used tiers.Usage, err error) {
	labelled := slices.DeleteFunc(slices.Clone(results), func(r *Result) bool { return len(r.labels) == 0 })
	for batch := range slices.Chunk(labelled, max(e.JudgeBatch, 1)) {
		ready := !slices.ContainsFunc(batch, func(r *Result) bool { return r.Status == Waiting })
		batch = slices.DeleteFunc(batch, func(r *Result) bool { return r.Status != Scored || len(r.Findings) == 0 })
		if !ready {
			for _, r := range batch {
				r.Status, r.Note = Waiting, "for the other cases of its judge request"
			}
		} else if len(batch) > 0 {
			var answer struct{ Answers []matching }
			usage, fault := consult(ctx, e.Judge, templates.Judge, docket(batch), batch, &answer, func() error { return match(batch, answer.Answers) })
			used, err = used.Plus(usage), errors.Join(err, fault)
		}
	}
	return used, err
}

// consult asks the judge on behalf of some cases, decodes its answer and has
// accept take it in. If there is none yet, or the judge fails, the cases say so.
func consult[T any](ctx context.Context, judge reviewer.Model, q templates.Question, user string, cases []*Result, answer *T, accept func() error) (tiers.Usage, error) {
	req := model.Request{Name: string(q), System: q.Task(), User: user, Schema: q.Schema()}
	raw, used, err := judge.Ask(ctx, req)
	if u, ok := errors.AsType[*unanswered](err); ok {
		for _, r := range cases {
			r.wait(u.file)
		}
		return tiers.Usage{}, nil
	}
	if err == nil {
		if err = json.Unmarshal(raw, answer); err == nil {
			err = accept()
		}
		if folder, stored := judge.(Answers); stored && err != nil {
			err = fmt.Errorf("%s is not a valid answer: %w", folder.answerFile(req), err)
		} else if err != nil {
			err = &model.Error{Kind: model.Invalid, Detail: err.Error()}
		}
	}
	if _, failed := errors.AsType[*model.Error](err); failed {
		for _, r := range cases {
			r.fail("The judge failed: " + err.Error())
		}
		err = nil
	}
	// The judge may be another model, whose prices are unknown.
	return new(reviewer.Engine).Bill(used), err
}

func labelID(c, i int) string   { return fmt.Sprintf("%d.L%d", c+1, i+1) }
func findingID(c, i int) string { return fmt.Sprintf("%d.F%d", c+1, i+1) }

// docket holds refuted findings too, unmarked, so one answer gives both scores.
func docket(batch []*Result) string {
	var b strings.Builder
	for c, r := range batch {
		fmt.Fprintf(&b, "CASE %d\n", c+1)
		for i, l := range r.labels {
			b.WriteString(templates.LabelForJudge(labelID(c, i), l.Comment))
		}
		for i, f := range r.Findings {
			b.WriteString(templates.FindingForJudge(findingID(c, i), f.Finding))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// matching is the judge's word on one finding.
type matching struct {
	Finding, Reason string
	Labels          []string
}

// match refuses an answer that skips or invents an id, which would skew the score.
func match(batch []*Result, rulings []matching) error {
	for c, r := range batch {
		var ids []string
		for i := range r.labels {
			ids = append(ids, labelID(c, i))
		}
		for i := range r.Findings {
			f, id := &r.Findings[i], findingID(c, i)
			at := slices.IndexFunc(rulings, func(a matching) bool { return a.Finding == id })
			if at < 0 {
				return fmt.Errorf("it says nothing of the finding %s", id)
			}
			for _, label := range rulings[at].Labels {
				if !slices.Contains(ids, label) {
					return fmt.Errorf("it matches %s to %q, which is no label of that case", id, label)
				}
				f.Matches = append(f.Matches, slices.Index(ids, label))
			}
			f.Reason = rulings[at].Reason
			rulings = slices.Delete(rulings, at, at+1)
		}
	}
	if len(rulings) > 0 {
		return fmt.Errorf("the finding %q is unknown or answered twice", rulings[0].Finding)
	}
	return nil
}
