package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// Answers is a folder that stands in for a model. A request is DIGEST.txt and
// its answer DIGEST.json, so a changed prompt never meets an old answer.
type Answers string

// unanswered is a request that now waits in a file.
type unanswered struct{ file string }

func (u *unanswered) Error() string { return u.file + " has no answer yet" }

func digest(req model.Request) string {
	return tiers.Digest(req.Name, req.System, req.User, string(req.Schema))
}

// Name is the same for every folder, so that one can be moved.
func (Answers) Name() string { return "stored answers" }

func (a Answers) answerFile(req model.Request) string {
	return filepath.Join(string(a), digest(req)+".json")
}

// Ask returns the stored answer with an estimate of its tokens, or writes the request.
func (a Answers) Ask(_ context.Context, req model.Request) (json.RawMessage, model.Usage, error) {
	file := a.answerFile(req)
	text, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, model.Usage{}, a.write(req)
	} else if err != nil {
		return nil, model.Usage{}, err
	}
	answer, err := req.Accept(text)
	if err != nil {
		return nil, model.Usage{}, fmt.Errorf("%s is not a valid answer: %w", file, err)
	}
	// How an answer is indented is no cost of the review.
	compact, err := json.Marshal(answer)
	return answer, model.Usage{
		PromptTokens:     model.EstimateTokens(req.System) + model.EstimateTokens(req.User),
		CompletionTokens: model.EstimateTokens(string(compact)),
	}, err
}

func (a Answers) write(req model.Request) error {
	name := digest(req)
	file := filepath.Join(string(a), name+".txt")
	text := templates.RequestFile(name, filepath.Base(a.answerFile(req)), req.System, req.User, string(req.Schema))
	// Someone may be reading it now.
	if old, err := os.ReadFile(file); err == nil && string(old) == text {
		return &unanswered{file}
	}
	err := os.MkdirAll(string(a), 0o700)
	if err == nil {
		err = os.WriteFile(file, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("write a request: %w", err)
	}
	return &unanswered{file}
}
