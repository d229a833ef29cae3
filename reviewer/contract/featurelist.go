package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// errForeign is for a file with a feature list's name and other content, such as feature flags.
var errForeign = errors.New("no entry has a description and a status of passing or failing")

// doneWords go beyond "passing", or writing "done" would claim a feature unseen.
var doneWords = strings.Fields("passing passed passes pass done complete completed verified implemented true yes")

var ourKeys = lazily(`"passes"\s*:|"verification_steps"\s*:`)

// member is one value of a JSON array or object, and the offset at which it starts.
type member struct {
	key   string
	raw   json.RawMessage
	start int
}

// members walks a value that is known to be valid JSON. A scalar has none.
func members(of member) []member {
	var all []member
	decoder := json.NewDecoder(bytes.NewReader(of.raw))
	open, _ := decoder.Token()
	for _, container := open.(json.Delim); container && decoder.More(); {
		var m member
		if open == json.Delim('{') {
			key, _ := decoder.Token()
			m.key, _ = key.(string)
		}
		if decoder.Decode(&m.raw) != nil {
			break
		}
		m.start = of.start + int(decoder.InputOffset()) - len(m.raw)
		all = append(all, m)
	}
	return all
}

func isFeature(m member) bool {
	var f fields
	if json.Unmarshal(m.raw, &f) != nil || f.text("description") == "" {
		return false
	}
	status, passes := strings.ToLower(f.text("status")), string(f["passes"])
	return status == "passing" || status == "failing" || passes == "true" || passes == "false"
}

func isList(m member) bool {
	return bytes.HasPrefix(m.raw, []byte("[")) && slices.ContainsFunc(members(m), isFeature)
}

// parseFeatures reads a feature list in either dialect, bare or under a key.
func parseFeatures(path string, text git.Text) ([]*Item, error) {
	data := []byte(text.String())
	var whole json.RawMessage
	if err := json.Unmarshal(data, &whole); err != nil {
		if ourKeys().Match(data) {
			return nil, notJSON(data, err)
		}
		return nil, errForeign
	}
	root := member{raw: whole, start: bytes.Index(data, whole[:1])}
	lists := []member{root}
	if whole[0] == '{' {
		lists = members(root)
	}
	if lists = slices.DeleteFunc(lists, func(m member) bool { return !isList(m) }); len(lists) == 0 {
		return nil, errForeign
	}

	main := max(slices.IndexFunc(lists, func(m member) bool { return m.key == "features" }), 0)
	var items []*Item
	line, counted := 1, 0
	for n, list := range lists {
		for _, entry := range members(list) {
			line, counted = line+bytes.Count(data[counted:entry.start], []byte("\n")), entry.start
			var f fields
			if json.Unmarshal(entry.raw, &f) != nil {
				continue // a string between entries is how people comment JSON
			}
			item := feature(f)
			item.Path, item.Line, item.endLine = path, line, line+bytes.Count(entry.raw, []byte("\n"))
			if n != main {
				// Moving an entry to a second list, such as "dropped", is a change.
				item.wording += "\x00" + list.key
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// notJSON gives the place and leaves out the decoder's words, which quote the file.
func notJSON(data []byte, err error) error {
	line := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
	}
	return fmt.Errorf("it is not valid JSON at line %d", line)
}

func feature(f fields) *Item {
	done := func(word string) bool { return slices.Contains(doneWords, strings.ToLower(word)) }
	item := &Item{
		Kind: tiers.FeatureClaim, label: f.text("id"), Text: oneLine(f.text("description")),
		Done: done(f.text("status")) || done(f.text("passes")) || string(f["passes"]) == "true" || f.text("passes") == "1",
	}
	var wording []string
	for _, key := range []string{"verification_steps", "steps"} {
		var steps []json.RawMessage
		if raw, ok := f[key]; ok && json.Unmarshal(raw, &steps) != nil {
			steps = []json.RawMessage{raw}
		}
		for _, raw := range steps {
			var words string
			item.Steps, words = addStep(item.Steps, raw)
			wording = append(wording, strconv.Quote(words))
		}
	}
	if own := f.step(); own.Command != "" || own.Prose != "" {
		item.Steps, wording = append(item.Steps, own), append(wording, wordingOf([]Step{own}))
	}
	item.wording = strings.Join(wording, "\n")
	return item
}
