package reviewer

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// exhibit is some findings of one file, with the code around them.
type exhibit struct {
	entries []*ledger.Entry
	view    view
	text    string
	// cut means that the view may lack the very lines that a finding is on.
	cut bool
}

func (x exhibit) tokens() int { return x.view.tokens() + model.EstimateTokens(x.text) }

// exhibits groups entries by file. Each shows reach lines around its findings,
// or fewer if that is more than budget allows.
func (r *review) exhibits(entries []*ledger.Entry, reach, budget int) []exhibit {
	const most = 10
	byFile := map[string][]*ledger.Entry{}
	for _, e := range entries {
		byFile[e.Path] = append(byFile[e.Path], e)
	}
	var exhibits []exhibit
	for _, f := range r.files {
		for group := range slices.Chunk(byFile[f.Path], most) {
			x := exhibit{entries: group}
			var lines []int
			for _, e := range group {
				x.text += templates.FindingForModel(e.Finding, e.Original, e.RuleText) + "\n"
				lines = append(lines, f.near(e.Finding))
			}
			all := newView(f, f.whole(), math.MaxInt32)
			// All that one edit deleted stands at one line, so no reach is short enough to shed it.
			if all.around(lines, reach/8).tokens() > budget && !slices.ContainsFunc(group, func(e *ledger.Entry) bool { return e.Removed }) {
				all.rows = slices.DeleteFunc(all.rows, func(r row) bool { return r.op == '-' })
				all.header += " [deleted lines are not shown]"
			}
			x.view = all.around(lines, reach)
			for n := reach / 2; x.view.tokens() > budget && n > 0; n /= 2 {
				x.view = all.around(lines, n)
			}
			parts := x.view.split(budget)
			x.view, x.cut = parts[0], len(parts) > 1
			exhibits = append(exhibits, x)
		}
	}
	return exhibits
}

// near is the line of the present file that a finding is at or closest to.
func (f *file) near(finding tiers.Finding) int {
	if finding.Line > 0 && !finding.Removed {
		return finding.Line - 1
	}
	for _, e := range f.source.Edits {
		if e.Old.End >= finding.Line {
			return e.New.Start
		}
	}
	return 0
}

var longName = regexp.MustCompile(`[A-Za-z_][A-Za-z0-9_]{3,}`)

// byBearing sorts views by the names that they share with the exhibits' findings,
// per token: a long file has many by chance, and would crowd out a short definition.
func byBearing(exhibits []exhibit, views []view) []view {
	var names []string
	for _, x := range exhibits {
		for _, e := range x.entries {
			names = append(names, longName.FindAllString(e.Original+" "+e.Quote, -1)...)
			names = append(names, slices.DeleteFunc(longName.FindAllString(e.Detail+" "+e.Fix, -1), isPlainWord)...)
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	scores, order := make([]float64, len(views)), make([]int, len(views))
	for i, v := range views {
		text, shared := v.String(), 0
		for _, name := range names {
			if strings.Contains(text, name) {
				shared += len(name)
			}
		}
		order[i], scores[i] = i, float64(shared)/float64(v.tokens())
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	sorted := make([]view, len(views))
	for place, i := range order {
		sorted[place] = views[i]
	}
	return sorted
}

// fitting takes views in order, and skips those that budget has no room for.
func fitting(views []view, budget int) (chosen []view) {
	for _, v := range views {
		if size := v.tokens(); size <= budget {
			chosen, budget = append(chosen, v), budget-size
		}
	}
	return chosen
}

func isPlainWord(word string) bool {
	return word[1:] == strings.ToLower(word[1:]) && !strings.Contains(word, "_")
}

func lay(exhibits []exhibit) (findings string, code []view) {
	for _, x := range exhibits {
		findings, code = findings+x.text, append(code, x.view)
	}
	return findings, code
}

// unshown is what is left of a change once code has been shown. A file with no
// added or deleted line left is dropped.
func unshown(change, code []view) (rest []view) {
	shown := map[*file][]row{}
	for _, v := range code {
		shown[v.file] = append(shown[v.file], v.rows...)
	}
	for _, v := range change {
		if rows, partly := shown[v.file]; partly {
			if v = v.without(rows); !slices.ContainsFunc(v.rows, func(r row) bool { return r.op != ' ' }) {
				continue
			}
			v.header += " [its other changes]"
		}
		rest = append(rest, v)
	}
	return rest
}
