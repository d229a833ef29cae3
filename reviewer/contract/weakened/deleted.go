package weakened

import (
	"fmt"

	"github.com/tiergate/tiergate/tiers"
)

// deletedTests reports the tests of a file that are gone while their subject stays.
func (c *comparison) deletedTests(f *file) ([]tiers.Finding, error) {
	gone := unpaired(f.before.tests)
	if len(gone) == 0 {
		return nil, nil
	}
	if went, err := c.wentWithSubject(f); went || err != nil {
		return nil, err
	}
	src, usual := f.before.source(), vocabulary{}
	for _, t := range f.before.tests {
		if t.partner != nil {
			usual.add(src, t.inside())
		}
	}
	var lost []*test
	var names []string
	for _, t := range gone {
		own := vocabulary{}.add(src, t.inside()).beyond(usual)
		if !c.added().carry(f, own) && !c.usesRetired(t) {
			lost, names = append(lost, t), append(names, t.name)
		}
	}
	if len(lost) == 0 {
		return nil, nil
	}
	found := newFinding(deleted, f, names)
	found.Title = count(len(lost), "test") + " deleted"
	found.Detail = fmt.Sprintf("This change removes or disables %s, and the code under test appears to stay.", list(f, names))
	found.Fix = "Restore each test, and fix the code if it fails. If the behaviour is meant to go, remove that code too, or ask an owner to waive this."
	if f.Deleted() && len(lost) == len(f.before.tests) {
		found.Title = "Test file deleted, with " + count(len(lost), "test")
	} else {
		f.before.place(&found, src.lines(span{lost[0].start, lost[0].body}))
	}
	return []tiers.Finding{found}, nil
}

// usesRetired looks into the helpers that a test calls as well, since they often hold the subject.
func (c *comparison) usesRetired(t *test) bool {
	own := t.vocabulary()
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
