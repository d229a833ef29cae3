package templates

import (
	"fmt"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Judge asks which findings match which labels.
const Judge Question = "judge"

// LabelForJudge keeps a label to one line, so that it cannot pose as another.
func LabelForJudge(id, comment string) string {
	return fmt.Sprintf("LABEL %s: %s\n", id, OneLine(comment))
}

// FindingForJudge is what an author would read of a finding, on one line.
func FindingForJudge(id string, f tiers.Finding) string {
	return fmt.Sprintf("FINDING %s: %s\n", id, OneLine(place(f)+": "+f.Title+". "+f.Detail+" "+f.Fix))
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
