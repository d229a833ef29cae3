package contract

import (
	"path"
	"slices"
	"strings"
)

var (
	planLine   = lazily("(?i)^[\\s>#*_`+\ufeff-]*plan[*_`\\s]*:[*_\\s]*(.*)$")
	linkTarget = lazily(`\[[^\]]*\]\(([^)\s]+)\)`)
	blobURL    = lazily(`^\S*/blob/`)
	slugAffix  = lazily(`^(?:plan|todos?|progress)[._-]|[._-](?:plan|todos?|progress)$`)
)

// NamedPlan is the values of a body's "Plan:" lines, sorted, one a line.
func NamedPlan(body string) string { return strings.Join(namedPlans(strings.Split(body, "\n")), "\n") }

func namedPlans(lines []string) []string {
	var names []string
	for _, text := range lines {
		m := planLine().FindStringSubmatch(strings.TrimSpace(text))
		if m == nil {
			continue
		}
		value, _, _ := strings.Cut(m[1], "<!--")
		for name := range strings.SplitSeq(linkTarget().ReplaceAllString(value, "$1"), ",") {
			if span := codeSpan().FindStringSubmatch(name); span != nil {
				name = spanText(span)
			} else if end := strings.Index(name, ".md "); end >= 0 {
				name = name[:end+len(".md")]
			}
			name, _, _ = strings.Cut(name, "#")
			if name = strings.TrimRight(strings.Trim(name, " \t`*\"'<>"), "."); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// slug is the name that a plan shares with its todo and progress files.
func slug(file string) string {
	file = strings.ToLower(file)
	name := path.Base(file)
	for _, ext := range []string{".md", ".markdown", ".txt"} {
		name = strings.TrimSuffix(name, ext)
	}
	if slices.Contains([]string{"plan", "todo", "todos", "progress", "index", "readme"}, name) && strings.Contains(file, "/") {
		return path.Base(path.Dir(file))
	}
	return slugAffix().ReplaceAllString(name, "")
}

// resolve finds the plans that a name means: by path, by the end of a link, or else by slug.
func resolve(name string, plans []string) []string {
	name = strings.ToLower(strings.TrimPrefix(name, blobURL().FindString(name)))
	exact := slices.DeleteFunc(slices.Clone(plans), func(plan string) bool {
		return !strings.HasSuffix("/"+name, "/"+strings.ToLower(plan))
	})
	if len(exact) > 0 {
		return exact
	}
	return sameSlug(name, plans)
}

func sameSlug(file string, plans []string) []string {
	want := slug(file)
	return slices.DeleteFunc(slices.Clone(plans), func(plan string) bool { return slug(plan) != want })
}
