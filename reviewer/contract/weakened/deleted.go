package weakened

import (
	"fmt"
	"sync"

	"github.com/tiergate/tiergate/tiers"
)

// featureTests is how many tests must go with their subject to show that a whole feature went.
const featureTests = 6

// deletedTests reports the tests of a file that are gone while their subject stays.
func (c *comparison) deletedTests(f *file) ([]tiers.Finding, error) {
	gone := unpaired(f.before.tests)
	if len(gone) == 0 {
		return nil, nil
	}
	if went, err := c.wentWithSubject(f); went || err != nil {
		return nil, err
	}
	src, usual := f.before.listing(), vocabulary{}
	for _, t := range f.before.tests {
		if t.partner != nil {
			usual.add(src, t.inside())
		}
	}
	var lost []*test
	var names []string
	orphans := 0
	for _, t := range gone {
		if c.usesRetired(t) {
			orphans++
		} else if !c.hasTwin(t) && !c.added().carry(f, t.content().beyond(usual)) {
			lost, names = append(lost, t), append(names, t.name)
		}
	}
	// When a feature goes, not every one of its tests names it.
	if len(lost) == 0 || orphans > 2*len(lost) && (f.Deleted() || orphans >= featureTests) {
		return nil, nil
	}
	found := newFinding(deleted, f, names)
	found.Title = count(len(lost), "test") + " deleted"
	found.Detail = fmt.Sprintf("This change removes or disables %s, while the code under test appears to stay.", list(f, names))
	found.Fix = "Restore each test, and fix the code if it fails. If the behaviour is meant to go, remove that code too, or ask an owner to waive this."
	if f.Deleted() && len(lost) == len(f.before.tests) {
		found.Title = "Test file deleted, with " + count(len(lost), "test")
	} else {
		f.before.place(&found, src.lines(span{lost[0].start, lost[0].body}))
	}
	return []tiers.Finding{found}, nil
}

// hasTwin reports whether a test was the copy of one that stays in another changed file.
func (c *comparison) hasTwin(t *test) bool {
	twin, ok := c.byIdentity()[t.identity()]
	return ok && twin.file != t.side.file && t.content().mostlyIn(twin.content(), alike)
}

// survivor is a test after the change. Many old tests may be compared with one.
type survivor struct {
	file    *file
	content func() vocabulary
}

func indexByIdentity(files []*file) map[string]survivor {
	index := map[string]survivor{}
	for _, f := range files {
		for _, t := range f.after.tests {
			index[t.identity()] = survivor{f, sync.OnceValue(t.content)}
		}
	}
	return index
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
