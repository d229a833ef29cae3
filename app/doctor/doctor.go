// Package doctor tests an installation from the outside: the App on GitHub, its
// webhook, Redis, git, the model, and whether repositories are really gated.
// It changes nothing on GitHub. What it cannot find out, it reports as unknown.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/go-github/v66/github"
	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
)

// Setting is a part that the settings gave, or why they gave none.
type Setting[T any] struct {
	Value T
	Err   error
}

// Doctor has the settings of a server.
type Doctor struct {
	GitHub Setting[*auth.GitHub]
	Redis  Setting[redis.UniversalClient]
	Engine Setting[*reviewer.Engine]
	// CredentialsFile is the file from setup, if it is in use.
	CredentialsFile string
	// Targets default to the repositories that the App is installed on.
	Targets []Target
}

// Target is a branch that should be gated. An empty Branch is the default one.
type Target struct{ Owner, Repo, Branch string }

// UnmarshalText reads OWNER/REPO or OWNER/REPO@BRANCH.
func (t *Target) UnmarshalText(text []byte) error {
	name, branch, _ := strings.Cut(string(text), "@")
	owner, repo, _ := strings.Cut(name, "/")
	if owner == "" || repo == "" || strings.ContainsAny(owner+repo, "/:?#% ") {
		return fmt.Errorf("%q is not OWNER/REPO or OWNER/REPO@BRANCH", text)
	}
	*t = Target{owner, repo, branch}
	return nil
}

type diagnoses = []templates.Diagnosis

// subject is what a test is about.
type subject string

func (s subject) is(health templates.Health, detail, remedy string) diagnoses {
	return diagnoses{{Subject: string(s), Health: health, Detail: secrets.MaskText(detail), Remedy: remedy}}
}

func (s subject) ok(detail string) diagnoses           { return s.is(templates.Healthy, detail, "") }
func (s subject) warn(detail, remedy string) diagnoses { return s.is(templates.Risky, detail, remedy) }
func (s subject) fail(detail, remedy string) diagnoses { return s.is(templates.Broken, detail, remedy) }
func (s subject) unknown(detail, remedy string) diagnoses {
	return s.is(templates.Undetermined, detail, remedy)
}

// unanswered is for a question that GitHub left open.
func (s subject) unanswered(err error) diagnoses {
	return s.unknown("GitHub did not tell: "+brief(err), "Run doctor again.")
}

func brief(err error) string {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return fmt.Sprintf("%d %s", answer.Response.StatusCode, answer.Message)
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}

// Examine runs every test, so that one fault hides no other.
func (d Doctor) Examine(ctx context.Context) []templates.Diagnosis {
	parts := []func(context.Context) diagnoses{d.git, d.redis, d.model, d.github}
	found := make([]diagnoses, len(parts))
	var running sync.WaitGroup
	for i, part := range parts {
		running.Go(func() { found[i] = part(ctx) })
	}
	running.Wait()
	return slices.Concat(found...)
}

// get decodes into a type of ours. The library's own lose newer permissions, and
// fail on newer kinds of rule.
func get[T any](ctx context.Context, rest *github.Client, path string) (value T, resp *github.Response, err error) {
	req, err := rest.NewRequest(http.MethodGet, path, nil)
	if err == nil {
		resp, err = rest.Do(ctx, req, &value)
	}
	return value, resp, err
}

var versionNumber = regexp.MustCompile(`(\d+)\.(\d+)`)

// older compares the first version number in text. One that is missing is older than any.
func older(text string, major, minor int) bool {
	var have []int
	if m := versionNumber.FindStringSubmatch(text); m != nil {
		for _, digits := range m[1:] {
			n, _ := strconv.Atoi(digits) // too many digits give the largest number
			have = append(have, n)
		}
	}
	return slices.Compare(have, []int{major, minor}) < 0
}
