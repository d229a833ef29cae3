package app

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/tiergate/tiergate/tiers"
)

const commandWord = "/tiergate"

// command is one "/tiergate VERB REST" line.
type command struct{ verb, rest string }

func (c command) overrides() bool { return tiers.Kind(c.verb) == tiers.Override }

// MayCommand is a quick test that is true of every text with a command in it.
func MayCommand(body string) bool { return strings.Contains(strings.ToLower(body), commandWord) }

// parseCommands finds the lines that start with the command word and that a
// reader sees as the writer's own words: not quoted, fenced, listed or hidden.
func parseCommands(body string) []command {
	const most = 10
	if !MayCommand(body) {
		return nil
	}
	source := []byte(strings.TrimPrefix(body, "\ufeff"))
	var commands []command
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		// A line inside a code span or an HTML comment starts no text of the paragraph itself.
		own := map[int]bool{}
		for inline := block.FirstChild(); inline != nil; inline = inline.NextSibling() {
			if words, ok := inline.(*ast.Text); ok {
				own[words.Segment.Start] = true
			}
		}
		for _, line := range block.Lines().Sliced(0, block.Lines().Len()) {
			line = line.TrimLeftSpace(source)
			words := append(strings.Fields(string(line.Value(source))), "help")
			if own[line.Start] && strings.EqualFold(words[0], commandWord) && len(commands) < most {
				verb := strings.ToLower(strings.TrimRight(words[1], ":.,!"))
				commands = append(commands, command{verb, strings.Join(words[min(2, len(words)-1):len(words)-1], " ")})
			}
		}
	}
	return commands
}
