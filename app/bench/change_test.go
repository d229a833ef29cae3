// Package bench measures the built binary from webhook to verdict. It has only
// benchmarks; docs/measurements.md gives their commands.
package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

var (
	repository = flag.String("repo", "", "a local git repository to take changes from; without one they are generated")
	ranges     = flag.String("ranges", "", "its changes, as BASE..HEAD,BASE..HEAD")
	asJSON     = flag.Bool("json-rows", false, "print JSON, not a table")
)

func TestMain(m *testing.M) { scenario.Main(m) }

// change is two commits of a local repository.
type change struct{ name, dir, base, head string }

func gitIn(b *testing.B, dir string, args ...string) string {
	b.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		b.Fatalf("git %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// changes are those that the flags name, or else generated ones of the given sizes.
func changes(b *testing.B, sizes ...int) []change {
	var all []change
	for span := range strings.FieldsFuncSeq(*ranges, func(r rune) bool { return r == ',' }) {
		base, head, _ := strings.Cut(span, "..")
		all = append(all, change{span, *repository, gitIn(b, *repository, "rev-parse", base), gitIn(b, *repository, "rev-parse", head)})
	}
	if len(all) > 0 {
		return all
	}
	for _, size := range sizes {
		all = append(all, generate(b, size))
	}
	return all
}

// generate edits two of every three files of about 8 KB, and adds the third.
func generate(b *testing.B, size int) change {
	random := rand.New(rand.NewPCG(uint64(size), 0))
	function := func() string {
		name := []string{"order", "invoice", "account", "report", "basket"}[random.IntN(5)]
		return fmt.Sprintf("def load_%[1]s_%[2]d(session, key):\n    %[1]s = session.find(key, limit=%[3]d)\n    if %[1]s is None:\n        raise LookupError(key)\n    return %[1]s\n\n", name, random.IntN(1e6), random.IntN(100))
	}
	before, after := gittest.Files{"README.md": "# Generated\n"}, gittest.Files{}
	for i := range size {
		path, functions := fmt.Sprintf("src/area%d/module%d.py", i/50, i), make([]string, 45)
		for n := range functions {
			functions[n] = function()
		}
		if i%3 == 2 {
			after[path] = strings.Join(functions[:10], "")
			continue
		}
		before[path] = strings.Join(functions, "")
		after[path] = strings.Join(slices.Insert(functions, 20, function(), function(), function()), "")
	}
	repo := gittest.New(b)
	c := change{fmt.Sprint("generated ", size), repo.Dir, repo.Commit(before), repo.Commit(after)}
	repo.Git("repack", "-adq") // as a host keeps it
	return c
}

// open proposes the change in a new repository, so that nothing is cached. It
// returns how long the App took from the webhook to its last write.
func (c change) open(w *scenario.World) (scenario.Pull, time.Duration) {
	repo := w.RepoFrom(standin.RepoSpec{From: c.dir, At: c.base})
	w.Check(repo.SetBranch("agent", "change", c.head))
	var pull *standin.Pull
	took := timed(w, func() *standin.Pull {
		var err error
		pull, err = repo.Open(standin.PullSpec{By: "agent", Branch: "change"})
		w.Check(err)
		return pull
	})
	return scenario.Pull{Pull: pull, Repo: repo}, took
}

// timed does something with its webhooks held back, and then times the App's answer to them.
func timed(w *scenario.World, act func() *standin.Pull) time.Duration {
	w.Settle()
	w.GitHub.Hold()
	pull := scenario.Pull{Pull: act()}
	w.GitHub.ResetRequests()
	w.Model.Reset()
	head, start := pull.Head(), time.Now()
	w.GitHub.Resume()
	w.Eventually("the check and the matrix are written", func() bool {
		return pull.Check().Status == standin.Completed && strings.Contains(pull.Body(), head)
	})
	took := time.Since(start)
	w.Settle()
	return took
}

func median[T int | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// row is one line of results.
type row interface{ cells() []string }

func report[R row](b *testing.B, header string, rows []R) {
	if *asJSON {
		if err := json.NewEncoder(os.Stdout).Encode(rows); err != nil {
			b.Fatal(err)
		}
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n"+header)
	for _, r := range rows {
		fmt.Fprintln(table, strings.Join(r.cells(), "\t"))
	}
	if err := table.Flush(); err != nil {
		b.Fatal(err)
	}
}
