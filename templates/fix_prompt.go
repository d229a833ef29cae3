package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// FixDebt asks the model to fix one check's violations in one file.
const FixDebt Question = "fix"

// FixRequest sets out the violations, and those of a file's masked lines that are to be shown.
func FixRequest(path string, violations []tiers.Finding, lines []string, shown func(line int) bool) string {
	var b strings.Builder
	for _, v := range violations {
		fmt.Fprintf(&b, "VIOLATION of %s at lines %d-%d: %s\n", v.Rule, v.Line, v.EndLine, OneLine(v.Title+". "+v.Detail+" "+v.Fix))
	}
	fmt.Fprintf(&b, "\nFILE %s\n", Visible(path))
	for i, line := range lines {
		if shown(i + 1) {
			fmt.Fprintf(&b, "%d|%s\n", i+1, Visible(line))
		} else if shown(i) {
			b.WriteString("…\n")
		}
	}
	return b.String()
}
