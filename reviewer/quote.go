package reviewer

import (
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
)

// spot is where a quote stands: in the present file, or among the base's deleted lines.
type spot struct {
	git.Span
	removed bool
}

// quoted finds a quote in the first view that has it. Changed lines come before
// deleted ones, and those before lines that were only shown as context.
func quoted(views []view, quote string) (view, []spot) {
	for _, want := range readings(quote) {
		for _, v := range views {
			if len(v.rows) == 0 {
				continue
			}
			first, last := v.rows[0].line, v.rows[len(v.rows)-1].line
			var changed, deleted, shown []spot
			for _, at := range match(v.delta.After, want) {
				switch {
				case at.End <= first || at.Start > last:
				case git.Touches(v.delta.Edits, false, at):
					changed = append(changed, spot{Span: at})
				default:
					shown = append(shown, spot{Span: at})
				}
			}
			if whole := v.file.whole(); len(changed) == 0 {
				for _, at := range match(whole.Before, want) {
					if git.Touches(whole.Edits, true, at) {
						deleted = append(deleted, spot{at, true})
					}
				}
			}
			for _, spots := range [][]spot{changed, deleted, shown} {
				if len(spots) > 0 {
					return v, spots
				}
			}
		}
	}
	return view{}, nil
}

// readings are the ways to take a quote, most literal first: as it is, without
// diff marks, and at last by its longest line alone.
func readings(quote string) [][]string {
	var literal, unmarked []string
	for line := range strings.SplitSeq(quote, "\n") {
		if line = ledger.Squeeze(line); line != "" {
			literal = append(literal, line)
		}
		if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
			line = strings.TrimSpace(line[1:])
		}
		if line != "" {
			unmarked = append(unmarked, line)
		}
	}
	if len(unmarked) == 0 {
		return nil
	}
	longest := slices.MaxFunc(unmarked, func(a, b string) int { return len(a) - len(b) })
	return slices.CompactFunc([][]string{literal, unmarked, {longest}}, slices.Equal)
}

// match lists where want's lines follow one another, blank lines aside. Whole
// lines are preferred; failing those, each may be a part of its line.
func match(lines, want []string) []git.Span {
	var whole, partial []git.Span
	hint := strings.Fields(want[0])[0]
	for start, line := range lines {
		if !strings.Contains(line, hint) {
			continue
		}
		end, matched, equal := start, 0, true
		for ; end < len(lines) && matched < len(want); end++ {
			text := ledger.Squeeze(lines[end])
			if text == "" {
				continue
			}
			if !strings.Contains(text, want[matched]) {
				break
			}
			equal = equal && text == want[matched]
			matched++
		}
		if span := (git.Span{Start: start, End: end}); matched == len(want) && equal {
			whole = append(whole, span)
		} else if matched == len(want) {
			partial = append(partial, span)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partial
}
