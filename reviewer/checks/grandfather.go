package checks

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
)

// likeness is what a new violation must share with an old one to be taken for it.
type likeness struct {
	check              *check
	subject, statement string
	file               *git.File
	place, count       int
}

// introduced returns the violations that no old one accounts for. Each old one
// accounts for one at most, and the surest pairs are made first, so of an
// original and its copy it is the copy that is left.
func introduced(found, debt []*violation) []*violation {
	for _, like := range []func(*violation) (likeness, bool){unmoved, movedWithinFile, moved, vocabularies{}.renamedInPlace} {
		waiting := map[likeness][]*violation{}
		for _, old := range debt {
			if l, ok := like(old); ok {
				waiting[l] = append(waiting[l], old)
			}
		}
		paired := map[*violation]bool{}
		for _, v := range found {
			if l, ok := like(v); ok && len(waiting[l]) > 0 {
				paired[v], paired[waiting[l][0]], waiting[l] = true, true, waiting[l][1:]
			}
		}
		isPaired := func(v *violation) bool { return paired[v] }
		found, debt = slices.DeleteFunc(found, isPaired), slices.DeleteFunc(debt, isPaired)
	}
	return found
}

// editsBefore counts the edits that end before the violation starts.
func (v *violation) editsBefore() int {
	edits := v.file.change.Edits
	return sort.Search(len(edits), func(i int) bool { return edits[i].Side(v.file.old).End > v.lines.Start })
}

// unmoved pairs by line, among lines that the change left alone. It takes an
// old violation there, so code that was a comment until now finds no pair.
func unmoved(v *violation) (likeness, bool) {
	f, line := v.file.change, v.lines.Start
	if n := v.editsBefore(); n > 0 && v.file.old {
		line += f.Edits[n-1].New.End - f.Edits[n-1].Old.End
	}
	return likeness{check: v.check, subject: v.subject, file: f, place: line, count: v.count}, !git.Touches(f.Edits, v.file.old, v.lines)
}

func moved(v *violation) (likeness, bool) {
	return likeness{check: v.check, subject: v.subject, statement: v.statement, count: v.count}, true
}

func movedWithinFile(v *violation) (likeness, bool) {
	l, ok := moved(v)
	l.file = v.file.change
	return l, ok
}

// vocabularies count the names on the old and the new side of each file.
type vocabularies map[*git.File]map[bool]map[string]int

// renamedInPlace pairs statements of one edit that differ only in renamed names.
// A name is renamed if it stood in several places, and one that is new to the
// file stands in as many now. Merely passing another value is no rename.
func (all vocabularies) renamedInPlace(v *violation) (likeness, bool) {
	f, old := v.file.change, v.file.old
	if v.statement == "" || f.Added() || f.Deleted() {
		return likeness{}, false
	}
	if all[f] == nil {
		all[f] = map[bool]map[string]int{true: countNames(f.Old.Lines), false: countNames(f.New.Lines)}
	}
	var shape strings.Builder
	eachToken(v.statement, func(token string) {
		if uses := all[f][old][token]; uses > 1 && all[f][!old][token] == 0 {
			token = "\x00" + strconv.Itoa(uses)
		}
		shape.WriteString(token)
	})
	l, ok := movedWithinFile(v)
	l.statement, l.place = shape.String(), v.editsBefore()
	return l, ok
}

func countNames(lines []string) map[string]int {
	uses := map[string]int{}
	for _, line := range lines {
		eachToken(line, func(token string) {
			if source.IsWord(token[0]) {
				uses[token]++
			}
		})
	}
	return uses
}

// eachToken cuts text into names and what lies between them.
func eachToken(text string, visit func(string)) {
	start := 0
	for at := 1; at <= len(text); at++ {
		if at == len(text) || source.IsWord(text[at]) != source.IsWord(text[start]) {
			visit(text[start:at])
			start = at
		}
	}
}
