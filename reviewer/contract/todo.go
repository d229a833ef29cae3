package contract

import (
	"context"
	"path"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// checkboxes reads every checkbox of a note, with the steps written under it.
// One that only groups others, or only details a todo that has steps, is optional.
func checkboxes(path string, lines []line) []*Item {
	type open struct {
		item    *Item
		indent  int
		covered bool
	}
	var items []*Item
	var parents []open
	for i, l := range lines {
		m := checkbox().FindStringSubmatch(l.text)
		if m == nil || l.fence > 0 {
			if l.level > 0 {
				parents = nil
			}
			continue
		}
		end := i + 1
		for end < len(lines) && (lines[end].fence > 0 || lines[end].level == 0 && !checkbox().MatchString(lines[end].text)) {
			end++
		}
		title := splitLabels(m[2])
		item := &Item{
			Kind: tiers.TodoClaim, Path: path, Line: l.number, endLine: lines[end-1].number,
			Text: oneLine(title[0]), Done: m[1] != " ", Steps: todoSteps(title[1:], lines[i+1:end]),
		}
		item.wording = wordingOf(item.Steps)

		for len(parents) > 0 && parents[len(parents)-1].indent >= indent(l.text) {
			parents = parents[:len(parents)-1]
		}
		covered := false
		if len(parents) > 0 {
			parent := parents[len(parents)-1]
			covered = parent.covered
			parent.item.optional = parent.item.optional || len(parent.item.Steps) == 0 && item.Done
		}
		item.optional = covered && len(item.Steps) == 0
		items, parents = append(items, item), append(parents, open{item, indent(l.text), covered || len(item.Steps) > 0})
	}
	return items
}

func todoSteps(inTitle []string, below []line) []Step {
	var parts []line
	for _, text := range inTitle {
		parts = append(parts, line{text: text})
	}
	for _, l := range below {
		if l.fence > 0 {
			parts = append(parts, l)
			continue
		}
		bare := strings.TrimLeft(strings.TrimPrefix(l.text, listMark().FindString(l.text)), " \t>")
		for _, text := range splitLabels(bare) {
			parts = append(parts, line{text: text})
		}
	}

	var steps []Step
	for i := 0; i < len(parts); i++ {
		value, expect, ok := cutLabel(parts[i].text)
		if !ok {
			continue
		}
		// A label with nothing after it takes the fenced block, or the lines, below it.
		values, fenced := []string{value}, false
		if value == "" {
			values, fenced = valuesBelow(parts[i+1:])
			i += len(values)
		}
		switch {
		case fenced && expect:
			for _, v := range values {
				steps = addExpect(steps, []string{strings.TrimSpace(v)})
			}
		case fenced:
			steps = append(steps, Step{Command: strings.TrimPrefix(strings.ReplaceAll("\n"+strings.Join(values, "\n"), "\n$ ", "\n"), "\n")})
		default:
			for _, v := range values {
				if expect {
					steps = addExpect(steps, expected(v))
				} else {
					steps = append(steps, commandStep(v))
				}
			}
		}
	}
	return steps
}

func valuesBelow(parts []line) (values []string, fenced bool) {
	for n, part := range parts {
		switch {
		case part.fence != parts[0].fence, part.fence == 0 && label().MatchString(part.text):
			return values, fenced
		case part.fence == 0 && n > 0 && !strings.HasPrefix(part.text, "`"):
			return values, fenced
		}
		values, fenced = append(values, part.text), part.fence > 0
	}
	return values, fenced
}

// notebook reads notes as one policy and one default branch say to.
type notebook struct {
	policy *tiers.Policy
	// standing is the command for the todos that have none.
	standing string
}

func openNotebook(ctx context.Context, policy *tiers.Policy, trusted *git.Tree) (notebook, error) {
	book, from := notebook{policy: policy}, policy.Contract.Adapter.Verify
	if from.File == "" {
		return book, nil
	}
	texts, err := trusted.Read(ctx, from.File)
	if entry, _ := trusted.Entry(from.File); err == nil && entry.Mode == git.Symlink {
		// CLAUDE.md is often a link to AGENTS.md.
		from.File = path.Join(path.Dir(from.File), texts[from.File].String())
		texts, err = trusted.Read(ctx, from.File)
	}
	for _, text := range texts[from.File].Lines {
		text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "<!--"))
		if command, ok := strings.CutPrefix(text, from.Prefix); ok {
			command, _, _ = strings.Cut(command, "-->")
			book.standing = commandStep(strings.TrimSpace(command)).Command
			break
		}
	}
	return book, err
}

// active reports whether a path is a plan, todo or progress file of the policy's workflow.
func (b notebook) active(path string) bool {
	return b.policy.Holds(tiers.PlanPart, path) || b.policy.Holds(tiers.TodoPart, path) || b.policy.Holds(tiers.ProgressPart, path)
}

// todos marks as optional the checkboxes that the workflow does not take for
// todos: outside a todo file or heading, those that have no steps.
func (b notebook) todos(path string, text git.Text) []*Item {
	lines := outline(text.Lines)
	listed := map[int]bool{}
	for _, l := range under(lines, b.policy.Contract.Adapter.TodoHeadings) {
		listed[l.number] = true
	}
	items, active, todoFile := checkboxes(path, lines), b.active(path), b.policy.Holds(tiers.TodoPart, path)
	for _, item := range items {
		item.optional = item.optional || !active || len(item.Steps) == 0 && !todoFile && !listed[item.Line]
		if len(item.Steps) == 0 && b.standing != "" {
			item.Steps = []Step{{Command: b.standing, Standing: true}}
		}
	}
	return items
}
