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
	byTiers map[[2]tiers.Tier]ledger.Exam
}

func (x examiner) at(f *file, tier tiers.Tier) ([]*rules.Doc, ledger.Exam) {
	also, key := f.ReviewedAt()[1:], [2]tiers.Tier{tier, f.AlsoTier}
	exam, ok := x.byTiers[key]
	if !ok {
		basis := tiers.Digest(x.Case.Rules.Role(), templates.Findings.Task(), x.calls.nameFor(templates.Findings))
		exam = ledger.Exam{Tier: tier, Checklist: tiers.Digest(templates.Checklist(x.Case.Policy, tier, also...)), Basis: basis}
		x.byTiers[key] = exam
	}
	loaded := x.rulesAt(f, tier)
	for _, t := range also {
		loaded = append(loaded, slices.DeleteFunc(x.rulesAt(f, t), func(doc *rules.Doc) bool { return slices.Contains(loaded, doc) })...)
	}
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
		if !x.asksNoLess(f, earlier.Tier, f.Tier) {
			return false, false
		}
		_, now = x.at(f, earlier.Tier)
	}
	sameQuestions := earlier.Checklist == now.Checklist
	answers = sameQuestions && earlier.Basis == now.Basis
	return answers, answers || sameQuestions && x.pinned
}

// asksNoLess reports whether a stricter tier puts to the model all that a laxer one does about f.
func (r *review) asksNoLess(f *file, stricter, laxer tiers.Tier) bool {
	policy := r.Case.Policy
	if len(policy.Asked(laxer)) == 0 {
		return true
	}
	return len(policy.Tiers[laxer].Checklist) == 0 && within(policy.Asked(laxer), policy.Asked(stricter)) && within(r.rulesAt(f, laxer), r.rulesAt(f, stricter))
}

func (r *review) rulesAt(f *file, t tiers.Tier) []*rules.Doc {
	return r.Case.Rules.For(f.source.Names(), t, r.Case.Policy.Asked(t))
}

func within[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(v T) bool { return !slices.Contains(all, v) })
}
