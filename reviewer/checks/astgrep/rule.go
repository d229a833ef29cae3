package astgrep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
)

// Rule is one document of a rule file.
type Rule struct {
	ID       string   `json:"id"`
	Message  string   `json:"message"`
	Note     string   `json:"note"`
	Severity string   `json:"severity"`
	Files    []string `json:"files"`
	Ignores  []string `json:"ignores"`

	keys map[string]json.RawMessage
}

// ReadRules returns the rules of a file that are not switched off. Only the
// program can tell whether they mean anything.
func ReadRules(text string) (rules []*Rule, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text + "\n"))
	for documents := 0; ; {
		var document yaml.MapSlice
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && documents == 0:
			return nil, errors.New("it holds no rule")
		case errors.Is(err, io.EOF):
			return rules, nil
		case err != nil:
			return nil, errors.New(yaml.FormatError(err, false, false))
		case len(document) == 0:
			continue
		}
		documents++
		data, err := yaml.MarshalWithOptions(document, yaml.JSON())
		if err != nil {
			return nil, err
		}
		rule := &Rule{}
		if err := errors.Join(json.Unmarshal(data, rule), json.Unmarshal(data, &rule.keys)); err != nil {
			return nil, err
		}
		if rule.keys["rule"] == nil || rule.keys["language"] == nil {
			return nil, fmt.Errorf("document %d needs both rule and language", documents)
		}
		for _, glob := range slices.Concat(rule.Files, rule.Ignores) {
			if !doublestar.ValidatePattern(glob) {
				return nil, fmt.Errorf("%q is not a valid path pattern", glob)
			}
		}
		if rule.Severity != "off" {
			rules = append(rules, rule)
		}
	}
}

// covers applies the rule's own files and ignores, in which "*" also matches "/".
func (r *Rule) covers(path string) bool {
	flat := strings.NewReplacer("**/", "{,*\x00}", "/", "\x00")
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated(flat.Replace(strings.TrimPrefix(glob, "./")), strings.ReplaceAll(path, "/", "\x00"))
	}
	return (len(r.Files) == 0 || slices.ContainsFunc(r.Files, matches)) && !slices.ContainsFunc(r.Ignores, matches)
}

// numbered is the rule as the program gets it: for every file, never an error
// that would change the exit status, and under an id that no other rule has.
func (r *Rule) numbered(n int) ([]byte, error) {
	keys := map[string]json.RawMessage{"id": fmt.Appendf(nil, `"%d"`, n)}
	for key, value := range r.keys {
		if !slices.Contains([]string{"id", "files", "ignores", "severity"}, key) {
			keys[key] = value
		}
	}
	return json.Marshal(keys)
}
