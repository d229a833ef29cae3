package reviewer

import (
	"regexp"
	"strings"
)

// absence is a claim that a name is missing, which a diff alone cannot show.
type absence string

const (
	undefined absence = "undefined"
	unused    absence = "unused"
)

var (
	identifier = regexp.MustCompile(`^[\pL_$][\pL\d_$]*$`)
	importLine = regexp.MustCompile(`^(import|from|use|using|require)\b|^(const|let|var)\b.*\brequire\(`)
	// inert is a comment or a string, where a name is neither defined nor used.
	inert = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|(^|\s)(//|#|/?\*|--).*`)
)

// refuted reports whether the rest of the file disproves the claim beyond doubt.
// Whatever turns on scope or order is left to the challenge.
func (a absence) refuted(symbol string, lines []string, at spot) bool {
	if at.removed || !identifier.MatchString(symbol) {
		return false
	}
	name := regexp.QuoteMeta(symbol)
	mention := regexp.MustCompile(`(^|[^\pL\d_$.])` + name + `($|[^\pL\d_$])`)
	defines := regexp.MustCompile(`^((export|default|async|pub|public|static|abstract)\s+)*(func|def|class|function|fn|type|interface|enum|struct|const|let|var)\s+` + name + `\b|^` + name + `\s*(:[^=]*)?=[^=]`)

	importing := false
	for i, line := range lines {
		// An import runs on over the indented lines that follow it.
		if line != "" && line[0] != ' ' && line[0] != '\t' {
			importing = importLine.MatchString(line)
		}
		if at.Start <= i && i < at.End || !strings.Contains(line, symbol) {
			continue
		}
		code := inert.ReplaceAllString(line, " ")
		switch {
		case a == undefined && importing && imports(line, code, symbol, mention):
			return true
		case a == undefined && defines.MatchString(code) && (i < at.Start || startsIndented(lines[at.Start])):
			return true
		case a == unused && !importing && mention.MatchString(code) && !defines.MatchString(code) && !startsIndented(lines[at.Start]):
			return true
		}
	}
	return false
}

func startsIndented(line string) bool { return strings.TrimLeft(line, " \t") != line }

var (
	pythonSource = regexp.MustCompile(`^from\s+\S+`)
	renamedAway  = regexp.MustCompile(`[\pL\d_$.]+\s+as\s`)
)

// imports reports whether a line of an import brings symbol into scope.
func imports(line, code, symbol string, mention *regexp.Regexp) bool {
	if path := strings.TrimSpace(strings.TrimPrefix(line, "import ")); strings.HasPrefix(path, `"`) && !strings.HasSuffix(path, ";") {
		return path == `"`+symbol+`"` || strings.HasSuffix(path, "/"+symbol+`"`) // Go names a package by its path
	}
	return mention.MatchString(renamedAway.ReplaceAllString(pythonSource.ReplaceAllString(code, ""), " "))
}
