package reviewer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// NoModel is the stop for a review that needs a model and has none.
var NoModel = tiers.Stop{
	Reason: tiers.NoModel, Detail: "No model is configured, so only the machine checks ran.",
	Remedy: "Set `TIERGATE_MODEL`, with `OPENAI_API_KEY` or `OPENAI_BASE_URL`. On the command line, `--checks-only` asks for the machine checks alone.",
}

// begin classifies the files and settles whether the model may be called.
func (e *Engine) begin(c *Case, terms Terms, prior ledger.Ledger) *review {
	r := &review{
		Case: c, terms: terms, cache: shelf{terms.Cache}, byPath: make(map[string]*file, len(c.sources)),
		pinned:     prior.Head == c.Change.Head && !terms.Refresh,
		Assessment: tiers.Assessment{Policy: c.Policy, Base: c.Change.Base, Head: c.Change.Head, Rounds: prior.Rounds, Solo: terms.Solo},
	}
	r.classify()
	r.change = tiers.ChangeDigest(r.listFiles())
	r.calls = &caller{
		engine: e, meter: terms.Meter, cache: r.cache, progress: terms.Progress, hold: terms.Hold,
		slots: make(chan struct{}, cmp.Or(e.Parallel, DefaultParallel)), left: r.tokensLeft(prior),
	}

	if c.tooLarge {
		r.Stops = append(r.Stops, tiers.Stop{
			Reason: tiers.Unreadable, Detail: "Nothing was read: " + c.refusal + ".",
			Remedy: "Split the change, or have an owner comment `/tiergate override REASON`.",
		})
	}
	switch {
	case c.Fault != nil && !c.RepairsPolicy():
		r.calls.hold = &tiers.Stop{
			Reason: tiers.InvalidPolicy, Detail: "The policy in force is invalid: " + tidy(c.Fault.Error(), 600),
			Remedy: "Merge a pull request that changes only the policy; it passes on a maintainer's approval.",
		}
		r.Stops = append(r.Stops, *r.calls.hold)
	case terms.Hold != nil && terms.Hold.Reason == tiers.Draft:
		r.Stops = append(r.Stops, *terms.Hold) // a draft is not green even if nothing is left to read
	case terms.Hold != nil:
	case e.Finder == nil:
		r.calls.hold = new(NoModel)
	case c.Policy.OutOfRounds(prior.Rounds, terms.Decisions):
		r.calls.hold = &tiers.Stop{Reason: tiers.RoundLimit}
	}
	return r
}

func (r *review) listFiles() []tiers.File {
	files := make([]tiers.File, len(r.files))
	for i, f := range r.files {
		files[i] = f.File
	}
	return files
}

// conclude sets out what the review learnt.
func (r *review) conclude(l ledger.Ledger) tiers.Assessment {
	a := r.Assessment
	a.Usage = r.calls.usage
	stops := r.calls.stops()
	a.Reviewed = r.calls.answered > 0 && len(stops) == 0
	for _, stop := range stops {
		if !slices.Contains(a.Stops, stop) {
			a.Stops = append(a.Stops, stop)
		}
	}

	unanswered := "no answer from the model"
	if r.calls.engine.Finder == nil {
		unanswered = "no model is configured"
	}
	var unreadable []string
	for _, f := range r.files {
		if f.readable() {
			f.Note = unanswered
		} else if f.Coverage == tiers.Unread {
			unreadable = append(unreadable, f.Path)
		}
	}
	if len(unreadable) > 0 {
		a.Stops = append(a.Stops, tiers.Stop{
			Reason: tiers.Unreadable, Detail: "Binary or too large to read: " + tiers.Some(unreadable) + ".",
			Remedy: "Take it out of the change, list it under `exclude` in the policy, or have an owner comment `/tiergate override REASON`.",
		})
	}
	a.Files = r.listFiles()
	for _, e := range l.Entries {
		a.Findings = append(a.Findings, e.Finding)
	}

	budget := r.Case.Policy.Limits.TokensPerPR
	if left := r.tokensLeft(l); left > 0 && left*5 <= budget {
		a.Notes = append(a.Notes, fmt.Sprintf("This change has used %d%% of its token budget.", 100-100*left/budget))
	}
	return a
}

// ruleFiles lists the rules of every file that was read, with what any call left out.
func (r *review) ruleFiles(earlier []tiers.RuleFile) []tiers.RuleFile {
	leftOut := map[string][]string{}
	for _, f := range r.files {
		if f.Coverage == tiers.Reviewed {
			for _, doc := range f.docs {
				leftOut[doc.Path] = nil
			}
		}
	}
	for _, rule := range slices.Concat(earlier, r.loaded) {
		if _, applies := leftOut[rule.Path]; applies {
			leftOut[rule.Path] = append(leftOut[rule.Path], rule.LeftOut...)
		}
	}
	var files []tiers.RuleFile
	for _, path := range slices.Sorted(maps.Keys(leftOut)) {
		files = append(files, tiers.RuleFile{Path: path, LeftOut: slices.Compact(slices.Sorted(slices.Values(leftOut[path])))})
	}
	return files
}
