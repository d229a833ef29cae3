package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

var thinkingEnd = regexp.MustCompile(`</think(?:ing)?>|\[/THINK\]`)

// Each tag costs a pass over the rest of the reply.
const maxThinkingEnds = 64

// Accept holds an answer that came by another way to the same checks as a server's.
func (req Request) Accept(content string) (json.RawMessage, error) {
	schema, err := req.compileSchema()
	if err != nil {
		return nil, err
	}
	return answerIn(content, schema)
}

func (req Request) compileSchema() (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	parseErr := json.Unmarshal(req.Schema, &schema)
	resolved, err := schema.Resolve(nil)
	if err = cmp.Or(parseErr, err); err != nil {
		return nil, fmt.Errorf("schema %q: %w", req.Name, err)
	}
	return resolved, nil
}

func answerIn(content string, schema *jsonschema.Resolved) (json.RawMessage, error) {
	text, err := jsonIn(content)
	if err != nil {
		return nil, err
	}
	if err := uniqueKeys(json.NewDecoder(strings.NewReader(text))); err != nil {
		return nil, err
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, err
	}
	if err := schema.Validate(value); err != nil {
		return nil, err
	}
	return json.RawMessage(text), nil
}

// jsonIn returns the JSON that makes up all of the content, or all that follows
// the thinking. It never searches: an object amid other text may be a draft, or
// one that the diff planted to be quoted. Both the thinking and the answer may
// quote the closing tag, so the first tag with only JSON after it is the real one.
func jsonIn(content string) (string, error) {
	content = strings.TrimSpace(strings.TrimPrefix(content, "\ufeff"))
	if content == "" {
		return "", errors.New("it is empty")
	}
	if text := unfence(content); json.Valid([]byte(text)) {
		return text, nil
	}
	// What opens as an answer is not thinking, whatever tag it quotes later.
	if !strings.HasPrefix(content, "{") && !strings.HasPrefix(content, "```") {
		for _, tag := range thinkingEnd.FindAllStringIndex(content, maxThinkingEnds) {
			if text := unfence(content[tag[1]:]); json.Valid([]byte(text)) {
				return text, nil
			}
		}
	}
	return "", errors.New("it is not a single JSON value")
}

func unfence(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "```") || !strings.HasSuffix(text, "```") {
		return text
	}
	text = strings.TrimSpace(strings.Trim(text, "`"))
	if len(text) >= 4 && strings.EqualFold(text[:4], "json") {
		text = text[4:]
	}
	return strings.TrimSpace(text)
}

// uniqueKeys refuses a repeated key, of which a decoder would keep the last: a
// second, empty list of findings would erase the first. Go's decoder ignores case.
func uniqueKeys(d *json.Decoder) error {
	token, err := d.Token()
	open, nested := token.(json.Delim)
	if err != nil || !nested {
		return err
	}
	seen := map[string]bool{}
	for d.More() {
		if open == '{' {
			token, err := d.Token()
			if err != nil {
				return err
			}
			key := strings.ToUpper(fmt.Sprint(token))
			if seen[key] {
				return fmt.Errorf("the key %q occurs twice", token)
			}
			seen[key] = true
		}
		if err := uniqueKeys(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
