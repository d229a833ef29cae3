package app_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/templates"
)

var histories = flag.Int("histories", 3, "how many random histories of a pull request to try")

// history does random things to one pull request, and keeps its own account of
// what may be green. Every line that it writes is unique, so a line names itself.
type history struct {
	t    *testing.T
	w    *scenario.World
	rand *rand.Rand
	pull scenario.Pull
	next int

	waived     map[string]bool
	overridden map[[2]string]bool

	mu   sync.Mutex
	down bool
	read map[string]bool
}

var paths = []string{"a.py", "b.py", "c.py", "release.py"}

func TestRandomHistoriesKeepGreenTrue(t *testing.T) {
	for seed := range *histories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{t: t, w: start(t), rand: rand.New(rand.NewPCG(uint64(seed), 1)), waived: map[string]bool{}, overridden: map[[2]string]bool{}, read: map[string]bool{}}
			h.w.Model.Script(h.model)
			repo := h.w.Repo(files{scenario.Policy: "gated_branches: [main, release]\nlimits: {rounds: 99}\n", "a.py": steps("base", 0, 30)})
			h.w.Check(second(repo.Commit(standin.Commit{By: "owner", Branch: "release", Files: files{"release.py": h.line(true)}})))
			h.pull = repo.ProposeWith(standin.PullSpec{Base: "release"}, standin.Commit{Files: files{"b.py": h.line(false)}})
			for range 14 {
				h.step()
				h.check()
			}
		})
	}
}

func (h *history) model(call modeltest.Call) modeltest.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.down {
		return modeltest.Reply{Status: 401}
	}
	for line := range strings.Lines(call.User) {
		if added, ok := strings.CutPrefix(line, "+"); ok && call.Name == "findings" {
			h.read[added] = true
		}
	}
	return modeltest.Reviewer(call)
}

func (h *history) line(bug bool) string {
	if h.next++; bug {
		return fmt.Sprintf("statement_%d() # BUG\n", h.next)
	}
	return fmt.Sprintf("statement_%d()\n", h.next)
}

func (h *history) lines(revision, path string) []string {
	data, _ := h.pull.Repo.ReadFile(revision, path) // a file that is not there has no lines
	return slices.Collect(strings.Lines(string(data)))
}

// added lists the lines that the pull request would bring to its base.
func (h *history) added() []string {
	var added []string
	for _, path := range paths {
		base := h.lines(h.pull.Snapshot().Base, path)
		added = append(added, slices.DeleteFunc(h.lines(h.pull.Head(), path), func(line string) bool {
			return slices.Contains(base, line) || !strings.HasPrefix(line, "statement")
		})...)
	}
	return added
}

func (h *history) at() [2]string { return [2]string{h.pull.Head(), h.pull.Snapshot().Base} }

// step does a few things at once, and then delivers their webhooks shuffled, some twice.
func (h *history) step() {
	h.mu.Lock()
	h.down = h.rand.IntN(6) == 0
	h.mu.Unlock()
	seen, seenAt, wasRed := h.added(), h.at(), !h.pull.Check().Passes()
	if strings.Contains(h.pull.Check().Summary, "`release.py:1`") {
		seen = append(seen, h.lines("release", "release.py")...) // a rebase copied it in, though the base has it too
	}

	h.w.GitHub.Hold()
	for range 1 + h.rand.IntN(3) {
		switch n := h.rand.IntN(12); {
		case n < 5:
			h.push(n)
		case n < 7:
			h.rebase()
		case n == 7:
			h.w.Check(h.pull.Retarget("agent", map[string]string{"main": "release", "release": "main"}[h.pull.Snapshot().Base]))
		case n == 8:
			h.w.Check(second(h.pull.Comment("owner", "/tiergate waive as seen")))
			for _, line := range seen {
				h.waived[line] = true
			}
		case n == 9 && wasRed:
			h.w.Check(second(h.pull.Comment("owner", "/tiergate override as seen")))
			h.overridden[seenAt] = true
		default:
			h.w.Check(second(h.pull.Comment("agent", "/tiergate waive mine\n/tiergate override mine\n/tiergate review")))
		}
	}
	var guids []string
	for _, d := range h.w.GitHub.Held() {
		guids = append(guids, slices.Repeat([]string{d.GUID}, 1+h.rand.IntN(2))...)
	}
	h.rand.Shuffle(len(guids), func(i, j int) { guids[i], guids[j] = guids[j], guids[i] })
	// People take longer to act than the clock's one-second steps.
	h.w.GitHub.Advance(2 * time.Second)
	h.w.Check(h.w.GitHub.Release(guids...))
	h.w.GitHub.Resume()
	h.w.Eventually("the head has a verdict", func() bool {
		h.w.Settle()
		return h.pull.Check().Status == standin.Completed
	})
	h.w.GitHub.Advance(2 * time.Second)
}

func (h *history) push(kind int) {
	path := paths[h.rand.IntN(3)]
	lines := h.lines(h.pull.Head(), path)
	if kind < 3 {
		lines = slices.Insert(lines, len(lines)-h.rand.IntN(min(len(lines), 20)+1), h.line(kind == 0))
	} else {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "BUG") })
	}
	h.w.Check(second(h.pull.Push(standin.Commit{Files: files{path: strings.Join(lines, "")}})))
}

func (h *history) rebase() {
	repo, pr := h.pull.Repo, h.pull.Snapshot()
	h.next++
	upstream := fmt.Sprintf("import upstream_%d\n", h.next) + strings.Join(h.lines("main", "a.py"), "")
	h.w.Check(second(repo.Commit(standin.Commit{By: "owner", Files: files{"a.py": upstream}})))
	h.w.Check(second(repo.Merge("owner", "release", "main")))
	if _, err := repo.Rebase("agent", pr.Branch, pr.Base); !errors.Is(err, standin.ErrConflict) {
		h.w.Check(err)
	}
}

func (h *history) check() {
	t, run := h.t, h.pull.Check()
	h.mu.Lock()
	faults := slices.DeleteFunc(h.added(), func(line string) bool { return h.read[line] && (!strings.Contains(line, "BUG") || h.waived[line]) })
	down := h.down
	h.mu.Unlock()
	if run.Passes() && len(faults) > 0 && !h.overridden[h.at()] {
		t.Fatalf("green, with these lines unread or faulty: %q\n%s", faults, run.Summary)
	}
	// Without this, a gate that never opens would pass the test. A rebase can copy
	// the release branch's bug into the change, though both ends then have it.
	if !run.Passes() && !down && !strings.Contains(run.Summary, "| `release.py` |") && !strings.Contains(strings.Join(h.added(), ""), "BUG") {
		t.Fatalf("a clean change is not green:\n%s", run.Summary)
	}

	posted := map[string]bool{}
	for _, thread := range h.pull.Threads() {
		_, title, _ := strings.Cut(thread.Comments[0].Body, "Faulty")
		title, _, _ = strings.Cut(title, "**")
		words, _ := templates.ReadMarker(thread.Comments[0].Body, templates.FindingMarker)
		if posted[title] || posted[words[0]] {
			t.Fatalf("%s (%s) was posted twice", title, words[0])
		}
		posted[title], posted[words[0]] = true, true
	}

	h.w.GitHub.ResetRequests()
	h.pull.Did(h.pull.EditBody("agent", h.pull.Body()+" "))
	if writes := h.w.GitHub.Writes(); len(writes) > 0 {
		t.Fatalf("a second reconcile wrote: %s %s\n%s", writes[0].Method, writes[0].Path, writes[0].Body)
	}
}
