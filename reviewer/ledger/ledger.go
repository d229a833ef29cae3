// Package ledger remembers what was found and what was read, so that reviews
// converge: a finding keeps its id while its code moves, a blocker stays open
// until it is shown to be fixed, and code that was read is not read again.
//
// It does no I/O. A Ledger is stored whole by its caller; if a run dies before
// that, the next one starts from the older ledger and reaches the same place.
package ledger

import (
	"slices"

	"github.com/tiergate/tiergate/tiers"
)

// Ledger is the memory of one pull request or local branch.
type Ledger struct {
	// Head is the commit or tree last assessed.
	Head    string          `json:"head,omitempty"`
	Files   map[string]File `json:"files,omitempty"`
	Entries []Entry         `json:"entries,omitempty"`
	Rounds  []tiers.Round   `json:"rounds,omitempty"`
	// Trimmed lists the rule files that did not fit a call whole.
	Trimmed []tiers.RuleFile `json:"trimmed,omitempty"`
	Spent   tiers.Usage      `json:"spent"`
}

// File is what is remembered of one changed file. Its three patches are usually
// one; they part when a model call fails or is not allowed.
type File struct {
	// Origin is its path at the merge base, or empty for a new file.
	Origin string `json:"origin,omitempty"`
	// Seen is the patch that the entries' lines refer to.
	Seen string `json:"seen"`
	// Asked is the patch against which the open blockers were last re-examined.
	Asked string `json:"asked,omitempty"`
	// Read is the patch that the model last reviewed, under Exam.
	Read string `json:"read,omitempty"`
	Exam Exam   `json:"exam,omitzero"`
}

// Exam is what a review of a file was held to.
type Exam struct {
	Tier tiers.Tier `json:"tier"`
	// Checklist is a digest of what the policy asked.
	Checklist string `json:"checklist"`
	// Basis is a digest of the rules, role, prompt and model.
	Basis string `json:"basis"`
}

// Entry is a finding with its history.
type Entry struct {
	tiers.Finding
	// Original is the quote that the finding was raised on.
	Original string `json:"original,omitempty"`
	// RuleText is the rule that it cites, as found in the rule file.
	RuleText   string `json:"rule_text,omitempty"`
	Challenged bool   `json:"challenged,omitempty"`
	// OpenOn lists the latest whole changes on which it was judged open. It is
	// not asked about again on those, so an answer cannot be rolled for.
	OpenOn []string `json:"open_on,omitempty"`
	// Patch is its own file's patch when it was last judged open.
	Patch string `json:"patch,omitempty"`
	Proof *Proof `json:"proof,omitempty"`
	// Blocked means that it has stopped the merge, whatever its tier is now.
	Blocked bool `json:"blocked,omitempty"`
	// Blob is its file's content when last seen, by which a blocker knows the file under any name.
	Blob string `json:"blob,omitempty"`
	// Twin tells its lines from equal ones in the file, since a rebase shifts line numbers.
	Twin Twin `json:"twin,omitzero"`
	// Grown counts the repeats that added a fault to it. Each ends the waivers before it.
	Grown int `json:"grown,omitempty"`
}

// Twin is which of several occurrences of a quote is meant, counted from 0.
type Twin struct {
	Nth int `json:"nth"`
	Of  int `json:"of"`
}

const rememberedChanges = 8

// JudgedOpen records that the entry stands on a change in which its file has patch.
func (e *Entry) JudgedOpen(change, patch string) {
	kept := e.OpenOn[max(len(e.OpenOn)-rememberedChanges+1, 0):]
	e.OpenOn, e.Patch = slices.Concat(kept, []string{change}), patch
}
