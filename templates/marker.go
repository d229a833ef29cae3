package templates

import (
	"regexp"
	"strings"
)

// A marker is an HTML comment by which Tiergate recognises what it wrote. Anyone
// with write access can edit one, so no marker is ever evidence for a verdict.
const markerStart = "<!-- tiergate:"

// MarkerKind says what a marker stands on.
type MarkerKind string

// The kinds of marker, with what their words hold.
const (
	BeginMarker   MarkerKind = "begin"   // the commit that the matrix is about
	EndMarker     MarkerKind = "end"     // nothing
	FindingMarker MarkerKind = "finding" // the finding's id and status
	ReviewMarker  MarkerKind = "review"  // the ids of the review's findings
	ReplyMarker   MarkerKind = "reply"   // what is answered, and the head at the time
	RecordMarker  MarkerKind = "record"  // the stored state; only in a check run, which only the App can write
)

var marker = regexp.MustCompile(`<!-- tiergate:([a-z]+) v1((?: [\w/+=-]+)*) -->`)

// Marker writes a marker. Its words are Tiergate's own, never anyone's text.
func Marker(kind MarkerKind, words ...string) string {
	return markerStart + strings.Join(append([]string{string(kind), "v1"}, words...), " ") + " -->"
}

// ReadMarker returns the words of the last marker of a kind in text.
func ReadMarker(text string, kind MarkerKind) (words []string, found bool) {
	for _, m := range marker.FindAllStringSubmatch(text, -1) {
		if MarkerKind(m[1]) == kind {
			words, found = strings.Fields(m[2]), true
		}
	}
	return words, found
}

// blocks finds each begin marker that an end marker directly follows. A marker
// that has lost its partner is the author's text like any other.
func blocks(body string) [][2]int {
	var found [][2]int
	begin := -1
	for _, m := range marker.FindAllStringSubmatchIndex(body, -1) {
		switch kind := MarkerKind(body[m[2]:m[3]]); {
		case kind == BeginMarker:
			begin = m[0]
		case kind == EndMarker && begin >= 0:
			found, begin = append(found, [2]int{begin, m[1]}), -1
		}
	}
	return found
}

// Splice puts block in place of the first matrix in body, or at the end, and
// takes out any other. Every other byte stays. An empty block removes the matrix.
func Splice(body, block string) string {
	found := blocks(body)
	if len(found) == 0 {
		if body == "" || block == "" {
			return body + block
		}
		return body + "\n\n" + block
	}
	// Editing in a browser turns every line end into CRLF, which changes nothing that shows.
	if old := body[found[0][0]:found[0][1]]; strings.ReplaceAll(old, "\r\n", "\n") == block {
		block = old
	}
	var b strings.Builder
	done := 0
	for _, at := range found {
		b.WriteString(body[done:at[0]] + block)
		done, block = at[1], ""
	}
	return b.String() + body[done:]
}
