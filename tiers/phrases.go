package tiers

import (
	"fmt"
	"strings"
)

// Count puts a number before its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some names the first few of many paths, each in backticks.
func Some(paths []string) string {
	const few = 3
	text := "`" + strings.Join(paths[:min(len(paths), few)], "`, `") + "`"
	if len(paths) > few {
		text += fmt.Sprintf(" and %d more", len(paths)-few)
	}
	return text
}
