package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

const packs = "checks:\n  - pack: structured-logging\n  - pack: soft-delete\n"

// BenchmarkCommands times the command line in a clone of each change's head, with
// a model that answers at once. Times are medians of five.
func BenchmarkCommands(b *testing.B) {
	model := modeltest.Start(b, func(modeltest.Call) modeltest.Reply { return modeltest.JSON("findings") })
	policy := filepath.Join(b.TempDir(), "policy.yml")
	if err := os.WriteFile(policy, []byte(packs), 0o600); err != nil {
		b.Fatal(err)
	}
	var rows []figure
	for _, c := range changes(b, 3, 5000) {
		dir := b.TempDir()
		gitIn(b, dir, "clone", "--quiet", "--shared", "--no-checkout", c.dir, ".")
		gitIn(b, dir, "checkout", "--quiet", "-B", "change", c.head)
		gitIn(b, dir, "branch", "--force", "main", c.base)
		gitIn(b, dir, "remote", "remove", "origin")
		// Git reads again each file that is as new as the index.
		time.Sleep(time.Second)
		gitIn(b, dir, "update-index", "--really-refresh")

		env := []string{"TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + model.URL}
		for _, command := range []struct {
			name      string
			env, args []string
		}{
			{"review --checks-only", nil, []string{"review", "--checks-only", "--policy", policy}},
			{"review", env, []string{"review", "--policy", policy}},
			{"review, again", append(env[:2:2], "TIERGATE_CACHE_DIR="+b.TempDir()), []string{"review", "--policy", policy}},
			{"explain", nil, []string{"explain", "README.md"}},
			{"validate", nil, []string{"validate", policy}},
			{"status", nil, []string{"status"}},
			{"verify", nil, []string{"verify"}},
			{"sweep", nil, []string{"sweep", "--policy", policy}},
			{"backtest", nil, []string{"backtest", "--base", "change", "--policy", policy}},
			{"init --dry-run", nil, []string{"init", "--dry-run"}},
		} {
			times := make([]time.Duration, 5)
			for i := range times {
				start := time.Now()
				result := scenario.Run(b, dir, command.env, command.args...)
				if times[i] = time.Since(start); result.Code == 2 {
					b.Errorf("%s: %s", command.name, result.Stderr)
				}
			}
			rows = append(rows, figure{c.name + ": " + command.name, fmt.Sprintf("%d ms", median(times).Milliseconds())})
		}
	}
	report(b, "command\ttime", rows)
}
