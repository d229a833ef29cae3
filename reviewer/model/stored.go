package model

import (
	"encoding/json"
	"fmt"
)

// Accept holds an answer that came by another way to the same checks as a server's.
func (req Request) Accept(content string) (json.RawMessage, error) {
	schema, err := compileSchema(req.Schema)
	if err != nil {
		return nil, fmt.Errorf("schema %q: %w", req.Name, err)
	}
	return answerIn(content, schema)
}
