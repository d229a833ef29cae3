package source

import (
	"sort"
	"strings"
)

// View is a file's text with parts left out.
type View struct {
	Text string
	// shifts say, from each offset of Text on, where that is in the file.
	shifts []shift
}

type shift struct{ view, file int }

// Offset is the place in the file of a byte of the view.
func (v *View) Offset(at int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return v.shifts[i].view > at })
	if i == 0 {
		return at
	}
	return v.shifts[i-1].file + at - v.shifts[i-1].view
}

// Joints are the marks beside which folding takes white space away.
const Joints = "()[].,?\\"

// Folded is a program as it would be had nobody wrapped it: no comments, calls
// and method chains on one line, and single spaces. It is nil for other files.
func (f *File) Folded() *View {
	if f.folded != nil || f.language == nil || f.language.data {
		return f.folded
	}
	text, regions, view := f.Bare(), f.Regions(), &View{}
	out := make([]byte, 0, len(text))
	var brackets []byte
	copied := 0
	for at := 0; at < len(text); {
		if len(regions) > 0 && regions[0].Start <= at {
			if regions[0].Kind != Comment {
				at = max(at, regions[0].End)
			}
			regions = regions[1:]
			continue
		}
		switch c := text[at]; {
		case c == '(' || c == '[' || c == '{':
			brackets = append(brackets, c)
		case c == ')' || c == ']' || c == '}':
			brackets = brackets[:max(len(brackets)-1, 0)]
		case IsSpace(c) || c == '\\':
			end := gapEnd(text, at)
			inCall := len(brackets) > 0 && brackets[len(brackets)-1] == '('
			if kept := fold(text, at, end, inCall); kept != text[at:end] {
				out = append(out, text[copied:at]...)
				view.shifts = append(view.shifts, shift{len(out), end - len(kept)})
				out, copied = append(out, kept...), end
			}
			at = max(at, end-1)
		}
		at++
	}
	view.Text = string(append(out, text[copied:]...))
	f.folded = view
	return view
}

// gapEnd passes white space, comments and continued line ends.
func gapEnd(text string, at int) int {
	for at < len(text) && (IsSpace(text[at]) || text[at] == '\\' && strings.HasPrefix(text[at+1:], "\n")) {
		at++
	}
	return at
}

// fold returns what stays of the gap from start to end.
func fold(text string, start, end int, inCall bool) string {
	if start == end || end == len(text) {
		return ""
	}
	gap, next := text[start:end], text[end]
	lineEnd := strings.LastIndexByte(gap, '\n')
	breaks := start == 0 || lineEnd >= 0 && !inCall && !strings.Contains(gap, "\\")
	switch {
	case start > 0 && strings.IndexByte("([.", text[start-1]) >= 0 && !strings.HasSuffix(text[:start], ".."),
		next == ')' || next == ']' || next == ',',
		next == '.' && !strings.HasPrefix(text[end:], ".."),
		next == '?' && strings.HasPrefix(text[end:], "?."),
		next == '(' && !breaks && IsWord(text[start-1]):
		return ""
	case breaks:
		return strings.ReplaceAll(gap[max(lineEnd, 0):], "\x00", "")
	}
	return " "
}
