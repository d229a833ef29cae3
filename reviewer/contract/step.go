package contract

import (
	"fmt"
	"strings"
)

// Step is one way to verify an item. It has a command, prose, or both.
type Step struct {
	Command string
	// Expect are the strings that the command's output must hold.
	Expect []string
	// Prose is what only a person can check.
	Prose string
	// Standing marks the workflow's one command for all todos, which passes by its exit status.
	Standing bool
}

var (
	// label is "Verify:" or "Expect:" in bold, in backticks or bare, after any bullet.
	label = lazily("(?i)^[\\s>]*(?:(?:[-*+]|\\d+[.)])\\s+)?[*_]*(`?)(verif(?:y|ication)|expect(?:ed)?(?: output)?)(`?)[*_]*\\s*[:：](?:\\*\\*|__|[*_](?:\\s|$))?(.*)$")
	// laterLabel is one in the middle of a line, with the punctuation that leads to it.
	laterLabel = lazily(`(?i)\s+(?:[—–→-]+\s+)?([*_]*(?:verify|expect(?:ed)?)[*_]*:)`)
	codeSpan   = lazily("```(.+?)```|``(.+?)``|`([^`]+)`")
	// aside is what may follow a command without asking for more.
	aside    = lazily(`^[\s.,;*_]*(?i:\(?(?:passes|succeeds|exits(?: with)? 0)\)?)?[\s.]*$`)
	sentence = lazily(`^(?:[A-Z][a-z]+\s|(?i:manual|by hand|n/a|none|tbd|todo)\b)`)
)

// cutLabel reports whether a line starts with a label, and whether that is Expect.
func cutLabel(line string) (value string, expect, ok bool) {
	if m := boldLine().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
		line = m[1]
	}
	m := label().FindStringSubmatch(line)
	if m == nil {
		return "", false, false
	}
	value = m[4]
	if m[1] != "" && m[3] == "" {
		// The backtick closes right after the colon, or else around the value too.
		var closed bool
		if value, closed = strings.CutPrefix(value, "`"); !closed {
			value = "`" + strings.TrimSpace(value)
		}
	}
	return strings.TrimSpace(value), strings.EqualFold(m[2][:1], "e"), true
}

// splitLabels cuts a line before each label that stands outside quotes and backticks.
func splitLabels(line string) []string {
	var parts []string
	var from, scanned int
	var quote byte
	for _, at := range laterLabel().FindAllStringSubmatchIndex(line, -1) {
		for ; scanned < at[0]; scanned++ {
			switch b := line[scanned]; {
			case b == quote:
				quote = 0
			case quote == 0 && (b == '`' || b == '"' || b == '\'' && scanned > 0 && line[scanned-1] == ' '):
				quote = b
			}
		}
		if quote == 0 {
			parts, from = append(parts, line[from:at[0]]), at[2]
		}
	}
	return append(parts, line[from:])
}

func spanText(match []string) string { return strings.TrimSpace(match[1] + match[2] + match[3]) }

// commandStep reads the value of a Verify label. Words after a command in
// backticks may ask for more than it proves, so they are left to a person.
func commandStep(value string) Step {
	if m := codeSpan().FindStringSubmatch(value); m != nil {
		before, after, _ := strings.Cut(value, m[0])
		if lead := strings.ToLower(strings.Trim(before, " *_:")); lead == "" || lead == "run" {
			step := Step{Command: strings.TrimPrefix(spanText(m), "$ ")}
			if !aside().MatchString(after) {
				step.Prose = value
			}
			return step
		}
	}
	if sentence().MatchString(value) {
		return Step{Prose: value}
	}
	return Step{Command: strings.TrimPrefix(value, "$ ")}
}

// expected reads the value of an Expect label.
func expected(value string) []string {
	var all []string
	for _, m := range codeSpan().FindAllStringSubmatch(value, -1) {
		if text := spanText(m); text != "" {
			all = append(all, text)
		}
	}
	if all != nil {
		return all
	}
	for _, quote := range []string{`"`, `'`, "**"} {
		if inner, ok := strings.CutPrefix(value, quote); ok && strings.HasSuffix(inner, quote) && strings.Count(inner, quote) == 1 {
			value = strings.TrimSuffix(inner, quote)
		}
	}
	if strings.TrimSpace(value) == "" {
		return nil
	}
	return []string{value}
}

// addExpect gives an expectation to the last command. With none, it is for a person.
func addExpect(steps []Step, want []string) []Step {
	if len(want) == 0 {
		return steps
	}
	if n := len(steps) - 1; n >= 0 && steps[n].Command != "" {
		steps[n].Expect = append(steps[n].Expect, want...)
		return steps
	}
	return append(steps, Step{Prose: "Expect: " + strings.Join(want, ", ")})
}

// wordingOf is the steps in a form that their formatting does not change.
func wordingOf(steps []Step) string {
	var wording strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&wording, "%q %q %q\n", s.Command, s.Expect, s.Prose)
	}
	return wording.String()
}
