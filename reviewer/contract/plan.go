package contract

import (
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// terms are what a plan asks an owner to agree to.
type terms struct {
	tier tiers.Tier
	// scope is sorted, so that reordering it is no change.
	scope tiers.Globs
}

func (t terms) equal(u terms) bool { return t.tier == u.tier && slices.Equal(t.scope, u.scope) }

func parseTerms(text git.Text, headings []string) terms {
	text = text.AsProse()
	front, _ := frontMatter(text.Lines)
	lines := outline(text.Lines)
	declaring := slices.Clone(front)
	for _, l := range lines {
		if l.fence == 0 {
			declaring = append(declaring, l.text)
		}
	}
	t := terms{tier: tiers.Declared(strings.Join(declaring, "\n"))}
	patterns := declaredScope(front)
	if len(patterns) == 0 {
		patterns = listedFiles(under(lines, headings))
	}
	for _, pattern := range patterns {
		t.scope = append(t.scope, scopeGlob(pattern))
	}
	slices.Sort(t.scope)
	t.scope = slices.Compact(t.scope)
	return t
}

var (
	scopeKey  = lazily(`(?i)^scope\s*:(.*)$`)
	scopeWord = lazily(`"([^"]*)"|'([^']*)'|((?:\{[^{}]*\}|[^,\s"'])(?:\{[^{}]*\}|[^,])*)`)
)

// declaredScope does not use a YAML parser, because the patterns that people
// write here, such as **/*.go and !gen/**, are not valid YAML without quotes.
func declaredScope(front []string) []string {
	start := slices.IndexFunc(front, scopeKey().MatchString)
	if start < 0 {
		return nil
	}
	values := []string{scopeKey().FindStringSubmatch(front[start])[1]}
	for _, text := range front[start+1:] {
		if text != "" && !strings.ContainsAny(text[:1], " \t-#]") {
			break
		}
		values = append(values, " "+strings.TrimPrefix(strings.TrimSpace(text), "- "))
	}
	for i := range values {
		values[i], _, _ = strings.Cut(values[i], " #")
	}
	list := strings.Trim(strings.Join(values, ","), " \t,")
	if inner, ok := strings.CutPrefix(list, "["); ok {
		list = strings.TrimSuffix(inner, "]")
	}
	var patterns []string
	for _, m := range scopeWord().FindAllStringSubmatch(list, -1) {
		pattern := strings.Trim(m[1]+m[2]+m[3], " \t`")
		// "scope: the billing rewrite" is a description.
		if strings.Trim(pattern, "|>-") != "" && (!strings.Contains(pattern, " ") || strings.Contains(pattern, "/")) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

var (
	// verb is what people put before a path: "Create:", "**New**", "[MODIFY]".
	verb = lazily(`(?i)^(?:\[[ x]\]\s*)?[*_\[(]*(?:new|create[ds]?|add(?:ed)?|modif(?:y|ied)|edit|update[ds]?|change[ds]?|delete[ds]?|remove[ds]?|rename[ds]?|move[ds]?|tests?|docs|files?)(?: files?)?[*_\]):]*\s+`)
	// leadingPath is a path in backticks, a link or bare, and what may join it to the next.
	leadingPath = lazily("^(?:(?:\\*\\*|\\[)?`([^`]+)`(?:\\*\\*|\\]\\([^)]*\\))?|\\[([^\\]]+)\\]\\([^)]*\\)|([^\\s,`]+))(\\s*(?:,|and\\s|to\\s|->|→)\\s*)?")
	pathLike    = lazily(`[/*]|\.[A-Za-z]\w*$|^[A-Z][a-z]+file$`)
	lineSuffix  = lazily(`(?::[\d,-]*|#L[\dL-]+|[.;])$`)
	startsWord  = lazily(`^\s+\pL`)
	negative    = lazily(`(?i)\b(?:out|not|non|no|never|unchanged|untouched|excluded)\b`)
)

// listedFiles takes only the paths that a line starts with. One that a sentence
// mentions, or that stands under "Out of scope", is not in scope.
func listedFiles(lines []line) []string {
	var paths []string
	refused := false
	for _, l := range lines {
		item := listMark().FindString(l.text)
		text := strings.TrimSpace(l.text[len(item):])
		cells := []string{text}
		if strings.HasPrefix(text, "|") {
			cells = strings.Split(text, "|")
		}
		var found []string
		for _, cell := range cells {
			if found = leadingPaths(strings.TrimSpace(cell)); found != nil {
				break
			}
		}
		if found == nil && (l.level > 0 || indent(l.text) == 0 && strings.HasSuffix(strings.TrimRight(text, "*_"), ":")) {
			refused = negative().MatchString(text)
		}
		if !refused {
			paths = append(paths, found...)
		}
	}
	return paths
}

func leadingPaths(text string) []string {
	var paths []string
	for text = strings.TrimPrefix(text, verb().FindString(text)); ; {
		m := leadingPath().FindStringSubmatch(text)
		if m == nil {
			return paths
		}
		path, bare := m[1]+m[2]+m[3], m[3] != ""
		text = text[len(m[0]):]
		if inner, bold := strings.CutPrefix(strings.TrimSuffix(path, ":"), "**"); bare && bold && !strings.HasPrefix(inner, "/") && inner != "" {
			path = strings.TrimSuffix(inner, "**")
		}
		path = lineSuffix().ReplaceAllString(path, "")
		// A bare word must be set off from what follows, or "Node.js upgrade" is a file.
		prose := bare && (strings.EqualFold(path, "n/a") || m[4] == "" && !strings.HasSuffix(m[3], ":") && startsWord().MatchString(text))
		if prose || !pathLike().MatchString(path) || strings.HasPrefix(path, "*") && bare && !strings.ContainsAny(path, "/.") {
			return paths
		}
		if paths = append(paths, path); m[4] == "" {
			return paths
		}
	}
}

// scopeGlob lets a pattern that is not valid stand for itself, so that the plan still has a scope.
func scopeGlob(pattern string) tiers.Glob {
	var glob tiers.Glob
	if glob.UnmarshalText([]byte(pattern)) == nil {
		return glob
	}
	return tiers.Glob(strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(pattern))
}

type listItem struct {
	text        string
	box, ticked bool
}

// planItems are a plan's checkboxes or, with none, its outermost list items.
func planItems(lines []line) []listItem {
	var boxes, numbered, bullets []listItem
	for _, l := range lines {
		mark := listMark().FindString(l.text)
		switch m := checkbox().FindStringSubmatch(l.text); {
		case l.fence > 0:
		case m != nil:
			boxes = append(boxes, listItem{m[2], true, m[1] != " "})
		case mark == "" || indent(l.text) > 0:
		case strings.ContainsAny(mark, ".)"):
			numbered = append(numbered, listItem{text: l.text[len(mark):]})
		default:
			bullets = append(bullets, listItem{text: l.text[len(mark):]})
		}
	}
	switch {
	case boxes != nil:
		return boxes
	case numbered != nil:
		return numbered
	}
	return bullets
}
