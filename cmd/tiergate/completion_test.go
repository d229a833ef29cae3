package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/scenario"
)

func TestCompletionOffersCommandsFlagsAndValues(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"backt": "backtest", "__": "", "review --checks": "--checks-only", "review --format s": "sarif", "review --format=s": "--format=sarif",
		"review --format = s": "sarif", "review --policy ": "", "completion ": "bash zsh fish", "init --hel": "--help",
	} {
		var got []string
		for offer := range strings.Lines(scenario.Run(t, t.TempDir(), nil, strings.Split("__complete "+line, " ")...).Stdout) {
			got = append(got, strings.Fields(offer)[0])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("no bash")
	}
	script := `eval "$(tiergate completion bash)"; COMP_WORDS=(tiergate backtest --format =) COMP_CWORD=3; _tiergate tiergate; echo "<${COMPREPLY[*]}>"`
	expect(t, withBinary(t, t.TempDir(), script, "bash"), 0, "<text json>")
}
