package modeltest

import (
	"encoding/json"
	"regexp"
	"strings"
)

// flagged is how a test marks a faulty line: "BUG", or "BUG(minor ux)".
var flagged = regexp.MustCompile(`BUG(?:\((\w+)(?: (\w+))?\))?`)

// Reviewer is a script that reviews by marks in the code, so that a test decides
// what is found by what it commits.
//
//   - An added line with BUG is a finding, major and reliability unless it says otherwise.
//   - The challenge refutes a finding whose line has BOGUS.
//   - A finding is fixed by an added line with FIX, or by deleting its line and adding no new BUG.
func Reviewer(call Call) Reply {
	answers := []map[string]string{}
	key := "answers"
	switch call.Name {
	case "findings":
		key = "findings"
		for _, l := range changedLines(call.User) {
			if m := flagged.FindStringSubmatch(l.text); m != nil && l.added {
				answers = append(answers, Finding(l.path, l.text, m[1], m[2]))
			}
		}
	case "challenge":
		for id, quote := range findingsIn(call.User) {
			verdict := "stands"
			if strings.Contains(quote, "BOGUS") {
				verdict = "wrong"
			}
			answers = append(answers, map[string]string{"id": id, "reason": "The code shows it.", "verdict": verdict})
		}
	case "recheck":
		_, changes, _ := strings.Cut(call.User, "\nWHAT THE AUTHOR CHANGED")
		for id, quote := range findingsIn(call.User) {
			answers = append(answers, recheck(id, quote, changedLines(changes)))
		}
	case "plan_review":
		key = "findings"
	}
	return JSON(key, answers...)
}

// JSON is the reply {key: items}.
func JSON(key string, items ...map[string]string) Reply {
	data, _ := json.Marshal(map[string][]map[string]string{key: append([]map[string]string{}, items...)}) // strings always encode
	return Reply{Content: string(data)}
}

// Finding is a valid finding on a quoted line. An empty severity is major, and
// an empty dimension reliability.
func Finding(path, quote, severity, dimension string) map[string]string {
	f := map[string]string{
		"path": path, "quote": quote, "title": "Faulty " + strings.Join(strings.Fields(flagged.ReplaceAllString(quote, "")), "_"),
		"detail": "It fails when it runs.", "fix": "Make it work.", "suggestion": "",
		"severity": "major", "dimension": "reliability", "rule": "", "absence": "none", "symbol": "",
	}
	if severity != "" {
		f["severity"] = severity
	}
	if dimension != "" {
		f["dimension"] = dimension
	}
	return f
}

type line struct {
	path, text string
	added      bool
}

var header = regexp.MustCompile(`^FILE (.*?)( \((new|deleted|moved from|made|symbolic|submodule|no longer|line ends).*\))?( \[part .*)?$`)

func changedLines(diff string) []line {
	var lines []line
	path := ""
	for text := range strings.SplitSeq(diff, "\n") {
		if m := header.FindStringSubmatch(text); m != nil {
			path = m[1]
		} else if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
			lines = append(lines, line{path, text[1:], text[0] == '+'})
		}
	}
	return lines
}

var exhibited = regexp.MustCompile(`(?m)^FINDING (\w+) .*\n(?:(?:title|detail|rule).*\n)*(?:> (.*))?`)

func findingsIn(prompt string) map[string]string {
	quotes := map[string]string{}
	for _, m := range exhibited.FindAllStringSubmatch(prompt, -1) {
		quotes[m[1]] = m[2]
	}
	return quotes
}

func recheck(id, quote string, changes []line) map[string]string {
	answer := map[string]string{"id": id, "reason": "The change shows it.", "status": "open", "path": "", "quote": ""}
	var fix *line
	for _, l := range changes {
		if l.added && strings.Contains(l.text, "FIX") {
			fix = &l
			break
		}
		if !l.added && l.text == quote {
			fix = &l
		} else if l.added && fix != nil && l.path == fix.path && flagged.MatchString(l.text) && strings.Fields(l.text)[0] == strings.Fields(quote)[0] {
			fix = nil
		}
	}
	if fix != nil {
		answer["status"], answer["path"], answer["quote"] = "fixed", fix.path, fix.text
	}
	return answer
}
