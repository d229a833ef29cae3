package templates

import (
	"strings"
	"testing"
)

func FuzzSplicingTwiceChangesNothing(f *testing.F) {
	begin, end := Marker(BeginMarker, "a"), Marker(EndMarker)
	f.Add("Mine " + end + begin + begin + "old" + end + "\r\n" + begin + "older" + end + begin)
	f.Fuzz(func(t *testing.T, body string) {
		block := begin + "\nnew\n" + end
		once := Splice(body, block)
		if !strings.Contains(strings.ReplaceAll(once, "\r\n", "\n"), block) || Splice(once, block) != once {
			t.Fatalf("%q became %q, then %q", body, once, Splice(once, block))
		}
	})
}
