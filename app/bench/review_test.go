package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/templates"
)

// tokens are prompt tokens by OpenAI's o200k tokenizer, schemas included.
type tokens struct {
	// Finding leaves out the team's rules, which are in Rules.
	Finding int `json:"finding_pass"`
	Rules   int `json:"rules"`
	Other   int `json:"other_passes"`
}

func (t tokens) String() string { return fmt.Sprintf("%d + %d + %d", t.Finding, t.Rules, t.Other) }

var o200k = sync.OnceValue(codec.NewO200kBase)

func count(b *testing.B, calls []modeltest.Call) (t tokens) {
	size := func(text string) int {
		n, err := o200k().Count(text)
		if err != nil {
			b.Fatal(err)
		}
		return n
	}
	preamble := strings.TrimSuffix(templates.WithRules("", "."), ".")
	for _, call := range calls {
		system, rules, _ := strings.Cut(call.System, preamble)
		own := size(system) + size(call.User) + size(string(templates.Question(call.Name).Schema()))
		if rules != "" {
			t.Rules += size(preamble + rules)
		}
		if templates.Question(call.Name) == templates.Findings {
			t.Finding += own
		} else {
			t.Other += own
		}
	}
	return t
}

type reviewRow struct {
	Change       string  `json:"change"`
	Files        int     `json:"files"`
	Seconds      float64 `json:"webhook_to_last_write_s"`
	APICalls     int     `json:"api_calls"`
	GitRequests  int     `json:"git_requests"`
	LinesRead    float64 `json:"added_lines_read_percent"`
	First        tokens  `json:"first_review_tokens"`
	PushSeconds  float64 `json:"two_line_push_s"`
	Push         tokens  `json:"two_line_push_tokens"`
	RebaseTokens int     `json:"rebase_tokens"`
	PeakMiB      int     `json:"peak_memory_mib"`
}

func (r reviewRow) cells() []string {
	return []string{
		r.Change, strconv.Itoa(r.Files), fmt.Sprintf("%.2f s", r.Seconds), fmt.Sprintf("%d + %d", r.APICalls, r.GitRequests), fmt.Sprintf("%.1f%%", r.LinesRead),
		r.First.String(), fmt.Sprintf("%.2f s", r.PushSeconds), r.Push.String(), strconv.Itoa(r.RebaseTokens), fmt.Sprintf("%d MiB", r.PeakMiB),
	}
}

// oneFinding has the model report the first added line of the first call, so that
// every review pays for a challenge, an inline comment and a recheck.
func oneFinding() func(modeltest.Call) modeltest.Reply {
	added := regexp.MustCompile(`(?m)^FILE (\S+).*\n(?:[^F].*\n)*?\+(.*\w.*)$`)
	var once sync.Once
	return func(call modeltest.Call) modeltest.Reply {
		if templates.Question(call.Name) != templates.Findings {
			return modeltest.Reviewer(call)
		}
		var found []map[string]string
		once.Do(func() {
			if m := added.FindStringSubmatch(call.User); m != nil {
				found = append(found, modeltest.Finding(m[1], m[2], "critical", "security"))
			}
		})
		return modeltest.JSON("findings", found...)
	}
}

// BenchmarkReview times first reviews, with 50 ms added to every request to
// GitHub, git's too, and a model that answers at once. Times are medians of five.
func BenchmarkReview(b *testing.B) {
	var rows []reviewRow
	for _, c := range changes(b, 3, 20, 150, 5000) {
		w := scenario.Start(b, scenario.Options{GitHub: standin.Options{Latency: 50 * time.Millisecond}})
		due, files := dueLines(b, c)
		r := reviewRow{Change: c.name, Files: files}
		var pull scenario.Pull
		times := make([]time.Duration, 5)
		for i := range times {
			w.Model.Script(oneFinding())
			pull, times[i] = c.open(w)
			r.APICalls, r.GitRequests = max(r.APICalls, len(w.GitHub.Requests())), len(w.GitHub.GitRequests())
		}
		r.Seconds, r.First, r.LinesRead = median(times).Seconds(), count(b, w.Model.Calls()), linesRead(due, w.Model.Calls())
		if r.APICalls > 12 {
			b.Errorf("%s took %d API calls", c.name, r.APICalls)
		}

		r.PushSeconds = timed(w, func() *standin.Pull { return pushTwoLines(w, pull, due) }).Seconds()
		r.Push = count(b, w.Model.Calls())
		timed(w, func() *standin.Pull { return moveBase(w, pull) })
		moved := count(b, w.Model.Calls())
		r.RebaseTokens, r.PeakMiB = moved.Finding+moved.Rules+moved.Other, peakMiB(w.Server)
		rows = append(rows, r)
	}
	report(b, "change\tfiles\tfirst review\tAPI + git calls\tlines read\ttokens: finding + rules + other\ttwo-line push\tits tokens\trebase tokens\tpeak memory", rows)
}

// dueLines counts the added lines of each file that the policy neither excludes nor keeps private.
func dueLines(b *testing.B, c change) (due map[string]int, files int) {
	repo, err := git.Open(b.Context(), c.dir)
	if err != nil {
		b.Fatal(err)
	}
	defer repo.Close()
	loaded, err := reviewer.Load(b.Context(), repo.Repo, reviewer.Request{Base: c.base, Head: c.head, Trusted: c.base})
	if err != nil {
		b.Fatal(err)
	}
	due = map[string]int{}
	for _, f := range loaded.Change.Files {
		if at := loaded.Place(f.Path, f.New.Binary); at.Excluded == "" && !at.Private {
			for _, e := range f.Edits {
				due[f.Path] += e.New.Len()
			}
		}
	}
	return due, len(loaded.Change.Files)
}

func linesRead(due map[string]int, calls []modeltest.Call) float64 {
	sent := map[string]int{}
	for _, call := range calls {
		if templates.Question(call.Name) == templates.Findings {
			for path, n := range modeltest.AddedLines(call.User) {
				sent[path] += n
			}
		}
	}
	read, all := 0, 0
	for path, n := range due {
		read, all = read+min(sent[path], n), all+n
	}
	if all == 0 {
		return 100
	}
	return 100 * float64(read) / float64(all)
}

// pushTwoLines adds to the middle of the file with the most added lines.
func pushTwoLines(w *scenario.World, pull scenario.Pull, due map[string]int) *standin.Pull {
	var largest string
	for path, n := range due {
		if n > due[largest] || n == due[largest] && path < largest {
			largest = path
		}
	}
	data, err := pull.Repo.ReadFile(pull.Head(), largest)
	w.Check(err)
	lines := slices.Collect(strings.Lines(string(data)))
	lines = slices.Insert(lines, len(lines)/2, "attempts = attempts + 1\n", "report(attempts)\n")
	_, err = pull.Push(standin.Commit{Files: scenario.Files{largest: strings.Join(lines, "")}})
	w.Check(err)
	return pull.Pull
}

// moveBase puts the change on a newer base. It merges, since a real range may
// hold merge commits that cannot be replayed; the App sees no difference.
func moveBase(w *scenario.World, pull scenario.Pull) *standin.Pull {
	_, err := pull.Repo.Commit(standin.Commit{By: "owner", Files: scenario.Files{"upstream.txt": "Newer.\n"}})
	w.Check(err)
	_, err = pull.Repo.Merge("agent", "change", "main")
	w.Check(err)
	return pull.Pull
}

// peakMiB is the server's peak resident memory, without git's. It is 0 off Linux.
func peakMiB(server *scenario.Process) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}
