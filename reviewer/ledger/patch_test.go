package ledger

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tiergate/tiergate/reviewer/git"
)

func changed(before, after []string) *git.File {
	return &git.File{
		Path: "a", Edits: git.Compare(before, after),
		Old: git.Side{Path: "a", Text: git.Text{Lines: before}}, New: git.Side{Path: "a", Text: git.Text{Lines: after}},
	}
}

// repetitive has few different lines, which is the hard case for an anchor.
var repetitive = rapid.SliceOfN(rapid.SampledFrom([]string{"", "}", "x", "y", "return", "a()", "b()"}), 0, 25)

func TestAPatchRebuildsItsFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := repetitive.Draw(t, "before"), repetitive.Draw(t, "after")
		if got, ok := patchOf(changed(before, after), after).apply(before, before); !ok || !slices.Equal(got, after) {
			t.Fatalf("rebuilt %q (%v), want %q", got, ok, after)
		}
	})
}

func TestOverOneBaseADigestNamesOneResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := repetitive.Draw(t, "base")
		insert := func(name string) []string {
			return slices.Insert(slices.Clone(base), rapid.IntRange(0, len(base)).Draw(t, name), "guard()")
		}
		one, other := insert("one"), insert("other")
		if same := digestOf(changed(base, one)) == digestOf(changed(base, other)); same != slices.Equal(one, other) {
			t.Fatalf("equal digests: %v, for %q and %q", same, one, other)
		}
	})
}

func TestARebaseShowsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := make([]string, 30)
		for i := range base {
			base[i] = fmt.Sprint("line ", i)
		}
		mine := rapid.IntRange(1, 28).Draw(t, "mine")
		// Git itself refuses to merge edits of neighbouring lines.
		theirs := rapid.IntRange(0, 29).Filter(func(n int) bool { return n < mine-1 || n > mine+1 }).Draw(t, "theirs")
		edit := func(lines []string, old string, with ...string) []string {
			at := slices.Index(lines, old)
			return slices.Replace(slices.Clone(lines), at, at+1, with...)
		}
		moved := edit(base, base[theirs], rapid.SliceOfN(rapid.Just("upstream"), 0, 3).Draw(t, "upstream")...)
		was, now := NewSource(changed(base, edit(base, base[mine], "mine"))), NewSource(changed(moved, edit(moved, base[mine], "mine")))

		if delta, ok := now.since(was.Record()); !ok || len(delta.Edits) > 0 || was.Patch != now.Patch {
			t.Fatalf("applied: %v; edits: %v; same digest: %v", ok, delta.Edits, was.Patch == now.Patch)
		}
	})
}

func TestUntouchedLinesAreFollowedThroughEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := repetitive.Draw(t, "before"), repetitive.Draw(t, "after")
		start := rapid.IntRange(0, len(before)).Draw(t, "start")
		was := git.Span{Start: start, End: rapid.IntRange(start, len(before)).Draw(t, "end")}
		if edits := git.Compare(before, after); was.Len() > 0 && !git.Touches(edits, true, was) {
			if got := through(edits, was).Of(after); !slices.Equal(got, was.Of(before)) {
				t.Fatalf("followed %q to %q", was.Of(before), got)
			}
		}
	})
}
