package reviewer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/templates"
)

// view is some of a file's change, as the model is shown it. Every line of code
// starts with "+", "-" or a space, so none can pose as a header.
type view struct {
	file   *file
	delta  ledger.Delta
	header string
	rows   []row
}

// row is one line of a view. Line is the line of the present file that it is at.
type row struct {
	op   byte
	text string
	line int
	// gap means that lines were skipped before it.
	gap bool
}

// whole is f's change from the merge base, less any side that must be hidden.
func (f *file) whole() ledger.Delta {
	d := f.source.Whole()
	switch {
	case f.hideNew:
		d.After = nil
	case f.hideOld:
		d.Before = nil
	default:
		return d
	}
	d.Edits = []git.Edit{{Old: git.Span{End: len(d.Before)}, New: git.Span{End: len(d.After)}}}
	return d
}

// changeSince is what changed in f after an earlier patch, or else all of it.
func (r *review) changeSince(f *file, patch string) ledger.Delta {
	if d, exact := r.ledger.Since(f.source, patch); exact && !f.hideNew {
		return d
	}
	return f.whole()
}

func (f *file) header() string {
	s := f.source
	var facts []string
	note := func(when bool, fact string) {
		if when {
			facts = append(facts, fact)
		}
	}
	note(s.Added(), "new")
	note(s.Deleted(), "deleted")
	note(s.Renamed(), "moved from "+s.Old.Path)
	note(s.New.Mode == git.Symlink, "symbolic link")
	note(s.New.Mode == git.Submodule, "submodule")
	note(s.New.Mode == git.Executable && s.Old.Mode != git.Executable, "made executable")
	note(s.New.Mode == git.Regular && s.Old.Mode == git.Executable, "no longer executable")
	note(s.New.CRLF && !s.Old.CRLF && !s.Added(), "line ends changed to CRLF")
	if len(facts) == 0 {
		return templates.Visible("FILE " + f.Path)
	}
	return templates.Visible(fmt.Sprintf("FILE %s (%s)", f.Path, strings.Join(facts, ", ")))
}

// newView shows a delta with context unchanged lines around each edit.
func newView(f *file, d ledger.Delta, context int) view {
	v := view{file: f, delta: d, header: f.header()}
	shown := 0 // the next line of After that has not been shown
	gap := true
	add := func(op byte, text string, line int) {
		v.rows, gap = appendRow(v.rows, row{op, text, line, gap}), false
	}
	keep := func(from, to int) {
		gap = gap || from > shown
		for shown = max(shown, from); shown < to; shown++ {
			add(' ', d.After[shown], shown)
		}
	}
	for i, e := range d.Edits {
		keep(e.New.Start-context, e.New.Start)
		for _, line := range e.Old.Of(d.Before) {
			add('-', line, e.New.Start)
		}
		for ; shown < e.New.End; shown++ {
			add('+', d.After[shown], shown)
		}
		next := len(d.After)
		if i+1 < len(d.Edits) {
			next = d.Edits[i+1].New.Start
		}
		keep(shown, min(shown+context, next))
	}
	v.rows = trimBlanks(v.rows, f.source.Deleted())
	return v
}

// trimBlanks drops the empty lines that tell the model nothing: unchanged ones
// at either end of a hunk, and those of a file that is gone.
func trimBlanks(rows []row, gone bool) []row {
	idle := func(r row) bool { return r.text == "" && (r.op == ' ' || gone) }
	kept, gap := rows[:0], false
	for i, r := range rows {
		if gap = gap || r.gap; idle(r) && (gone || gap || i+1 == len(rows) || rows[i+1].gap) {
			continue
		}
		r.gap, gap = gap, false
		kept = append(kept, r)
	}
	return kept
}

// appendRow folds a very long line, so that a view can be split inside it.
func appendRow(rows []row, r row) []row {
	const widest = 2000
	for text := r.text; ; r.gap = false {
		end := min(widest, len(text))
		for end < len(text) && end > widest-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		r.text = templates.Visible(text[:end])
		if rows, text = append(rows, r), text[end:]; text == "" {
			return rows
		}
	}
}

// around keeps the rows within reach lines of any of the given ones.
func (v view) around(lines []int, reach int) view {
	return v.only(func(r row) bool {
		return slices.ContainsFunc(lines, func(line int) bool { return line-reach <= r.line && r.line <= line+reach })
	})
}

// without drops each of the given rows once, as deleted or folded ones can be alike.
func (v view) without(rows []row) view {
	left := map[row]int{}
	for _, r := range rows {
		r.gap = false
		left[r]++
	}
	return v.only(func(r row) bool {
		r.gap = false
		left[r]--
		return left[r] < 0
	})
}

func (v view) only(keep func(row) bool) view {
	all := v.rows
	v.rows = nil
	skipped := false
	for _, r := range all {
		if !keep(r) {
			skipped = true
			continue
		}
		r.gap, skipped = r.gap || skipped, false
		v.rows = append(v.rows, r)
	}
	return v
}

func (v view) String() string {
	var b strings.Builder
	b.WriteString(v.header + "\n")
	for i, r := range v.rows {
		if r.gap || i == 0 {
			b.WriteString(strings.TrimSpace(fmt.Sprintf("@@ %d %s", r.line+1, enclosing(v.delta.After, r.line))) + "\n")
		}
		b.WriteByte(r.op)
		b.WriteString(r.text)
		b.WriteByte('\n')
	}
	return b.String()
}

var declaration = regexp.MustCompile(`^\s*((export|default|async|pub|public|private|protected|static|final|abstract)\s+)*(func|def|class|function|fn|impl|module|interface|type|struct)\b|^(export |const |let )|^\s*(public|private|protected)\b.*\(`)

// enclosing finds the declaration that a line is inside, going by indentation.
func enclosing(lines []string, at int) string {
	const farthest = 400
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for at < len(lines) && strings.TrimSpace(lines[at]) == "" {
		at++
	}
	if at >= len(lines) {
		return ""
	}
	depth := indent(lines[at])
	for i := at - 1; i >= max(at-farthest, 0) && depth > 0; i-- {
		line := lines[i]
		if text := strings.TrimSpace(line); text == "" || text[0] == ')' || indent(line) >= depth {
			continue
		}
		if depth = indent(line); declaration.MatchString(line) {
			return templates.OneLine(templates.Shorten(line, 120))
		}
	}
	return ""
}

func render(views []view) string {
	texts := make([]string, len(views))
	for i, v := range views {
		texts[i] = v.String()
	}
	return strings.Join(texts, "\n")
}
