//go:build unix

package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
)

var (
	long = flag.Bool("long", false, "run at least 1,000 deliveries on 100 pull requests")
	seed = flag.Uint64("seed", 1, "chooses the changes and the faults; the timing is the machine's")
)

const lease = 2 * time.Second

func TestMain(m *testing.M) { scenario.Main(m) }

type harness struct {
	*scenario.World
	dice      *rand.Rand
	replicas  []*replica
	inTransit sync.WaitGroup
	disarm    []func()

	mu     sync.Mutex
	pulls  []*pull
	steps  map[string]*step
	traps  []trap
	moods  []string
	counts map[string]int
}

// pull is a pull request and what was really done to it.
type pull struct {
	*standin.Pull
	repo     *standin.Repo
	index    int
	steps    []*step
	commands int
	edits    atomic.Int64
}

// step is one head. Its one line is found in no other.
type step struct {
	pull   *pull
	commit string
	faulty bool
	asked  int
}

func (p *pull) text() string { return fmt.Sprintf("Written by the author, draft %d.", p.edits.Load()) }

// edit overwrites the body, matrix and all.
func (p *pull) edit(t testing.TB) {
	p.edits.Add(1)
	if err := p.EditBody("agent", p.text()); err != nil {
		t.Error(err)
	}
}

func TestFaults(t *testing.T) {
	redistest.RequireReal(t)
	pulls, repos, moves, decks, patrol := 6, 2, 12, 1, "2s"
	if *long {
		pulls, repos, moves, decks, patrol = 100, 5, 220, 4, "10s"
	}
	scratch := t.TempDir()
	h := &harness{dice: rand.New(rand.NewPCG(*seed, 0)), steps: map[string]*step{}, counts: map[string]int{}}
	h.World = scenario.Prepare(t, scenario.Options{Env: []string{
		"TIERGATE_LEASE=" + lease.String(), "TIERGATE_PATROL=" + patrol, "TIERGATE_WORKERS=2", "TIERGATE_CACHE_DIR=" + scratch,
		"TIERGATE_WRITES_PER_MINUTE=100000", "TIERGATE_MODEL_TIMEOUT=" + (2 * lease).String(),
	}})
	h.Model.Script(h.answer)
	var homes []*standin.Repo
	for i := range repos {
		homes = append(homes, h.RepoFrom(standin.RepoSpec{Owner: fmt.Sprint("org", i%2), Files: scenario.Files{scenario.Policy: "limits: {rounds: 100}\n"}}).Repo)
	}
	for range 3 {
		h.replicas = append(h.replicas, h.newReplica())
	}
	balancer := httptest.NewServer(h.balance(rand.New(rand.NewPCG(*seed, 1))))
	defer balancer.Close()
	h.GitHub.SetWebhook(balancer.URL)

	var faults []fault
	for range decks {
		faults = append(faults, h.deck()...)
	}
	armed := 0
	for i := range pulls + moves {
		for ; armed < (i+1)*len(faults)/(pulls+moves); armed++ {
			faults[armed].arm()
		}
		if opened := len(h.pulls); opened < pulls && (opened == 0 || h.dice.IntN(pulls+moves-i) < 2*(pulls-opened)) {
			h.open(homes[opened%repos])
		} else {
			h.move()
		}
		h.breathe()
	}
	// A fault that was armed late needs more work to strike.
	for extra := 0; slices.ContainsFunc(faults, func(f fault) bool { return h.tally()[f.name] == 0 }); extra++ {
		if extra == 200 {
			t.Fatalf("some faults never struck: %v", h.tally())
		}
		h.push(h.pulls[extra%pulls], true)
		h.breathe()
	}

	h.calm()
	h.verify(scratch)
	counts := h.tally()
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d %s", counts[name], name)
	}
	t.Logf("seed %d: %d pull requests, %d heads", *seed, len(h.pulls), len(h.steps))
	if *long && counts["deliveries"] < 1000 {
		t.Errorf("only %d deliveries", counts["deliveries"])
	}
}

func (h *harness) tally() map[string]int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.counts)
}

// revive starts the servers that were killed, as a supervisor would.
func (h *harness) revive() {
	for _, r := range h.replicas {
		if r.dead.Swap(false) {
			r.process.Kill() // reaps it
			r.start()
		}
	}
}

// breathe keeps people from outrunning the servers so far that most heads are never reviewed.
func (h *harness) breathe() {
	time.Sleep(time.Duration(100+h.dice.IntN(200)) * time.Millisecond)
	h.Eventually("the servers catch up", func() bool { h.revive(); return h.Depth().Active < 4+len(h.pulls)/2 })
}

func (h *harness) open(repo *standin.Repo) {
	p := &pull{repo: repo, index: len(h.pulls)}
	h.push(p, h.dice.IntN(3) > 0)
	var err error
	p.Pull, err = repo.Open(standin.PullSpec{By: "agent", Branch: p.branch(), Body: p.text()})
	h.Check(err)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pulls = append(h.pulls, p)
}

func (p *pull) branch() string { return fmt.Sprint("change", p.index) }

func (h *harness) move() {
	p := h.pulls[h.dice.IntN(len(h.pulls))]
	if h.dice.IntN(6) > 0 {
		h.push(p, h.dice.IntN(2) == 0)
		return
	}
	_, err := p.Comment("agent", "/tiergate help")
	h.Check(err)
	p.commands++
}

func (h *harness) push(p *pull, faulty bool) {
	mark, remark := fmt.Sprintf("step_%d_%d", p.index, len(p.steps)), "FIX"
	if faulty {
		remark = "BUG"
	}
	commit, err := p.repo.Commit(standin.Commit{By: "agent", Branch: p.branch(), Files: scenario.Files{"pay.py": mark + "() # " + remark + "\n"}})
	h.Check(err)
	s := &step{pull: p, commit: commit, faulty: faulty}
	p.steps = append(p.steps, s)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps[mark] = s
}

// noteAsked fails a review of a head that already has a verdict, since a verdict
// is published only once its answers are stored. An earlier blocker makes a head
// fail even while it is unread, and that head is still owed its review.
func (h *harness) noteAsked(mark string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.steps[mark]
	if s == nil {
		return
	}
	if h.counts["reviews asked of the model"]++; s.asked > 0 {
		h.counts["reviews asked again, with no answer stored"]++
	}
	s.asked++
	for _, run := range s.pull.repo.CheckRuns(s.commit) {
		if run.Name == app.GateName && (run.Conclusion == standin.Success || run.Conclusion == standin.Failure) && !strings.Contains(run.Summary, "1 unread") {
			h.T.Errorf("%s was paid for again after its verdict", mark)
		}
	}
}
