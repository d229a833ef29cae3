package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/tiers"
)

var commits = flag.Int("commits", 50, "how many of the repository's latest commits to replay")

type replayRow struct {
	Commit   string        `json:"commit"`
	Files    int           `json:"files"`
	Verdict  tiers.Verdict `json:"verdict"`
	Unread   int           `json:"unread"`
	APICalls int           `json:"api_calls"`
	Served   float64       `json:"serve_s"`
	Local    float64       `json:"review_s"`
}

func (r replayRow) cells() []string {
	return []string{r.Commit, strconv.Itoa(r.Files), string(r.Verdict), strconv.Itoa(r.Unread), strconv.Itoa(r.APICalls), fmt.Sprintf("%.2f s", r.Served), fmt.Sprintf("%.2f s", r.Local)}
}

// BenchmarkReplay runs real commits through both `serve` and `review`. It fails
// unless each accounts for every file that git lists, and the two agree.
func BenchmarkReplay(b *testing.B) {
	if *repository == "" {
		b.Skip("name a repository with -repo")
	}
	all := changes(b)
	for head := range strings.FieldsSeq(gitIn(b, *repository, "rev-list", "--first-parent", "--min-parents=1", "-n", strconv.Itoa(*commits), "HEAD")) {
		all = append(all, change{head[:9], *repository, gitIn(b, *repository, "rev-parse", head+"^"), head})
	}
	w := scenario.Start(b, scenario.Options{Env: []string{"TIERGATE_DAILY_TOKENS=1000000000"}})
	var rows []replayRow
	for _, c := range all {
		w.Model.Script(oneFinding())
		pull, served := c.open(w)
		calls := len(w.GitHub.Requests())

		w.Model.Script(func(modeltest.Call) modeltest.Reply { return modeltest.JSON("findings") })
		start := time.Now()
		result := scenario.Run(b, c.dir, w.Env, "review", "--base", c.base, "--head", c.head, "--format", "json")
		local := time.Since(start)
		var report tiers.Report
		if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
			b.Fatalf("%s: exit %d: %s", c.name, result.Code, result.Stderr)
		}

		paths := make([]string, len(report.Files))
		for i, f := range report.Files {
			paths[i] = f.Path
		}
		listed := strings.FieldsFunc(gitIn(b, c.dir, "diff-tree", "-r", "-z", "-M", "--name-only", c.base, c.head), func(r rune) bool { return r == 0 })
		if !slices.Equal(paths, slices.Sorted(slices.Values(listed))) {
			b.Errorf("%s: the report has %d files, and git %d", c.name, len(paths), len(listed))
		}
		wanted := tiers.Count(len(listed), "file")
		if n := len(report.Covered(tiers.Reviewed)); n > 0 {
			wanted += fmt.Sprintf(": %d reviewed", n)
		}
		if len(listed) > 0 && !strings.Contains(pull.Body(), wanted) {
			b.Errorf("%s: the matrix does not say %q:\n%s", c.name, wanted, pull.Body())
		}
		rows = append(rows, replayRow{c.name, len(paths), report.Verdict, len(report.Covered(tiers.Unread)), calls, served.Seconds(), local.Seconds()})
	}
	if log := w.Server.Log(); strings.Contains(log, "level=ERROR") || strings.Contains(log, "level=WARN") {
		b.Error("the server complained")
	}
	report(b, "commit\tfiles\tverdict of review\tunread\tAPI calls\tserve\treview", rows)
}
