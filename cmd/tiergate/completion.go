package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tiergate/tiergate/templates"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (completionCmd) Help() string {
	return `Put the line for your shell in its start-up file:

	eval "$(tiergate completion bash)"
	eval "$(tiergate completion zsh)"    # after compinit
	tiergate completion fish | source`
}

func (c completionCmd) Run() error {
	_, err := fmt.Print(templates.Completion(c.Shell))
	return err
}

// completeCmd answers the scripts, so that they know no command and never go stale.
type completeCmd struct {
	// Words end with the one being typed, which may be empty.
	Words []string `arg:"" optional:""`
}

func (c completeCmd) Run(parsed *kong.Context) error {
	if len(c.Words) == 0 {
		return nil
	}
	last := len(c.Words) - 1
	for _, line := range candidates(parsed.Model.Node, c.Words[:last], c.Words[last]) {
		if strings.HasPrefix(line, c.Words[last]) {
			fmt.Println(line)
		}
	}
	return nil
}

// candidates are words, each with its help after a tab. With none, the shell offers files.
func candidates(node *kong.Node, before []string, typed string) (lines []string) {
	for _, word := range before {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	values := func(prefix string, v *kong.Value) (words []string) {
		for _, word := range v.EnumSlice() {
			if word != "" {
				words = append(words, prefix+word)
			}
		}
		return words
	}
	// Bash makes three words of --flag=value.
	before = slices.DeleteFunc(slices.Clone(before), func(word string) bool { return word == "=" })
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		switch name := "--" + flag.Name; {
		case len(before) > 0 && before[len(before)-1] == name && !flag.IsBool():
			return values("", flag.Value)
		case strings.HasPrefix(typed, name+"="):
			return values(name+"=", flag.Value)
		case strings.HasPrefix(typed, "-"):
			lines = append(lines, name+"\t"+templates.OneLine(flag.Help))
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			lines = append(lines, child.Name+"\t"+templates.OneLine(child.Help))
		}
	}
	for _, argument := range node.Positional {
		lines = append(lines, values("", argument)...)
	}
	return lines
}
