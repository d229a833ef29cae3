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
	policy, now := x.Case.Policy, f.exam
	if earlier.Tier < f.Tier {
		var asked []*rules.Doc
		asked, now = x.at(f, earlier.Tier)
		if len(policy.Tiers[f.Tier].Checklist) > 0 || !within(policy.Asked(f.Tier), policy.Asked(earlier.Tier)) || !within(f.docs, asked) {
			return false, false
		}
	}
	sameQuestions := earlier.Checklist == now.Checklist
	answers = sameQuestions && earlier.Basis == now.Basis
	return answers, answers || sameQuestions && x.pinned
}

func within[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(v T) bool { return !slices.Contains(all, v) })
}
