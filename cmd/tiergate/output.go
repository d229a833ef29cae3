package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/term"

	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
)

// format is a value of --format or --log-format. Each flag lists those that it takes.
type format string

const (
	asText     format = "text"
	asJSON     format = "json"
	asMarkdown format = "markdown"
	asSARIF    format = "sarif"
	asHTML     format = "html"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// pen colours standard output only for a person who has not asked otherwise.
func pen() templates.Pen {
	return templates.Pen{Colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""}
}

func printJSON[T any](value T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// progress keeps a count on one line of a terminal, until erase is called.
func progress(what string) (show func(done, total int), erase func()) {
	if !isTerminal(os.Stderr) {
		return func(int, int) {}, func() {}
	}
	show = func(done, total int) { fmt.Fprintf(os.Stderr, "\r\x1b[K%s: %d of %d", what, done, total) }
	return show, func() { fmt.Fprint(os.Stderr, "\r\x1b[K") }
}

// logger writes to standard error, with secrets masked in every error.
func logger(as format, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if err, ok := a.Value.Any().(error); ok {
			return slog.String(a.Key, secrets.MaskText(err.Error()))
		}
		return a
	}}
	if as == asJSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
