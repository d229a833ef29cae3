package contract

import (
	"encoding/json"
	"maps"
	"strings"
)

var (
	stepLead = lazily(`(?i)^(?:step \d+\s*[:.)-]\s*|\d+[.)]\s+)?(?:(?:run|command|execute)\s*:\s*|run\s+)?`)
	// program asks more of the names that are also English verbs: "test login" would exit 0.
	program = lazily(`^(?:\$ |\./\S|[\w./-]+\.sh(?:\s|$)|go (?:test|run|build|vet)\b|make [\w:.-]+$|test -\w |` +
		`(?:sh|bash|curl|grep|npm|npx|pnpm|yarn|bun|deno|node|python3?|uv|poetry|cargo|mvn|gradle|dotnet|bundle|docker) \S|(?:pytest|rspec|tox)(?:\s|$))`)
	quoted  = lazily(`"[^"]*"|'[^']*'`)
	english = lazily(`\s(?:and|or|the|an?|to|is|are|that|with|without|should|must|returns?|shows?|passes|succeeds|works|starts|runs)(?:[\s.,]|$)`)
)

func looksRunnable(text string) bool {
	return program().MatchString(text) && !english().MatchString(quoted().ReplaceAllString(text, ""))
}

// addTextStep reads a step that is a string. Most are prose, even after
// "Verify:", so one is a command only in backticks or if it plainly is one.
func addTextStep(steps []Step, text string) []Step {
	parts := splitLabels(strings.TrimPrefix(text, stepLead().FindString(text)))
	_, expecting, _ := cutLabel(parts[len(parts)-1])
	for _, part := range parts {
		value, expect, labelled := cutLabel(part)
		if !labelled {
			value = strings.TrimSpace(part)
		}
		switch step := commandStep(value); {
		case expect:
			steps = addExpect(steps, expected(value))
		case labelled && expecting && step.Command != "" && !english().MatchString(value):
			steps = append(steps, step) // written as a todo is, with both labels
		case looksRunnable(value), strings.HasPrefix(value, "`") && isCommand(step, value != text):
			steps = append(steps, step)
		default:
			steps = append(steps, Step{Prose: strings.TrimSpace(part)})
		}
	}
	return steps
}

// isCommand keeps "`Save` is disabled" from being run.
func isCommand(s Step, introduced bool) bool {
	return s.Command != "" && (s.Prose == "" || introduced && looksRunnable(s.Command))
}

// fields are the members of a JSON object.
type fields map[string]json.RawMessage

// text returns the first of the keys that holds a string or a number.
func (f fields) text(keys ...string) string {
	for _, key := range keys {
		var text string
		var number json.Number
		if json.Unmarshal(f[key], &text) == nil && strings.TrimSpace(text) != "" {
			return strings.TrimSpace(text)
		}
		if json.Unmarshal(f[key], &number) == nil && number != "" {
			return number.String()
		}
	}
	return ""
}

// step is the command that an object names, if any, and what it expects.
func (f fields) step() Step {
	command := f.text("command", "run", "cmd", "verify")
	if command == "" {
		return Step{}
	}
	step := commandStep(command)
	if want := f.text("expect", "expected"); want != "" {
		step.Expect = []string{want}
	}
	return step
}

// addStep also returns the step's wording, in a form that formatting does not change.
func addStep(steps []Step, raw json.RawMessage) ([]Step, string) {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		if text = strings.TrimSpace(text); text == "" {
			return steps, ""
		}
		return addTextStep(steps, text), text
	}
	var object fields
	if json.Unmarshal(raw, &object) == nil {
		// A step's own tick is bookkeeping, not wording.
		maps.DeleteFunc(object, func(key string, _ json.RawMessage) bool {
			return key == "status" || key == "passes" || key == "passed" || key == "done"
		})
		raw, _ = json.Marshal(object) // it was JSON a moment ago
	}
	wording, step := canonical(raw), object.step()
	if step.Command == "" && step.Prose == "" {
		if step.Prose = object.text("step", "description", "text", "action", "name"); step.Prose == "" {
			step.Prose = wording
		}
	}
	return append(steps, step), wording
}

func canonical(raw json.RawMessage) string {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return string(raw)
	}
	sorted, _ := json.Marshal(value) // it was JSON a moment ago
	return string(sorted)
}
