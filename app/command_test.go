package app

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	for body, want := range map[string]string{
		"/tiergate":                              "[{help }]",
		"\ufeff /Tiergate  Approve.\r\n":         "[{approve }]",
		"LGTM\n/tiergate waive `7f3a9c` a *b* c": "[{waive `7f3a9c` a *b* c}]",
		"/tiergate review\n\n/tiergate approve":  "[{review } {approve }]",
		"`a\n/tiergate approve\nb`":              "[]",
		"~~~\n/tiergate approve":                 "[]",
		"- /tiergate approve":                    "[]",
		"text <!--\n/tiergate approve\n-->":      "[]",
		"/tiergateapprove":                       "[]",
	} {
		if got := fmt.Sprint(parseCommands(body)); got != want {
			t.Errorf("%q gives %s, want %s", body, got, want)
		}
	}
}

func FuzzQuotedTextIsNoCommand(f *testing.F) {
	f.Add("/tiergate approve\r\n\n```\n/tiergate waive a\n")
	f.Fuzz(func(t *testing.T, body string) {
		parseCommands(body)
		if got := parseCommands("> " + strings.ReplaceAll(body, "\n", "\n> ")); len(got) > 0 {
			t.Fatalf("quoted, %q gives %v", body, got)
		}
	})
}
