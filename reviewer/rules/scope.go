package rules

import (
	"encoding"
	"fmt"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// scope is the changes that a rule is for. An empty list sets no condition.
type scope struct {
	// folder confines the rule. The book's index sees to that, not covers.
	folder string
	// base is a folder from which patterns count, as they also do from the root.
	base             string
	include, exclude []pattern
	tiers            []tiers.Tier
	dims             []tiers.Dimension
	// topic is a condition that only the model can judge.
	topic string
}

// pattern is a path pattern as written, with all that its author may have meant.
type pattern struct {
	text     string
	readings tiers.Globs
}

func (b *Book) readScope(src *source, folder string) *scope {
	s := &scope{
		folder: folder, base: folder,
		tiers: readWords[tiers.Tier](b, src, "tiers"),
		dims:  readWords[tiers.Dimension](b, src, "dimensions"),
	}
	if src.front.alwaysApply("true") {
		return s
	}
	valid := true
	for _, it := range src.front.patterns() {
		text, negated := strings.CutPrefix(it.text, "!")
		switch p := (pattern{text, readings(text)}); {
		case len(p.readings) == 0:
			valid = false
			b.warn(src.path, it.line, "%.80q is not a valid path pattern, so the rule loads for every path", it.text)
		case negated:
			s.exclude = append(s.exclude, p)
		default:
			s.include = append(s.include, p)
			b.patterns = append(b.patterns, written{src.path, it.line, folder, p})
		}
	}
	if !valid {
		s.include, s.exclude = nil, nil
	}
	return s
}

// readWords drops the whole list for one bad word, which may have meant anything.
func readWords[T ~string, P interface {
	*T
	encoding.TextUnmarshaler
}](b *Book, src *source, key string) []T {
	var words []T
	items := src.front.list(key)
	for _, it := range items {
		var word T
		if err := P(&word).UnmarshalText([]byte(it.text)); err != nil {
			b.warn(src.path, it.line, "%v; the rule loads for all %s", err, key)
			continue
		}
		words = append(words, word)
	}
	if len(words) < len(items) {
		return nil
	}
	return words
}

// readings takes the widest of the tools' views of a pattern. It is empty for
// one that is not valid.
func readings(text string) tiers.Globs {
	texts := []string{text}
	if fields := strings.Fields(text); len(fields) > 1 {
		// "*.ts *.tsx" and "{ts, tsx}" are both common.
		texts = append(texts, strings.ReplaceAll(text, ", ", ","))
		if !strings.Contains(text, "{") {
			texts = append(texts, fields...)
		}
	}
	var globs tiers.Globs
	for _, text := range texts {
		if !strings.Contains(strings.TrimSuffix(text, "/"), "/") && text != "" {
			text = "**/" + text
		}
		text = strings.ReplaceAll(text, "**.", "**/*.")
		// Web frameworks name folders "[id]".
		for _, reading := range []string{text, strings.ReplaceAll(text, "[", `\[`)} {
			var glob tiers.Glob
			if err := glob.UnmarshalText([]byte(reading)); err != nil || glob.Negated() {
				return nil
			}
			if !slices.Contains(globs, glob) {
				globs = append(globs, glob)
			}
		}
	}
	return globs
}

func (p pattern) matches(base, file string) bool {
	return p.readings.Match(file) || base != "" && within(base, file) && p.readings.Match(below(base, file))
}

func (s *scope) covers(file string, tier tiers.Tier, dims []tiers.Dimension) bool {
	matches := func(p pattern) bool { return p.matches(s.base, file) }
	asked := func(d tiers.Dimension) bool { return slices.Contains(dims, d) }
	return (len(s.tiers) == 0 || slices.Contains(s.tiers, tier)) &&
		(len(s.dims) == 0 || slices.ContainsFunc(s.dims, asked)) &&
		(len(s.include) == 0 || slices.ContainsFunc(s.include, matches)) &&
		!slices.ContainsFunc(s.exclude, matches)
}

// conditions is what still holds of a file's scope when another imports it:
// what it says of itself, but not where it lies.
func (s *scope) conditions() *scope {
	own := *s
	own.folder, own.topic = "", ""
	return &own
}

func (s *scope) narrowness() int {
	switch {
	case len(s.include)+len(s.exclude) > 0:
		return 3
	case len(s.tiers)+len(s.dims) > 0:
		return 2
	case s.topic != "":
		return 1
	}
	return 0
}

func (s *scope) String() string {
	text := "all files"
	if s.folder != "" {
		text += " under " + s.folder + "/"
	}
	text += clause(" matching ", s.include) + clause(" except ", s.exclude) + clause(" at tier ", s.tiers) + clause(", for the dimension ", s.dims)
	if s.topic != "" {
		text += fmt.Sprintf(", where the change concerns %.200q", s.topic)
	}
	return text
}

func (p pattern) String() string { return p.text }

func clause[T pattern | tiers.Tier | tiers.Dimension](lead string, items []T) string {
	var b strings.Builder
	for _, it := range items {
		fmt.Fprint(&b, lead, it)
		lead = " or "
	}
	return b.String()
}
