package reviewer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// challengeReach is how many lines each side of a finding its challenger sees.
// Five times as many cost twice the tokens, and refuted no more.
const challengeReach = 30

// challenge has a second, separate call try to refute each finding that blocks,
// or every finding where the tier asks for that. Each is challenged once.
func (r *review) challenge(ctx context.Context) error {
	var due []*ledger.Entry
	for _, e := range r.ledger.Entries {
		f := r.byPath[e.Path]
		if e.Source == tiers.FromModel && e.Status == tiers.Open && !e.Challenged && f != nil && f.Due && !f.private &&
			(r.blocks(e.Finding) || r.Case.Policy.Tiers[f.Tier].Review == tiers.Challenged) {
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return nil
	}
	budget := r.calls.engine.codeBudget()
	var change []view
	for _, f := range r.files {
		if f.Coverage == tiers.Reviewed {
			change = append(change, newView(f, f.whole(), 3))
		}
	}

	var mu sync.Mutex
	refuted := map[*ledger.Entry]bool{}
	g, running := errgroup.WithContext(ctx)
	for _, group := range pack(r.exhibits(due, challengeReach, budget/3), exhibit.tokens, budget*2/3) {
		g.Go(func() error {
			wrong, err := r.refute(running, group, change)
			if _, failed := errors.AsType[*model.Error](err); err != nil && !failed {
				return r.calls.absorb(running, err)
			}
			// A challenge that fails leaves its findings standing, for good.
			mu.Lock()
			defer mu.Unlock()
			for _, x := range group {
				for _, e := range x.entries {
					e.Challenged, refuted[e], x.view.file.learnt = true, wrong[e.ID] && !x.cut, true
				}
			}
			return nil
		})
	}
	err := g.Wait()
	r.ledger.Entries = slices.DeleteFunc(r.ledger.Entries, func(e *ledger.Entry) bool { return refuted[e] })
	return err
}

// ruling is the challenger's word on one finding.
type ruling struct{ ID, Reason, Verdict string }

func (a ruling) refutes() bool { return a.Verdict == "wrong" && strings.TrimSpace(a.Reason) != "" }

// refute returns the ids that the challenger called wrong, once and with a reason.
func (r *review) refute(ctx context.Context, group []exhibit, change []view) (map[string]bool, error) {
	findings, code := lay(group)
	rest := unshown(change, code)
	related := fitting(byBearing(group, rest), r.calls.engine.codeBudget()/20)

	parts, _ := rules.Pack(rulesAtStake(group), r.calls.engine.rulesBudget(), 1, findings)
	system := templates.WithRules(templates.Challenge.Task(), strings.Join(parts, ""))
	user := render(append(code, related...)) + "\n" + findings
	if len(related) < len(rest) {
		user += templates.PartOfChange
	}
	answers, err := decode[ruling](r.calls.callOnce(ctx, templates.Challenge, system, user))
	if err != nil {
		return nil, err
	}
	wrong := map[string]bool{}
	for _, a := range answers {
		_, twice := wrong[a.ID]
		wrong[a.ID] = !twice && a.refutes()
	}
	return wrong, nil
}

// rulesAtStake are the rule files needed to challenge some findings. Another file
// may hold an exception to a rule, so all are sent while that is cheap. Past that,
// findings that each cite their rule get only the files that they cite.
func rulesAtStake(group []exhibit) []*rules.Doc {
	const cheap = 3000
	var all []*rules.Doc
	cited, tokens := map[string]bool{}, 0
	for _, x := range group {
		for _, e := range x.entries {
			if e.Rule == "" && e.Dimension != tiers.Compliance {
				continue
			}
			cited[e.Rule] = true
			for _, doc := range x.view.file.docs {
				if !slices.Contains(all, doc) {
					all, tokens = append(all, doc), tokens+doc.Tokens
				}
			}
		}
	}
	if tokens <= cheap || cited[""] {
		return all
	}
	return slices.DeleteFunc(all, func(doc *rules.Doc) bool { return !cited[doc.Path] })
}
