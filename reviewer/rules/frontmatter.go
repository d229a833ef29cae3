package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// frontMatter is the keys at the top of a rule file. It is not read as YAML:
// what Cursor writes is none, and YAML gives "*", "!" and "{" at the start of a
// pattern meanings of its own.
type frontMatter struct {
	// lines is how many lines it takes, with both rulers.
	lines  int
	fields []field
}

type field struct {
	key  string
	line int
	// values are the rest of the key's line and the lines that continue it.
	values []string
}

var keyLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?([A-Za-z][\w-]*)["']?\s*:(.*)`) })

func readFrontMatter(lines []string) frontMatter {
	if len(lines) == 0 || strings.TrimSpace(lines[0]) != "---" {
		return frontMatter{}
	}
	var fields []field
	for i, line := range lines[1:] {
		bare := strings.TrimSpace(line)
		switch m := keyLine().FindStringSubmatch(line); {
		case strings.TrimRight(line, " \t") == "---":
			if len(fields) == 0 && i > 0 {
				return frontMatter{}
			}
			return frontMatter{lines: i + 2, fields: fields}
		case bare == "" || bare[0] == '#':
		case m != nil:
			fields = append(fields, field{strings.ToLower(m[1]), i + 2, []string{strings.TrimSpace(m[2])}})
		case len(fields) > 0 && strings.ContainsAny(line[:1], " \t-]"):
			last := &fields[len(fields)-1]
			last.values = append(last.values, bare)
		default:
			// Prose between two rulers is rule text and must not be dropped.
			return frontMatter{}
		}
	}
	return frontMatter{}
}

// item is one value of a list, with the line of its key.
type item struct {
	text string
	line int
}

// list reads keys as a YAML list of either style or as a comma-separated string.
func (f frontMatter) list(keys ...string) []item {
	var items []item
	for _, fd := range f.fields {
		if !slices.Contains(keys, fd.key) {
			continue
		}
		values := make([]string, len(fd.values))
		for i, value := range fd.values {
			value, _, _ = strings.Cut(" "+value, " #")
			values[i] = strings.TrimPrefix(strings.TrimSpace(value)+" ", "- ")
		}
		joined := strings.Trim(strings.Join(values, ","), ", ")
		if strings.HasPrefix(joined, "[") && strings.HasSuffix(joined, "]") {
			joined = joined[1 : len(joined)-1]
		}
		for _, text := range splitCommas(joined) {
			if text = strings.Trim(text, " \t\"'`"); !isBlank(text) {
				items = append(items, item{text, fd.line})
			}
		}
	}
	return items
}

// isBlank covers YAML's ways to say nothing, and its marks for a block of text.
func isBlank(value string) bool {
	return strings.Trim(value, "|>+-~") == "" || value == "null"
}

// splitCommas leaves "{a,b}" whole.
func splitCommas(text string) []string {
	var parts []string
	start, open := 0, 0
	for i, c := range text {
		switch {
		case c == '{':
			open++
		case c == '}' && open > 0:
			open--
		case c == ',' && open == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func (f frontMatter) patterns() []item { return f.list("paths", "globs", "applyto") }

func (f frontMatter) alwaysApply(value string) bool {
	return slices.ContainsFunc(f.list("alwaysapply"), func(it item) bool { return strings.EqualFold(it.text, value) })
}

func (f frontMatter) description() string {
	var lines []string
	for _, fd := range f.fields {
		if fd.key == "description" {
			lines = slices.DeleteFunc(slices.Clone(fd.values), isBlank)
		}
	}
	return strings.Trim(strings.Join(lines, " "), `"' `)
}

// manual is true of a Cursor rule that applies only where someone names it.
func (f frontMatter) manual() bool {
	return f.alwaysApply("false") && !f.alwaysApply("true") && f.description() == "" &&
		len(f.patterns())+len(f.list("tiers", "dimensions")) == 0
}

// topic is the description of a Cursor rule that has nothing else to go by.
// Cursor lets its agent ask for such a rule; the reviewer cannot ask.
func (f frontMatter) topic(k kind) string {
	if k != cursorFile || f.alwaysApply("true") || len(f.patterns()) > 0 {
		return ""
	}
	return f.description()
}
