package app_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

func TestMain(m *testing.M) { scenario.Main(m) }

type files = scenario.Files

const (
	green   = standin.Success
	red     = standin.Failure
	stopped = standin.ActionRequired
	running = standin.Conclusion("")
)

func start(t *testing.T, env ...string) *scenario.World {
	t.Parallel()
	return scenario.Start(t, scenario.Options{Env: env})
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Fatalf("want no %q in:\n%s", word, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// asked returns the prompts of one kind, or of all, since the model was last reset.
func asked(w *scenario.World, name string) (prompts []string) {
	for _, call := range w.Model.Calls() {
		if name == "" || call.Name == name {
			prompts = append(prompts, call.System+"\n"+call.User)
		}
	}
	return prompts
}

func second[T any](_ T, err error) error { return err }
