package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Merged is one step of a branch: a merge, a squash, or a commit pushed straight to it.
type Merged struct {
	Commit, Parent string
	Author, Title  string
	When           time.Time
}

// History lists up to n steps that led to a commit, newest first. A commit with
// no parent at hand is no change, and is left out.
func (l *Local) History(ctx context.Context, commit string, n int) ([]Merged, error) {
	out, err := l.user("rev-list", "--first-parent", "--min-parents=1", "--max-count="+strconv.Itoa(n), "--encoding=UTF-8",
		"--no-commit-header", "--format=%H%n%P%n%ct%n%an%n%s%n%b%x00", commit, "--").output(ctx)
	var steps []Merged
	for record := range strings.SplitSeq(out, "\x00") {
		lines := strings.Split(strings.TrimPrefix(record, "\n"), "\n")
		if len(lines) < 6 {
			continue
		}
		seconds, _ := strconv.ParseInt(lines[2], 10, 64) // git prints nothing for a broken date
		step := Merged{Commit: lines[0], Author: lines[3], Title: lines[4], When: time.Unix(seconds, 0).UTC()}
		step.Parent, _, _ = strings.Cut(lines[1], " ")
		// GitHub's merge commits keep the pull request's title in their body.
		if rest, ok := strings.CutPrefix(step.Title, "Merge pull request #"); ok && lines[5] != "" {
			number, _, _ := strings.Cut(rest, " ")
			step.Title = lines[5] + " (#" + number + ")"
		}
		steps = append(steps, step)
	}
	return steps, err
}
