package git

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Change is the difference between two trees.
type Change struct {
	Base, Head string
	// Files are sorted by path.
	Files []*File
}

// Side is a file before or after a change.
type Side struct {
	// Path is empty where the file does not exist.
	Path string
	Entry
	Text
}

// File is one changed file.
type File struct {
	// Path is the new path, or the old one of a deleted file.
	Path     string
	Old, New Side
	// Edits turn Old.Lines into New.Lines.
	Edits []Edit
	// Hunks are what GitHub shows of the file: the only lines that take a comment.
	Hunks []Edit
}

// Added reports whether the file is new.
func (f *File) Added() bool { return f.Old.Path == "" }

// Deleted reports whether the file is gone.
func (f *File) Deleted() bool { return f.New.Path == "" }

// Renamed reports whether the file has moved.
func (f *File) Renamed() bool { return !f.Added() && !f.Deleted() && f.Old.Path != f.New.Path }

// Names are the file's path, and the old one too if it has moved.
func (f *File) Names() []string {
	if f.Renamed() {
		return []string{f.Path, f.Old.Path}
	}
	return []string{f.Path}
}

// Span is the lines from Start up to but not including End, counted from 0.
type Span struct{ Start, End int }

// Len is the number of lines.
func (s Span) Len() int { return s.End - s.Start }

// Of returns the span's lines.
func (s Span) Of(lines []string) []string { return lines[s.Start:s.End] }

// Edit replaces a span of the old lines with a span of the new. Either may be empty.
type Edit struct{ Old, New Span }

// Side picks the old or the new span.
func (e Edit) Side(old bool) Span {
	if old {
		return e.Old
	}
	return e.New
}

// firstAfter returns the first edit that ends after line, on one side.
func firstAfter(edits []Edit, old bool, line int) int {
	i, _ := slices.BinarySearchFunc(edits, line+1, func(e Edit, end int) int { return e.Side(old).End - end })
	return i
}

// Touches reports whether edits change a line of s, or put or take lines inside it.
func Touches(edits []Edit, old bool, s Span) bool {
	i := firstAfter(edits, old, s.Start)
	return i < len(edits) && edits[i].Side(old).Start < s.End
}

// InDiff reports whether s takes a comment: it lies within one hunk or, on the
// old side, within one run of deleted lines, since GitHub puts context on the new.
func (f *File) InDiff(old bool, s Span) bool {
	open := f.Hunks
	if old && len(open) > 0 {
		open = f.Edits
	}
	i := firstAfter(open, old, s.Start)
	return i < len(open) && open[i].Side(old).Start <= s.Start && s.End <= open[i].Side(old).End
}

// Compare returns edits that turn before into after. They are always right,
// and the shortest unless very much differs.
func Compare(before, after []string) []Edit {
	var edits []Edit
	for _, d := range lcs.DiffLines(before, after) {
		edits = append(edits, Edit{Span{d.Start, d.End}, Span{d.ReplStart, d.ReplEnd}})
	}
	return edits
}

// shareLines lets go of the old side's text, nearly all of which the new side has too.
func (f *File) shareLines() {
	shift, next := 0, 0
	for i, line := range f.Old.Lines {
		for ; next < len(f.Edits) && f.Edits[next].Old.End <= i; next++ {
			shift = f.Edits[next].New.End - f.Edits[next].Old.End
		}
		if at := i + shift; at < len(f.New.Lines) && f.New.Lines[at] == line {
			f.Old.Lines[i] = f.New.Lines[at]
		} else {
			f.Old.Lines[i] = strings.Clone(line)
		}
	}
}
