package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Survey is the contract as it stands in one tree, whatever changed.
type Survey struct {
	// Items are the features and the active todos, and Closed the ticked todos of finished work.
	Items, Closed []*Item
	Plans         []string
	// Standing is the workflow's own verify command, or empty.
	Standing string
	// Faults name the feature lists that cannot be read.
	Faults []string

	progress [][]line
}

// Look surveys a tree. Only the workflow's verify command comes from trusted.
func Look(ctx context.Context, policy *tiers.Policy, trusted, tree *git.Tree) (*Survey, error) {
	book, err := openNotebook(ctx, policy, trusted)
	if err != nil {
		return nil, err
	}
	s := &Survey{Standing: book.standing}
	paths := slices.DeleteFunc(slices.Clone(tree.Paths()), func(path string) bool {
		return !policy.Holds(tiers.FeaturesPart, path) && !policy.Private(path)
	})
	err = tree.Each(ctx, paths, func(path string, text git.Text) error {
		if !policy.Holds(tiers.FeaturesPart, path) {
			s.addNote(book, path, text)
			return nil
		}
		items, err := parseFeatures(path, text)
		if s.Items = append(s.Items, items...); err != nil && !errors.Is(err, errForeign) {
			s.Faults = append(s.Faults, fmt.Sprintf("%s cannot be read: %v", path, err))
		}
		return nil
	})
	nameItems(slices.Concat(s.Items, s.Closed))
	return s, err
}

func (s *Survey) addNote(book notebook, path string, text git.Text) {
	active := book.active(path)
	for _, item := range book.todos(path, text) {
		if !item.optional {
			s.Items = append(s.Items, item)
		} else if !active && item.Done && item.wording != "" {
			s.Closed = append(s.Closed, item)
		}
	}
	if isPlan(book.policy, path) {
		s.Plans = append(s.Plans, path)
	}
	if book.policy.Holds(tiers.ProgressPart, path) {
		s.progress = append(s.progress, outline(text.Lines))
	}
}

var labelled = lazily(`^[*_]*(\pL[\pL -]{2,24})[*_]*:[*_]*\s*(.*)$`)

// Progress returns, masked, what each progress note last says under any of the
// headings. In plain text a "Known issues:" line is a heading too.
func (s *Survey) Progress(headings ...string) []string {
	wanted := func(text string) bool {
		return slices.ContainsFunc(headings, func(h string) bool { return letters(h) == letters(text) })
	}
	var said []string
	for _, note := range s.progress {
		var last []string
		inside := false
		for _, l := range note {
			mark := listMark().FindString(l.text)
			text := strings.TrimSpace(l.text[len(mark):])
			m := labelled().FindStringSubmatch(text)
			if l.level > 0 {
				m = []string{text, text, ""}
			}
			if m != nil && l.fence == 0 && (mark == "" || !inside || wanted(m[1])) {
				if inside, text = wanted(m[1]), m[2]; inside {
					last = nil
				}
			}
			if inside && text != "" && !strings.EqualFold(letters(text), "none") {
				last = append(last, shown(text))
			}
		}
		said = append(said, last...)
	}
	return said
}
