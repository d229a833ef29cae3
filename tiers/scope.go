package tiers

import (
	"fmt"
	"slices"
)

// Plan is a plan that binds a change.
type Plan struct {
	Path  string `json:"path"`
	Tier  Tier   `json:"tier,omitempty"`
	Scope Globs  `json:"scope,omitempty"`
	// Unapproved says what the default branch has not agreed to, such as
	// "changes its scope", or is empty.
	Unapproved string `json:"unapproved,omitempty"`
}

// requireScope treats a plan's terms as it does guarded paths: an owner's
// approval of the file's patch clears them, and solo flags them.
func (d *deciding) requireScope() {
	r := d.report
	r.Plans = slices.Clone(d.Contract.Plans)
	if d.Routine || len(r.Plans) == 0 {
		return
	}
	approversOf := d.approvers()
	files := make(map[string]File, len(d.Files))
	for _, f := range d.Files {
		files[f.Path] = f
	}
	// A plan that is not among the files has no patch, so it takes an approval of the whole change.
	approved := func(path string) bool { return approversOf(files[path]) > 0 }
	stop := func(s Stop) {
		if d.Solo {
			r.Notes = append(r.Notes, "Self-approved under `solo`. "+s.Detail)
		} else {
			r.Stops = append(r.Stops, s)
		}
	}

	var scoped []string
	for i, plan := range r.Plans {
		if len(plan.Scope) > 0 {
			scoped = append(scoped, plan.Path)
		}
		if plan.Unapproved == "" || approved(plan.Path) {
			r.Plans[i].Unapproved = ""
			continue
		}
		stop(Stop{Reason: PlanApproval, Remedy: approveRemedy, Detail: fmt.Sprintf("The plan `%s` %s.", plan.Path, plan.Unapproved)})
	}
	if outside := slices.DeleteFunc(slices.Clone(d.Contract.Outside), approved); len(outside) > 0 {
		stop(Stop{
			Reason: OutOfScope, Detail: fmt.Sprintf("Outside the scope of %s: %s.", Some(scoped), Some(outside)),
			Remedy: "Take those changes out, or have them approved. " + approveRemedy,
		})
	}
}
