package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Moment is a commit and its day, which may be unknown.
type Moment struct{ Commit, Date string }

// Timeline lists since and then head's first-parent commits after it, oldest
// first. Since is a revision, or a day such as 2026-01-31 at whose start to look.
func (l *Local) Timeline(ctx context.Context, since, head string) ([]Moment, error) {
	list := func(args ...string) (moments []Moment, err error) {
		out, err := l.user(append([]string{"rev-list", "--first-parent", "--no-commit-header", "--format=%H %cs"}, append(args, "--")...)...).output(ctx)
		for line := range strings.Lines(out) {
			commit, date, _ := strings.Cut(strings.TrimSpace(line), " ")
			moments = append(moments, Moment{commit, date})
		}
		return moments, err
	}
	start, err := l.Commit(ctx, since)
	from := []string{"--max-count=1", start}
	if day, notDay := time.Parse(time.DateOnly, since); err != nil && notDay == nil {
		from = []string{"--max-count=1", "--before=" + day.Format(time.RFC3339), head}
	} else if err != nil {
		return nil, fmt.Errorf("%w, nor a day such as 2026-01-31", err)
	}
	first, err := list(from...)
	if err != nil {
		return nil, err
	}
	if len(first) == 0 {
		return nil, fmt.Errorf("this history has no commit from before %s", since)
	}
	later, err := list("--reverse", first[0].Commit+".."+head)
	return slices.Concat(first, later), err
}
