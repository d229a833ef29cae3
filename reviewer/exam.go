package reviewer

import (
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// examiner works out what a review of a file is held to.
type examiner struct {
	*review
	byTier map[tiers.Tier]ledger.Exam
}

func (x examiner) at(f *file, tier tiers.Tier) ([]*rules.Doc, ledger.Exam) {
	policy := x.Case.Policy
	exam, ok := x.byTier[tier]
	if !ok {
		basis := tiers.Digest(x.Case.Rules.Role(), templates.Findings.Task(), x.calls.nameFor(templates.Findings))
		exam = ledger.Exam{Tier: tier, Checklist: tiers.Digest(templates.Checklist(policy, tier)), Basis: basis}
		x.byTier[tier] = exam
	}
	loaded := x.Case.Rules.For(f.source.Names(), tier, policy.Asked(tier))
	for _, doc := range loaded {
		exam.Basis = tiers.Digest(exam.Basis, doc.Digest)
	}
	return loaded, exam
}

// satisfies reports whether an earlier review of f answers all that is asked
// now. One at a stricter tier does, if that tier asks no less. One under other
// rules or another model does not, but stands until the head changes.
func (x examiner) satisfies(f *file, earlier ledger.Exam) (answers, stands bool) {
	if earlier.Tier == "" {
		return false, false
	}
	now := f.exam
	if earlier.Tier < f.Tier {
		if !x.asksNoLess(f, earlier.Tier) {
			return false, false
		}
		_, now = x.at(f, earlier.Tier)
	}
	sameQuestions := earlier.Checklist == now.Checklist
	answers = sameQuestions && earlier.Basis == now.Basis
	return answers, answers || sameQuestions && x.pinned
}

// asksNoLess reports whether a stricter tier puts to the model all that f's present one does.
func (r *review) asksNoLess(f *file, stricter tiers.Tier) bool {
	policy := r.Case.Policy
	if len(policy.Asked(f.Tier)) == 0 {
		return true
	}
	loaded := func(t tiers.Tier) []*rules.Doc { return r.Case.Rules.For(f.source.Names(), t, policy.Asked(t)) }
	return len(policy.Tiers[f.Tier].Checklist) == 0 && within(policy.Asked(f.Tier), policy.Asked(stricter)) && within(loaded(f.Tier), loaded(stricter))
}

func within[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(v T) bool { return !slices.Contains(all, v) })
}
