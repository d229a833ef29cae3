package tiers

import (
	"fmt"
	"slices"
	"strings"
)

const approveRemedy = "An owner approves the pull request, or comments `/tiergate approve`."

// requireApprovals stops a change in which a file has fewer approvals of its
// present patch than its tier, or its being guarded, calls for.
func (d *deciding) requireApprovals() {
	if d.Routine {
		return
	}
	approversOf := d.approvers()
	var guarded, flagged []string
	short := map[Tier][]string{}
	for _, f := range d.Files {
		asking := slices.MaxFunc(d.Policy.HeldTo(f.Tier, f.Path, f.OldPath), func(a, b Tier) int {
			return d.Policy.Tiers[a].Approvals - d.Policy.Tiers[b].Approvals
		})
		want := d.Policy.Tiers[asking].Approvals
		if !f.Guarded && want == 0 {
			continue
		}
		have := approversOf(f)
		switch {
		case f.Guarded && have == 0 && d.Solo:
			flagged = append(flagged, f.Path)
		case f.Guarded && have == 0:
			guarded = append(guarded, f.Path)
		}
		if have < want {
			short[asking] = append(short[asking], f.Path)
		}
	}

	r := d.report
	if len(flagged) > 0 {
		r.Notes = append(r.Notes, "Self-approved under `solo`: this changes the gate itself ("+Some(flagged)+").")
	}
	if len(guarded) > 0 {
		r.Stops = append(r.Stops, Stop{Reason: GuardedPath, Remedy: approveRemedy, Detail: "This changes the gate itself: " + Some(guarded) + "."})
	}
	for _, t := range All {
		if paths := short[t]; len(paths) > 0 {
			needed := Count(d.Policy.Tiers[t].Approvals, "owner approval")
			r.Stops = append(r.Stops, Stop{Reason: Approvals, Remedy: approveRemedy, Detail: fmt.Sprintf("%s needs %s; still short: %s.", t, needed, Some(paths))})
		}
	}
}

// approvers returns a count of the different people who approved a file as it is.
func (d *deciding) approvers() func(File) int {
	var whole []int
	byPatch := map[string][]int{}
	for n, decision := range d.decisions {
		if decision.Kind != Approve {
			continue
		}
		if decision.Change == d.change {
			whole = append(whole, n)
		}
		for _, patch := range decision.Patches {
			byPatch[patch] = append(byPatch[patch], n)
		}
	}
	return func(f File) int {
		people := map[string]bool{}
		for _, n := range slices.Concat(whole, byPatch[f.Patch]) {
			people[strings.ToLower(d.decisions[n].By)], d.used[n] = true, true
		}
		return len(people)
	}
}
