package ledger

import (
	"slices"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// Source is a changed file as findings and the model see it: with secrets masked.
type Source struct {
	*git.File
	// Patch is the digest of its change.
	Patch string
	// Whole is its change from the merge base.
	Whole func() Delta
}

// Delta is the way from one version of a file to the present one, masked.
type Delta struct {
	Before, After []string
	Edits         []git.Edit
}

// Side picks the lines before or after.
func (d Delta) Side(before bool) []string {
	if before {
		return d.Before
	}
	return d.After
}

// NewSource wraps f. Masking waits until its text is needed.
func NewSource(f *git.File) *Source {
	return &Source{File: f, Patch: digestOf(f), Whole: sync.OnceValue(func() Delta {
		return Delta{secrets.Mask(f.Old.Path, f.Old.Lines), secrets.Mask(f.Path, f.New.Lines), f.Edits}
	})}
}

// Record is the file's patch, to store under its digest.
func (s *Source) Record() Patch { return patchOf(s.File, s.Whole().After) }

// since compares the file with what an earlier patch would make of today's base,
// so that nothing the base branch did in between shows as a change.
func (s *Source) since(earlier Patch) (Delta, bool) {
	if earlier.Shape != shape(s.File) {
		return Delta{}, false
	}
	before, ok := earlier.apply(s.Old.Lines, s.Whole().Before)
	if !ok {
		return Delta{}, false
	}
	before, after := secrets.Mask(s.Path, before), s.Whole().After
	return Delta{before, after, git.Compare(before, after)}, true
}

// Place puts a finding on some lines of the file, old ones if it is Removed.
func (s *Source) Place(f *tiers.Finding, at git.Span) {
	raw := s.New.Lines
	if f.Removed {
		raw = s.Old.Lines
	}
	code := []string{claim(f)}
	for _, line := range at.Of(raw) {
		code = append(code, strings.TrimSpace(line))
	}
	f.Path, f.Line, f.EndLine, f.InDiff = s.Path, at.Start+1, at.End, s.InDiff(f.Removed, at)
	f.Quote, f.Code = Quote(at.Of(s.Whole().Side(f.Removed))), tiers.Digest(code...)
}

// Unplace leaves a finding about the file as a whole.
func (s *Source) Unplace(f *tiers.Finding) {
	f.Path, f.Line, f.EndLine, f.InDiff, f.Suggestion = s.Path, 0, 0, false, nil
	f.Code = tiers.Digest(claim(f), s.Patch)
}

// claim is what a finding says of its code. A model's severity is part of that,
// so that a waiver does not cover a graver fault found later on the same lines.
func claim(f *tiers.Finding) string {
	if f.Source == tiers.FromModel {
		return f.Topic() + " " + string(f.Severity)
	}
	return f.Topic()
}

// Span is the lines that a placed finding is on.
func Span(f tiers.Finding) git.Span { return git.Span{Start: f.Line - 1, End: max(f.EndLine, f.Line)} }

// Quote joins lines for a finding. A very long line is cut, and ends in a digest
// so that the quote still tells it from others.
func Quote(lines []string) string {
	clipped := make([]string, len(lines))
	for i, line := range lines {
		clipped[i] = clip(line)
	}
	return strings.Join(clipped, "\n")
}

func clip(line string) string {
	const longest = 400
	if line = strings.ToValidUTF8(line, "\uFFFD"); len(line) <= longest {
		return line
	}
	return strings.ToValidUTF8(line[:longest-20], "") + "… " + tiers.Digest(line)[:8]
}

// Squeeze makes lines that differ only in spacing equal.
func Squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }

func keys(lines []string) []string {
	squeezed := make([]string, len(lines))
	for i, line := range lines {
		squeezed[i] = Squeeze(clip(line))
	}
	return squeezed
}

func keysOf(quote string) []string { return keys(strings.Split(quote, "\n")) }

// occurrences lists where quote's whole lines start among keyed lines.
func occurrences(keyed []string, quote string) []int {
	if quote == "" {
		return nil
	}
	want := keysOf(quote)
	var starts []int
	for i := 0; i+len(want) <= len(keyed); i++ {
		if slices.Equal(keyed[i:i+len(want)], want) {
			starts = append(starts, i)
		}
	}
	return starts
}

func spanAt(start int, quote string) git.Span {
	return git.Span{Start: start, End: start + strings.Count(quote, "\n") + 1}
}
