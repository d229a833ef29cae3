package ledger

import (
	"cmp"
	"strconv"

	"github.com/tiergate/tiergate/tiers"
)

// Sync makes the entries that are not the model's match what the machine checks
// find now. Each keeps its id while its text, or failing that its place, holds.
func (r *Revision) Sync(found []tiers.Finding) {
	unclaimed := map[*Entry]bool{}
	for _, e := range r.Entries {
		if e.Source != tiers.FromModel {
			unclaimed[e] = true
		}
	}
	entries := make([]*Entry, len(found))
	for _, key := range []func(tiers.Finding) [3]string{
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, f.Path, Squeeze(f.Quote) + f.Title} },
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, "", cmp.Or(Squeeze(f.Quote), f.Path)} },
		func(f tiers.Finding) [3]string { return [3]string{f.Rule, f.Path, strconv.Itoa(f.Line)} },
	} {
		waiting := map[[3]string][]*Entry{}
		for _, status := range []tiers.Status{tiers.Open, tiers.Fixed} {
			for _, e := range r.Entries {
				if unclaimed[e] && e.Status == status {
					waiting[key(e.Finding)] = append(waiting[key(e.Finding)], e)
				}
			}
		}
		for i, f := range found {
			if queue := waiting[key(f)]; entries[i] == nil && len(queue) > 0 {
				entries[i], waiting[key(f)] = queue[0], queue[1:]
				delete(unclaimed, queue[0])
			}
		}
	}
	for i, f := range found {
		if entries[i] == nil {
			r.add(&Entry{Finding: f})
		} else {
			f.ID = entries[i].ID
			entries[i].Finding = f
		}
	}
	for e := range unclaimed {
		e.Status = tiers.Fixed
	}
}
