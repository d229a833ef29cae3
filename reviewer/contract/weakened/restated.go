package weakened

import (
	"slices"
	"strings"
)

// restates reports whether a test gained an assertion, of more than that a value is
// there, about something that those which it dropped were about.
func restates(t *test, dropped, gained []assertion) bool {
	about := vocabulary{}
	for _, a := range dropped {
		about.addValues(t.side.listing(), a.span)
	}
	return 4*len(gained) >= len(dropped) && slices.ContainsFunc(gained, func(a assertion) bool {
		return !presence().MatchString(a.key) && vocabulary{}.addValues(t.partner.side.listing(), a.span).shared(about) > 0
	})
}

// movedToHelper reports whether a test now calls a new helper that has what an assertion was about.
func (c *comparison) movedToHelper(values, before, after vocabulary) bool {
	for token := range after {
		if h := c.shift.helpers[token]; h != nil && !before[token] && values.mostlyIn(c.added().byFile[h.side.file], alike) {
			return true
		}
	}
	return false
}

// unwrapped reports whether code that was asserted not to throw now simply runs, which checks the same.
func unwrapped(a assertion, tokens, after vocabulary) bool {
	return throwsNothing().MatchString(a.key) && tokens.shared(after) >= len(tokens)-1 // all but its own name
}

func size(all []assertion) (bytes int) {
	for _, a := range all {
		bytes += len(a.key)
	}
	return bytes
}

var (
	presence      = pattern(`^(?:(?:assert|require)\.Not(?:Nil|Empty)t|assertNotNull|self\.assertIsNotNone)\w+$|^assert\w+isnotNone$|^(?:expect|assertThat)\w+\.(?:not\.toBeNull|toBeDefined|toBeTruthy|isNotNull)$`)
	throwsNothing = pattern(`^(?:assert_nothing_raised|assertDoesNotThrow|(?:assert|require)\.NotPanics)|\.not\.toThrow$`)
	throws        = pattern(`(?i)^(?:assert_?(?:throws|raises)|expect.*(?:toThrow|\.rejects))`)
)

// checksSetup reports whether an assertion only saw to it that a variable was set, which the test no longer has.
func checksSetup(a assertion, values, after vocabulary) bool {
	return presence().MatchString(a.key) && values.shared(after) == 0
}

// expectsThrow reports whether a bare fail() in a try block gave way to an assertion that the code throws.
func expectsThrow(a assertion, gained []assertion) bool {
	return strings.HasPrefix(a.key, "fail") && slices.ContainsFunc(gained, func(g assertion) bool { return throws().MatchString(g.key) })
}
