package demo_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/demo"
	"github.com/tiergate/tiergate/reviewer"
)

func TestAKeptDemoWaitsForEnterAndShowsTheDashboard(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	screen, out := io.Pipe()
	in, keyboard := io.Pipe()
	go func() {
		out.CloseWithError(demo.Demo{Engine: &reviewer.Engine{}, Out: out, Keep: true, Person: in}.Run(ctx))
	}()

	var verdicts []string
	var dashboard string
	lines := bufio.NewScanner(screen)
	for lines.Scan() {
		if url, ok := strings.CutPrefix(lines.Text(), "and the dashboard at "); ok {
			dashboard = url
		}
		pause, end := strings.HasPrefix(lines.Text(), "Press Enter"), strings.Contains(lines.Text(), "Ctrl-C")
		if !pause && !end {
			continue
		}
		resp, err := http.Get(dashboard)
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if verdicts = append(verdicts, string(page)); end {
			interrupt()
		} else if _, err := io.WriteString(keyboard, "\n"); err != nil {
			t.Fatal(err)
		}
	}
	if lines.Err() != nil || len(verdicts) != 2 || !strings.Contains(verdicts[0], "Blocked by 2 findings") || !strings.Contains(verdicts[1], "Passed (machine checks only)") {
		t.Fatalf("want the dashboard blocked, then passed: %v\n%s", lines.Err(), verdicts)
	}
}
