package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Side is the side of the diff that a comment sits on.
type Side string

// The two sides.
const (
	SideLeft  Side = "LEFT"
	SideRight Side = "RIGHT"
)

// InlineComment is a comment of a new review.
type InlineComment struct {
	Path      string `json:"path"`
	Body      string `json:"body"`
	Line      int    `json:"line"`
	Side      Side   `json:"side"` // the default is SideRight
	StartLine int    `json:"start_line"`
	StartSide Side   `json:"start_side"`
}

// diffLine has 0 for the number on a side that it is not on.
type diffLine struct {
	Old, New int
	Op, Text string
	Marked   bool
}

// placement is where a comment was made: its hunk, from the header down to its last line.
type placement struct {
	InlineComment
	header string
	lines  []diffLine
}

func (st *store) diff(from, to string, context int) ([]*gitdiff.File, error) {
	out, err := st.run(nil, "diff-tree", "-r", "-p", "-M", fmt.Sprint("-U", context), from, to)
	if err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(out))
	return files, err
}

func unprocessable(reason string) error {
	return refuse(http.StatusUnprocessableEntity, "Unprocessable Entity", reason)
}

// placeAll fails for one bad comment and, like GitHub, does not say which.
func (st *store) placeAll(base, commit string, comments []InlineComment) ([]placement, error) {
	if len(comments) == 0 {
		return nil, nil
	}
	mergeBase, err := st.mergeBase(base, commit)
	if err != nil {
		return nil, err
	}
	if mergeBase == "" {
		return nil, unprocessable("Path could not be resolved")
	}
	files, err := st.diff(mergeBase, commit, 3)
	if err != nil {
		return nil, err
	}
	placed := make([]placement, len(comments))
	for i, comment := range comments {
		if placed[i], err = place(files, comment); err != nil {
			return nil, err
		}
	}
	return placed, nil
}

func place(files []*gitdiff.File, c InlineComment) (placement, error) {
	if err := checkComment(c.Body); err != nil {
		return placement{}, err
	}
	c.Side = cmp.Or(c.Side, SideRight)
	startSide := cmp.Or(c.StartSide, c.Side)
	file := find(files, func(f *gitdiff.File) bool { return cmp.Or(f.NewName, f.OldName) == c.Path })
	switch {
	case file == nil:
		return placement{}, unprocessable("Path could not be resolved")
	case tooLarge(file):
		return placement{}, unprocessable("pull_request_review_thread.path diff too large")
	}
	for _, hunk := range file.TextFragments {
		lines := numbered(hunk)
		end := position(lines, c.Side, c.Line)
		if end < 0 {
			continue
		}
		start := end
		if c.StartLine != 0 {
			if start = position(lines, startSide, c.StartLine); start < 0 {
				return placement{}, unprocessable("Pull request review thread start line must be part of the same hunk as the line.")
			}
			if start >= end {
				return placement{}, unprocessable("Pull request review thread start line must precede the end line.")
			}
			c.StartSide = startSide
		}
		for i := start; i <= end; i++ {
			lines[i].Marked = true
		}
		return placement{c, hunk.Header(), lines[:end+1]}, nil
	}
	return placement{}, unprocessable("Line could not be resolved")
}

func tooLarge(file *gitdiff.File) bool {
	var lines, size int
	for _, hunk := range file.TextFragments {
		for _, line := range hunk.Lines {
			lines, size = lines+1, size+len(line.Line)+1
		}
	}
	return lines > 20000 || size > 500<<10
}

func numbered(hunk *gitdiff.TextFragment) []diffLine {
	left, right := int(hunk.OldPosition), int(hunk.NewPosition)
	return each(hunk.Lines, func(line gitdiff.Line) diffLine {
		d := diffLine{Op: line.Op.String(), Text: strings.TrimSuffix(line.Line, "\n")}
		if line.Old() {
			d.Old, left = left, left+1
		}
		if line.New() {
			d.New, right = right, right+1
		}
		return d
	})
}

// position is -1 unless the line is in the hunk. RIGHT is for added and context lines, LEFT for deleted ones.
func position(lines []diffLine, side Side, number int) int {
	for i, line := range lines {
		if number > 0 && (side == SideRight && line.New == number || side == SideLeft && line.Old == number && line.New == 0) {
			return i
		}
	}
	return -1
}

func (p placement) diffHunk() string {
	return strings.Join(append([]string{p.header}, each(p.lines, func(line diffLine) string { return line.Op + line.Text })...), "\n")
}

// follow moves a thread with its lines through a push, given as a diff without context. A thread whose
// lines were touched, or whose file went away, is outdated for good.
func (t *thread) follow(edits []*gitdiff.File) {
	file := find(edits, func(f *gitdiff.File) bool { return f.OldName == t.Path })
	if file == nil || t.outdated || t.Side == SideLeft {
		return
	}
	t.outdated = file.NewName != t.Path
	first, last := int64(cmp.Or(t.StartLine, t.Line)+t.shift), int64(t.Line+t.shift)
	for _, hunk := range file.TextFragments {
		// A pure insertion is placed after the line that its position names.
		start, end := hunk.OldPosition, hunk.OldPosition+hunk.OldLines-1
		if hunk.OldLines == 0 {
			start, end = start+1, start
		}
		if end < first {
			t.shift += int(hunk.NewLines - hunk.OldLines)
		} else if start <= last {
			t.outdated = true
		}
	}
}
