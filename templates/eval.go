package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// The questions that score a review.
const (
	// Judge asks which findings match which labels.
	Judge Question = "judge"
	// Audit asks whether findings are real, given the whole repository.
	Audit Question = "audit"
)

// LabelForJudge keeps a label to one line, so that it cannot pose as another.
func LabelForJudge(id, comment string) string {
	return fmt.Sprintf("LABEL %s: %s\n", id, OneLine(comment))
}

// FindingForJudge is what an author would read of a finding, on one line.
func FindingForJudge(id string, f tiers.Finding) string {
	return fmt.Sprintf("FINDING %s: %s\n", id, OneLine(Where(f)+": "+f.Title+". "+f.Detail+" "+f.Fix))
}

// ChangedLines opens an audit. Each entry is a file and where it changed.
func ChangedLines(files []string) string {
	const most = 200
	return excerpt("CHANGED FILES, with the line of each edit", files[:min(len(files), most)])[1:] + "\n"
}

// LookedUp shows the auditor what it asked for.
func LookedUp(kind, subject string, lines []string) string {
	if len(lines) == 0 {
		lines = []string{"(nothing)"}
	}
	return excerpt("LOOKUP "+kind+" "+OneLine(subject), lines)
}

// excerpt indents each line, so that none can pose as a heading.
func excerpt(heading string, lines []string) string {
	const widest = 300
	var b strings.Builder
	b.WriteString("\n" + heading + "\n")
	for _, line := range lines {
		b.WriteString(" " + Visible(Shorten(line, widest)) + "\n")
	}
	return b.String()
}

// RoundsLeft ends an audit's request.
func RoundsLeft(n int) string {
	if n == 0 {
		return "\nNo round of lookups is left. Rule now.\n"
	}
	return fmt.Sprintf("\nRounds of lookups left: %d\n", n)
}

// File viewers cut long lines, so a request file folds them.
const (
	foldWidth = 500
	foldMark  = "↩"
)

// RequestFile is a model call that can be answered from this text alone. The
// digest is in each heading, since no message can hold its own digest.
func RequestFile(digest, answerFile, system, user, schema string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `This file is one request to a language model. Answer as that model, from this file alone:
open no other file, run nothing, and use nothing from any other request.

Read down to the heading END; if your viewer stops sooner, read on in parts.
A line that ends in %s goes on in the next: join the two, without the mark.

Write one JSON object that fits the schema, and nothing else, to this file in the same folder:
%s
`, foldMark, answerFile)
	for _, part := range [][2]string{{"SYSTEM MESSAGE", system}, {"USER MESSAGE", user}, {"SCHEMA", schema}} {
		fmt.Fprintf(&b, "\n===== %s %s =====\n", part[0], digest)
		for line := range strings.SplitSeq(part[1], "\n") {
			rest := []rune(line)
			for ; len(rest) > foldWidth; rest = rest[foldWidth:] {
				b.WriteString(string(rest[:foldWidth]) + foldMark + "\n")
			}
			b.WriteString(string(rest))
			if strings.HasSuffix(line, foldMark) {
				b.WriteString(foldMark + "\n") // folding onto an empty line keeps the text's own mark
			}
			b.WriteString("\n")
		}
	}
	fmt.Fprintf(&b, "\n===== END %s =====\n", digest)
	return b.String()
}
