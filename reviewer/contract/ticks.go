package contract

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// compareTodos also reads the notes of finished work, since the change that
// ticks the last todo often moves its file there.
func (c *Contract) compareTodos(ctx context.Context) error {
	book := notebook{policy: c.in.Policy}
	files := slices.DeleteFunc(slices.Clone(c.in.Change.Files), func(f *git.File) bool {
		return !slices.ContainsFunc(f.Names(), c.in.Policy.Private)
	})
	if !slices.ContainsFunc(files, func(f *git.File) bool { return slices.ContainsFunc(f.Names(), book.active) }) {
		return nil
	}
	book, err := openNotebook(ctx, c.in.Policy, c.in.Trusted)
	if err != nil {
		return err
	}
	var before, after []*Item
	for _, f := range files {
		if (f.New.TooLarge || f.New.Binary) && book.active(f.Path) {
			c.raise(tiers.Finding{
				Rule: tiers.ContractRules + "note-unreadable", Path: f.Path, AlwaysBlocks: true, Code: tiers.Digest("unreadable", f.New.Blob),
				Title: "A note cannot be read", Detail: "It is too large or is not text, so its todos and scope cannot be checked.",
				Fix: "Save it as plain UTF-8 text of an ordinary size." + orWaive,
			})
		}
		before = append(before, within(f, book.todos(f.Old.Path, f.Old.Text))...)
		if c.in.Policy.Private(f.Path) {
			items := within(f, book.todos(f.Path, f.New.Text))
			c.hasTodo = c.hasTodo || slices.ContainsFunc(items, func(i *Item) bool { return !i.optional })
			after = append(after, items...)
		}
	}

	p := pair(before, after)
	p.inFileBy(func(i *Item) string { return i.Text })
	p.by(func(i *Item) string { return i.Text })
	p.inFileBy(func(i *Item) string { return i.wording })
	// A todo with a command that vanishes while a ticked one appears was rewritten, title and all.
	p.before = slices.DeleteFunc(p.before, func(old *Item) bool { return old.Done || old.wording == "" })
	p.after = slices.DeleteFunc(slices.Clone(after), func(item *Item) bool { return !item.Done })
	p.inFileBy(func(*Item) string { return "any" })
	for _, item := range after {
		c.judgeTodo(p.was[item], item)
	}
	return nil
}

func (c *Contract) judgeTodo(old, item *Item) {
	// Once a checkbox has had steps, taking them away does not stop it being a todo.
	wasTodo := old != nil && !old.optional && (old.wording != "" || !notebook{policy: c.in.Policy}.active(item.Path))
	if item.optional && !wasTodo || !moved(old, item) {
		return
	}
	c.claims, c.hasTodo = append(c.claims, item), true
	switch {
	case !item.Done:
	case old != nil && weakened(old, item):
		c.raiseAt(item, tiers.Finding{
			Rule: tiers.ContractRules + "todo-weakened", AlwaysBlocks: true, Code: tiers.Digest("weakened", old.digest(), item.digest()),
			Title:  "A ticked todo's verification changed",
			Detail: fmt.Sprintf("%q is called done in the same change that rewrites how it is verified. It was: %s", shown(old.Text), shown(describe(old.Steps))),
			Fix:    "Restore its `Verify:` and `Expect:` lines, and make the code meet them." + orWaive,
		})
	case len(item.Steps) == 0 || slices.ContainsFunc(item.Steps, func(s Step) bool { return s.Command != "" }) && !expects(item.Steps):
		c.raiseAt(item, tiers.Finding{
			Rule: tiers.UnverifiableRule, Code: item.digest(),
			Title:  "A ticked todo cannot be verified",
			Detail: fmt.Sprintf("%q is called done without both a `Verify:` command and an `Expect:` string.", shown(item.Text)),
			Fix:    "Write both under it, untick it, or have an owner check it and comment `/tiergate verified ID NOTE`.",
		})
	}
}

func expects(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return len(s.Expect) > 0 || s.Standing })
}

// weakened allows only what is surely as strict: every old command is still
// there, expecting at least what it did. Prose may become a command only in a
// change that does not also tick it.
func weakened(old, item *Item) bool {
	kept := map[[2]string]string{}
	for _, s := range item.Steps {
		kept[[2]string{s.Command, s.Prose}] += strings.Join(s.Expect, "\x00") + "\x00"
	}
	return slices.ContainsFunc(old.Steps, func(s Step) bool {
		now, ok := kept[[2]string{s.Command, s.Prose}]
		return !s.Standing && (!ok || slices.ContainsFunc(s.Expect, func(want string) bool { return !strings.Contains(now, want) }))
	})
}

func describe(steps []Step) string {
	var parts []string
	for _, s := range steps {
		text := s.Prose
		if text == "" {
			text = "`" + s.Command + "`"
		}
		if len(s.Expect) > 0 {
			text += fmt.Sprintf(", expecting %q", strings.Join(s.Expect, ", "))
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}
