package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

func (c *Contract) features(side git.Side) ([]*Item, error) {
	if side.Path == "" || !c.in.Policy.Holds(tiers.FeaturesPart, side.Path) {
		return nil, errForeign
	}
	return parseFeatures(side.Path, side.Text)
}

// compareFeatures takes all changed lists together, so an entry may move between them.
func (c *Contract) compareFeatures() {
	var before, after []*Item
	for _, f := range c.in.Change.Files {
		old, oldErr := c.features(f.Old)
		items, err := c.features(f.New)
		wasList := !errors.Is(oldErr, errForeign)
		if !wasList && errors.Is(err, errForeign) {
			continue
		}
		c.lists[f.Path], c.lists[f.Old.Path] = true, wasList || !f.Renamed()
		if err != nil && !f.Deleted() && c.in.Policy.Holds(tiers.FeaturesPart, f.Path) {
			c.raise(tiers.Finding{
				Rule: tiers.ContractRules + "features-unreadable", Path: f.Path, AlwaysBlocks: true, Code: tiers.Digest("unreadable", f.New.Blob),
				Title: "The feature list cannot be read", Detail: "No feature can be checked, because " + err.Error() + ".",
				Fix: "Restore the list to valid JSON with all its entries." + orWaive,
			})
			continue
		}
		c.hasList = c.hasList || err == nil
		before, after = append(before, within(f, old)...), append(after, within(f, items)...)
	}

	p := pair(before, after)
	p.inFileBy(func(i *Item) string { return i.Text })
	p.inFileBy(func(i *Item) string { return i.label })
	p.inFileBy(func(i *Item) string { return i.wording })
	for _, item := range after {
		c.judgeFeature(p.was[item], item)
	}
	c.judgeRemoved(slices.DeleteFunc(before, func(old *Item) bool { return p.survived[old] }))
}

func (c *Contract) judgeFeature(old, item *Item) {
	if moved(old, item) {
		c.claims = append(c.claims, item)
	}
	switch {
	case old == nil && item.Done:
		c.raiseAt(item, tiers.Finding{
			Rule: tiers.ContractRules + "feature-added-passing", AlwaysBlocks: true, Code: tiers.Digest("added", item.digest()),
			Title:  "A new feature starts as passing",
			Detail: fmt.Sprintf("%q is added and called done at once, so nobody agreed to its steps first.", shown(item.Text)),
			Fix:    "Add it as failing, and flip it in a later pull request." + orWaive,
		})
	case old != nil && old.digest() != item.digest():
		what := "verification steps"
		if old.Text != item.Text {
			what = "description"
		}
		c.raiseAt(item, tiers.Finding{
			Rule: tiers.ContractRules + "feature-edited", AlwaysBlocks: true, Code: tiers.Digest("edited", old.digest(), item.digest()),
			Title:  "A feature's " + what + " changed",
			Detail: fmt.Sprintf("This rewrites the %s of %q. An author may flip a feature's status, but not change what it must do.", what, shown(old.Text)),
			Fix:    "Restore the entry, and make the code meet it." + orWaive,
		})
	}
}

// judgeRemoved raises one finding a list, so that deleting one is not hundreds.
func (c *Contract) judgeRemoved(gone []*Item) {
	for len(gone) > 0 {
		first := gone[0]
		var digests []string
		for len(gone) > 0 && gone[0].file == first.file {
			digests, gone = append(digests, gone[0].digest()), gone[1:]
		}
		slices.Sort(digests)
		which := fmt.Sprintf("%q is", shown(first.Text))
		if len(digests) > 1 {
			which = fmt.Sprintf("%q and %d more are", shown(first.Text), len(digests)-1)
		}
		c.raiseAt(first, tiers.Finding{
			Rule: tiers.ContractRules + "feature-removed", AlwaysBlocks: true, Removed: true, Code: tiers.Digest(append(digests, "removed")...),
			Title:  tiers.Count(len(digests), "feature") + " removed from the list",
			Detail: which + " no longer listed, so nothing shows the work as missing.",
			Fix:    "Restore what was removed; a feature that does not work stays listed as failing." + orWaive,
		})
	}
}

// findList looks for a feature list that the change leaves alone, if a tier may require one.
func (c *Contract) findList(ctx context.Context) error {
	policy := c.in.Policy
	if c.hasList || !slices.ContainsFunc(tiers.All, func(t tiers.Tier) bool { return policy.Requires(t, tiers.FeaturesPart) }) {
		return nil
	}
	return c.in.Trusted.Each(ctx, holding(policy, tiers.FeaturesPart, c.in.Trusted), func(path string, text git.Text) error {
		_, err := parseFeatures(path, text)
		c.hasList = c.hasList || err == nil && !c.lists[path]
		return nil
	})
}

func holding(policy *tiers.Policy, part tiers.Part, tree *git.Tree) []string {
	return slices.DeleteFunc(slices.Clone(tree.Paths()), func(path string) bool { return !policy.Holds(part, path) })
}
