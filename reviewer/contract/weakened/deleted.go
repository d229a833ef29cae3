package weakened

import (
	"fmt"

	"github.com/tiergate/tiergate/tiers"
)

// suiteTests is how many tests must go to show that a whole feature or suite went.
const suiteTests = 6

// deletedTests reports the tests of a file that are gone while their subject stays.
func (c *comparison) deletedTests(f *file) ([]tiers.Finding, error) {
	gone := unpaired(f.before.tests)
	if len(gone) == 0 {
		return nil, nil
	}
	if went, err := c.wentWithSubject(f); went || err != nil {
		return nil, err
	}
	lost := c.lostTests(f, gone)
	if len(lost) == 0 {
		return nil, nil
	}
	var names []string
	for _, t := range lost {
		names = append(names, t.name)
	}
	found := newFinding(deleted, f, names)
	found.Title = tiers.Count(len(lost), "test") + " deleted"
	found.Detail = fmt.Sprintf("This change removes or disables %s, while the code under test appears to stay.", list(f, names))
	found.Fix = "Restore each test, and fix the code if it fails. If the behaviour is meant to go, remove that code too, or ask an owner to waive this."
	if f.Deleted() && len(lost) == len(f.before.tests) {
		found.Title = "Test file deleted, with " + tiers.Count(len(lost), "test")
	} else {
		f.before.place(&found, f.before.listing().lines(span{lost[0].start, lost[0].body}))
	}
	return []tiers.Finding{found}, nil
}

// lostTests picks, of a file's tests that are gone, those that nothing in the change accounts for.
func (c *comparison) lostTests(f *file, gone []*test) []*test {
	usual := vocabulary{}
	for _, t := range f.before.tests {
		if t.partner != nil {
			usual.add(f.before.listing(), t.inside())
		}
	}
	staying := usual.words()
	common := staying
	if len(common) == 0 {
		// With no test left in the file, the others of the change show which words mean little.
		common = c.added().all.words()
	}
	replaced := replacedTests(f, staying)
	var lost []*test
	orphans := 0
	for _, t := range gone {
		switch {
		case c.usesRetired(t), c.wentWithBehaviour(t.title(), t.words(), common):
			orphans++
		case replaced[t], c.hasTwin(t), c.rewrittenElsewhere(t, staying), c.added().carry(f, t.content().beyond(usual)):
		default:
			lost = append(lost, t)
		}
	}
	// When a feature goes, not every one of its tests names it. Nor is every test of a
	// suite that is written anew recognised in what follows it.
	if f.Deleted() && orphans > 2*len(lost) || len(gone) >= suiteTests && 3*len(lost) <= len(gone) {
		return nil
	}
	return lost
}

// usesRetired looks into the helpers that a test calls as well, since they often hold the subject.
func (c *comparison) usesRetired(t *test) bool {
	own := t.vocabulary().addValues(t.side.listing(), t.span)
	if own.shared(c.retired()) > 0 {
		return true
	}
	helpers, known := c.retiredHelpers[t.side]
	if !known {
		helpers = vocabulary{}
		for _, h := range unpaired(t.side.helpers) {
			if h.vocabulary().shared(c.retired()) > 0 {
				helpers[h.name] = true
			}
		}
		c.retiredHelpers[t.side] = helpers
	}
	return own.shared(helpers) > 0
}
