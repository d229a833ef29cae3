package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/tiers"
)

// minRun is the fewest tokens that a section is cut down to.
const minRun = 16

// chapter is one text with every reason for which it applies.
type chapter struct {
	body   *body
	docs   []*Doc
	head   string
	pieces []*piece
}

// piece is a section, or a run of one that is too large to move whole.
type piece struct {
	chapter *chapter
	section int
	text    string
	// lead tells the reader where they are when the text before is not there.
	lead   string
	tokens int
	// part counts from 1, and is 0 for a piece that is left out.
	part int
}

// Pack renders the docs of one call as at most maxParts texts of at most budget
// tokens, each for a call of its own, and reports what they hold. The diff
// matters only where the rules do not fit: it decides which sections stay.
func Pack(docs []*Doc, budget, maxParts int, diff string) (parts []string, loaded []tiers.RuleFile) {
	chapters := gather(docs)
	var whole strings.Builder
	for _, c := range chapters {
		if c.body.missing == "" {
			whole.WriteString(c.head + c.body.text + "\n")
		}
	}
	if whole.Len() == 0 {
		return nil, report(chapters)
	}
	if model.EstimateTokens(whole.String()) <= budget {
		return []string{whole.String()[1:]}, report(chapters)
	}
	var pieces []*piece
	for _, c := range chapters {
		c.cut(budget)
		pieces = append(pieces, c.pieces...)
	}
	maxParts = min(max(maxParts, 1), len(pieces))
	if !fill(pieces, budget, maxParts, true) && !fill(pieces, budget, maxParts, false) {
		fill(byRelevance(pieces, diff), budget, maxParts, false)
	}
	return render(chapters, maxParts), report(chapters)
}

// gather puts docs in the book's order, so that the order of a call's files does
// not change its prompt.
func gather(docs []*Doc) []*chapter {
	docs = slices.Compact(slices.SortedFunc(slices.Values(docs), byRank))
	var chapters []*chapter
	byText := map[string]*chapter{}
	for _, doc := range docs {
		c := byText[doc.body.id]
		if c == nil {
			c = &chapter{body: doc.body, head: "\n=== Rule file: " + doc.Path + " ===\n"}
			chapters, byText[doc.body.id] = append(chapters, c), c
		}
		c.docs = append(c.docs, doc)
		c.head += "Applies to: " + doc.Scope + "\n"
	}
	for _, c := range chapters {
		c.head += "\n"
	}
	return chapters
}

func (c *chapter) cut(budget int) {
	if c.body.missing != "" {
		return
	}
	// Runs of half a part leave room to choose among them.
	room := (budget - model.EstimateTokens(c.head)) / 2
	for i, s := range c.body.sections() {
		lead := fmt.Sprintf("\n[…%.120s]\n", s.trail)
		for _, run := range chop(s.text, max(room, minRun)) {
			c.pieces = append(c.pieces, &piece{chapter: c, section: i, text: run, lead: lead, tokens: model.EstimateTokens(lead + run + "\n")})
		}
	}
}

// fill gives each piece in turn the first part with room, and reports whether
// all found one. In sequence it never goes back to an earlier part, which keeps
// a file together at the cost of some room.
func fill(pieces []*piece, budget, maxParts int, inSequence bool) bool {
	type heading struct {
		chapter *chapter
		part    int
	}
	used, headed := make([]int, maxParts), map[heading]bool{}
	all, first := true, 0
	for _, p := range pieces {
		p.part = 0
		for i := first; i < maxParts && p.part == 0; i++ {
			cost := p.tokens
			if !headed[heading{p.chapter, i}] {
				cost += model.EstimateTokens(p.chapter.head)
			}
			if used[i]+cost <= budget {
				used[i], headed[heading{p.chapter, i}], p.part = used[i]+cost, true, i+1
			}
		}
		if inSequence {
			first = max(first, p.part-1)
		}
		all = all && p.part > 0
	}
	return all
}

func render(chapters []*chapter, maxParts int) []string {
	texts := make([]strings.Builder, maxParts)
	for _, c := range chapters {
		headed := map[int]bool{}
		for i, p := range c.pieces {
			if p.part == 0 {
				continue
			}
			text := &texts[p.part-1]
			if !headed[p.part] {
				headed[p.part] = true
				text.WriteString(c.head)
			}
			if i > 0 && c.pieces[i-1].part != p.part {
				text.WriteString(p.lead)
			}
			text.WriteString(p.text)
			if i == len(c.pieces)-1 {
				text.WriteString("\n")
			}
		}
	}
	var parts []string
	for i := range texts {
		if texts[i].Len() > 0 {
			parts = append(parts, texts[i].String()[1:])
		}
	}
	return parts
}

func report(chapters []*chapter) []tiers.RuleFile {
	var files []tiers.RuleFile
	listed := map[string]bool{}
	for _, c := range chapters {
		for _, doc := range c.docs {
			if !listed[doc.Path] {
				listed[doc.Path] = true
				files = append(files, tiers.RuleFile{Path: doc.Path, LeftOut: c.leftOut()})
			}
		}
	}
	return files
}

func (c *chapter) leftOut() []string {
	if c.body.missing != "" {
		return []string{"(the whole file: " + c.body.missing + ")"}
	}
	var dropped []int
	suffix := map[int]string{}
	for _, p := range c.pieces {
		if p.part == 0 {
			dropped = append(dropped, p.section)
		} else {
			suffix[p.section] = " (in part)"
		}
	}
	var headings []string
	for _, i := range slices.Compact(dropped) {
		for _, heading := range c.body.sections()[i].headings {
			headings = append(headings, heading+suffix[i])
		}
	}
	return headings
}
