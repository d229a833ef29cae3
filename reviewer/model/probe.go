package model

import (
	"context"
	"fmt"
	"strings"
)

// ollamaFingerprint is the system_fingerprint of every reply from Ollama.
const ollamaFingerprint = "fp_ollama"

// confirmRead finds out whether a server that cuts prompts in silence has cut
// this one. It sends the prompt again with a tail, for one token of answer: a
// count that does not grow with the prompt is the window's, not the prompt's.
// The prompt is unchanged up to the tail, so the server's prefix cache serves it.
func (c *Client) confirmRead(ctx context.Context, req Request, d dialect, read int) *Error {
	// No tokenizer joins words across spaces, so each is at least one token.
	const words = 32
	req.User, req.MaxTokens, d.format = req.User+strings.Repeat(" 7", words), 1, plainText
	reply, _, failure := c.send(ctx, req, d)
	if failure != nil {
		return failure
	}
	if tokensRead(reply.Usage) < read+words {
		return &Error{Kind: TooLarge, Detail: fmt.Sprintf("the server reads at most about %d tokens of a prompt; raise OLLAMA_CONTEXT_LENGTH", read)}
	}
	return nil
}
