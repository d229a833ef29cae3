package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// Entry is one line of a hand-over. One from a progress note has only its text.
type Entry struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Handover is what whoever picks a branch up needs to know. It reports what the
// files say, with secrets masked, and runs nothing.
type Handover struct {
	Plans []string `json:"plans"`
	// Done and InProgress are the ticked and the open todos, then what the progress notes say.
	Done            []Entry  `json:"done"`
	InProgress      []Entry  `json:"in_progress"`
	KnownIssues     []string `json:"known_issues"`
	PassingFeatures int      `json:"passing_features"`
	FailingFeatures []Entry  `json:"failing_features"`
	// OpenFindings are those of the last review, and Review says how far that holds.
	OpenFindings []Entry `json:"open_findings"`
	Review       Review  `json:"review"`
	// NextStep is the progress notes' own, or else the first open todo, failing feature or finding.
	NextStep string `json:"next_step"`
}

// Review is how the last local review stands to the work tree.
type Review string

// The states of a review.
const (
	NeverReviewed Review = "none"
	ReviewStale   Review = "stale"
	ReviewCurrent Review = "current"
)

// Recall adds what a branch's ledger holds. The work tree is now at rev.
func (h *Handover) Recall(l ledger.Ledger, rev string) {
	h.OpenFindings, h.Review = []Entry{}, ReviewStale
	switch l.Head {
	case "":
		h.Review = NeverReviewed
	case rev:
		h.Review = ReviewCurrent
	}
	entries := slices.Clone(l.Entries)
	slices.SortStableFunc(entries, func(a, b ledger.Entry) int { return b.Severity.Rank() - a.Severity.Rank() })
	for _, e := range entries {
		if e.Status == tiers.Open {
			h.OpenFindings = append(h.OpenFindings, Entry{e.ID, string(e.Severity) + ": " + e.Title, e.Path, e.Line})
			h.NextStep = cmp.Or(h.NextStep, "Fix the finding "+e.ID+": "+e.Title)
		}
	}
}

// HandOver sums up a tree.
func HandOver(ctx context.Context, policy *tiers.Policy, tree *git.Tree) (Handover, error) {
	survey, err := contract.Look(ctx, policy, tree, tree)
	if err != nil {
		return Handover{}, err
	}
	h := Handover{
		Plans: append([]string{}, survey.Plans...), Done: []Entry{}, InProgress: []Entry{}, FailingFeatures: []Entry{},
		KnownIssues: append(append([]string{}, survey.Faults...), survey.Progress("Known issues", "Issues", "Blockers", "Known bugs")...),
	}
	for _, item := range survey.Items {
		claim := item.Claim()
		entry := Entry{claim.ID, claim.Text, claim.Path, claim.Line}
		switch feature := item.Kind == tiers.FeatureClaim; {
		case feature && item.Done:
			h.PassingFeatures++
		case feature:
			h.FailingFeatures = append(h.FailingFeatures, entry)
		case item.Done:
			h.Done = append(h.Done, entry)
		default:
			h.InProgress = append(h.InProgress, entry)
		}
	}
	for _, text := range survey.Progress("Done", "Completed") {
		h.Done = append(h.Done, Entry{Text: text})
	}
	for _, text := range survey.Progress("In progress", "Current work") {
		h.InProgress = append(h.InProgress, Entry{Text: text})
	}
	switch next := survey.Progress("Next step", "Next steps", "Next", "Next up"); {
	case len(next) > 0:
		h.NextStep = next[0]
	case len(h.InProgress) > 0:
		h.NextStep = h.InProgress[0].Text
	case len(h.FailingFeatures) > 0:
		h.NextStep = h.FailingFeatures[0].Text
	}
	return h, nil
}
