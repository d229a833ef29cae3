package tiers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Decide gives the verdict on an assessed change. It costs nothing, so it runs
// again whenever a person decides something or a CI check ends.
func Decide(a Assessment, decisions []Decision, ci CI) Report {
	r := Report{
		Version: ReportVersion, Base: a.Base, Head: a.Head, Usage: a.Usage,
		Files: append([]File{}, a.Files...), Rules: append([]RuleFile{}, a.Rules...),
		Stops: append([]Stop{}, a.Stops...), Notes: slices.Clone(a.Notes),
	}
	r.Tier, r.TierReason = strictest(a.Files)
	r.Findings = weigh(a, r.Tier)

	d := deciding{Assessment: a, report: &r, decisions: decisions, change: ChangeDigest(a.Files), used: map[int]bool{}}
	d.waive()
	d.vouch()
	d.requireApprovals()
	d.requireScope()
	d.requireEvidence(ci)
	d.proveClaims()
	d.countRounds()
	r.Matrix = matrix(a, r)
	r.Verdict = verdict(r)
	d.override()
	d.listDecisions()
	return r
}

type deciding struct {
	Assessment
	report    *Report
	decisions []Decision
	change    string
	used      map[int]bool // the decisions that had an effect, by index
}

func strictest(files []File) (Tier, string) {
	if len(files) == 0 {
		return T3, "no files changed"
	}
	// An excluded file's reason is about its exclusion, so another explains better.
	f := slices.MinFunc(files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), falseFirst(a.Coverage == Excluded, b.Coverage == Excluded))
	})
	return f.Tier, f.Reason
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// weigh judges each finding at its own file's tier, and puts the worst first.
func weigh(a Assessment, overall Tier) []Finding {
	files := make(map[string]File, len(a.Files))
	for _, f := range a.Files {
		files[f.Path] = f
	}
	findings := append([]Finding{}, a.Findings...)
	for i, f := range findings {
		file, changed := files[f.Path]
		if !changed || f.Source == FromContract && strings.HasPrefix(f.Rule, ContractRules) {
			file.Tier = overall
		}
		// A bot that bumps versions writes no plans.
		excused := a.Routine && f.Source == FromContract && strings.HasPrefix(f.Rule, RequiredRules)
		findings[i].Blocking = a.Policy.BlocksIn(file, f) && !excused
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(falseFirst(!a.Blocking, !b.Blocking), b.Severity.Rank()-a.Severity.Rank(),
			cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
	})
	return findings
}

// waive closes the findings whose code is still what an owner saw.
func (d *deciding) waive() {
	findings := d.report.Findings
	byCode := map[string][]int{}
	for i, f := range findings {
		byCode[f.Code] = append(byCode[f.Code], i)
	}
	for n, decision := range d.decisions {
		if decision.Kind != Waive && decision.Kind != Dismiss {
			continue
		}
		for _, subject := range decision.Findings {
			same := byCode[subject.Code]
			at := slices.IndexFunc(same, func(i int) bool { return findings[i].ID == subject.ID })
			if at < 0 && decision.From != 0 {
				// Another pull request's ledger may know the same code by another id.
				at = slices.IndexFunc(same, func(i int) bool { return findings[i].Path == subject.Path && findings[i].Status == Open })
			}
			if at < 0 {
				continue
			}
			if f := &findings[same[at]]; f.Status == Open && (decision.Kind == Waive || !f.Blocking) {
				f.Status, f.WaivedBy, d.used[n] = Waived, decision.By, true
			}
		}
	}
}

func (d *deciding) countRounds() {
	r := d.report
	r.Rounds = slices.Clone(d.Rounds)
	open := len(where(r.Findings, func(f Finding) bool { return f.Stands() && f.Source == FromModel }))
	unread := len(r.Covered(Unread)) > 0
	counted := slices.ContainsFunc(r.Rounds, func(round Round) bool { return round.Change == d.change })
	if d.Reviewed && open > 0 && !counted {
		fixed := where(r.Findings, func(f Finding) bool { return f.Status == Fixed && f.Source == FromModel })
		r.Rounds = append(r.Rounds, Round{Head: d.Head, Change: d.change, Open: open, Fixed: len(fixed)})
	}
	held := r.Stopped(RoundLimit)
	r.Stops = slices.DeleteFunc(r.Stops, func(s Stop) bool { return s.Reason == RoundLimit })
	if held || (open > 0 || unread) && d.Policy.OutOfRounds(r.Rounds, d.decisions) {
		r.Stops = slices.Insert(r.Stops, 0, Stop{
			Reason: RoundLimit,
			Detail: fmt.Sprintf("The model has blocked this change in %s, so it reviews no more.", Count(len(r.Rounds), "round")),
			Remedy: "Stop pushing and fetch an owner, who can comment `/tiergate continue` for more rounds or `/tiergate waive ID REASON`.",
		})
	}
}

func verdict(r Report) Verdict {
	stopped := func(v Verdict) bool {
		return slices.ContainsFunc(r.Stops, func(s Stop) bool { return s.Verdict() == v })
	}
	switch {
	case r.Stopped(RoundLimit):
		return NeedsOwner
	case len(r.Blockers()) > 0 || stopped(Blocked):
		return Blocked
	case len(r.Covered(Unread)) > 0 || stopped(Incomplete):
		return Incomplete
	case stopped(NeedsOwner):
		return NeedsOwner
	case stopped(Pending):
		return Pending
	}
	return Passed
}

// override needs the change as well as the head, since a retarget keeps the head.
func (d *deciding) override() {
	for n, decision := range d.decisions {
		if d.report.Verdict != Passed && decision.Kind == Override && decision.Commit == d.Head && decision.Change == d.change {
			d.report.Verdict, d.report.Override, d.used[n] = Passed, &decision, true
		}
	}
}

func (d *deciding) listDecisions() {
	for n, decision := range d.decisions {
		if d.used[n] || decision.Kind == Retier || decision.Kind == Continue {
			decision.Patches = nil
			d.report.Decisions = append(d.report.Decisions, decision)
		}
	}
}
