//go:build unix

package faults

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/queue"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/templates"
)

// calm ends the faults, but for those of the load balancer, and gives the servers
// time to put everything right with no help.
func (h *harness) calm() {
	h.mu.Lock()
	h.traps, h.moods = nil, nil
	h.mu.Unlock()
	for _, remove := range h.disarm {
		remove()
	}
	for deadline := time.Now().Add(time.Minute + time.Duration(len(h.pulls))*3*time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		h.revive()
		whole := !slices.ContainsFunc(h.replicas, func(r *replica) bool { return r.running() == nil })
		if whole && h.Depth() == (queue.Depth{}) && len(h.wrongs()) == 0 {
			break
		}
	}
	h.Check(h.GitHub.Wait(h.T.Context()))
	h.GitHub.SetWebhook("")
	h.Check(h.GitHub.Wait(h.T.Context()))
	h.inTransit.Wait()
}

func (h *harness) verify(scratch string) {
	h.Settle()
	for _, wrong := range h.wrongs() {
		h.T.Error(wrong)
	}
	if depth := h.Depth(); depth.Parked > 0 {
		h.T.Errorf("jobs are left parked: %+v", depth)
	}

	// Running every job once more must find nothing to do.
	h.GitHub.ResetRequests()
	h.Model.Reset()
	for _, p := range h.pulls {
		owner, name, _ := strings.Cut(p.repo.FullName(), "/")
		job := app.Job{Installation: p.repo.InstallationID(), RepoID: p.repo.ID(), Owner: owner, Repo: name}.ForPull(p.Number())
		h.Check((&queue.Queue{Redis: h.Redis.Client}).Add(h.T.Context(), queue.Event{Job: job}))
	}
	h.Settle()
	// On a busy machine a run may be slow enough to show as running, but it says nothing new.
	writes := slices.DeleteFunc(h.GitHub.Writes(), func(r standin.Request) bool { return strings.Contains(r.Path, "/check-runs") })
	if calls, wrongs := h.Model.Calls(), h.wrongs(); len(writes)+len(calls)+len(wrongs) > 0 {
		h.T.Errorf("a second run made %d model calls and the writes %v, and left %q", len(calls), writes, wrongs)
	}
	h.Eventually("only the living servers have scratch folders", func() bool {
		left, err := os.ReadDir(scratch)
		return err == nil && len(left) == len(h.replicas)
	})
}

// wrongs lists every promise that is broken just now.
func (h *harness) wrongs() (wrongs []string) {
	for _, p := range h.pulls {
		for _, wrong := range slices.Concat(p.wrongChecks(), p.wrongWords()) {
			wrongs = append(wrongs, fmt.Sprintf("%s#%d: %s", p.repo.FullName(), p.Number(), wrong))
		}
	}
	return wrongs
}

func (p *pull) wrongChecks() (wrongs []string) {
	want := standin.Success
	if p.steps[len(p.steps)-1].faulty {
		want = standin.Failure
	}
	if got := p.Gate(app.GateName); got.Conclusion != want {
		wrongs = append(wrongs, fmt.Sprintf("the check is %q (%s), not %q", got.Conclusion, got.Title, want))
	}
	// A finished run is never reopened, so a false green stays on record.
	for i, s := range p.steps {
		for _, run := range p.repo.CheckRuns(s.commit) {
			if run.Status != standin.Completed {
				wrongs = append(wrongs, fmt.Sprintf("a check is left running on head %d", i))
			}
			if s.faulty && run.Passes() {
				wrongs = append(wrongs, fmt.Sprintf("FALSE GREEN on head %d", i))
			}
		}
	}
	return wrongs
}

func (p *pull) wrongWords() (wrongs []string) {
	seen := map[string]bool{}
	once := func(what string) {
		if seen[what] {
			wrongs = append(wrongs, "posted twice: "+what)
		}
		seen[what] = true
	}
	for _, review := range p.Reviews() {
		ids, _ := templates.ReadMarker(review.Body, templates.ReviewMarker)
		for _, id := range ids {
			once("the review of " + id)
		}
	}
	last, told := fmt.Sprintf("step_%d_%d", p.index, len(p.steps)-1), false
	for _, thread := range p.Threads() {
		words, _ := templates.ReadMarker(thread.Comments[0].Body, templates.FindingMarker)
		once("the comment on " + words[0])
		told = told || words[1] == "open"
	}
	if faulty := p.steps[len(p.steps)-1].faulty; told != faulty {
		wrongs = append(wrongs, fmt.Sprintf("an open comment is there: %t; %s is faulty: %t", told, last, faulty))
	}
	answers := slices.DeleteFunc(p.Comments(), func(c standin.Comment) bool { return c.Author == "agent" })
	if len(answers) != p.commands {
		wrongs = append(wrongs, fmt.Sprintf("%d commands have %d answers", p.commands, len(answers)))
	}
	body := p.Body()
	about, _ := templates.ReadMarker(body, templates.BeginMarker)
	if !slices.Contains(about, p.Head()) || strings.Count(body, "tiergate:begin") != 1 || !strings.HasPrefix(body, p.text()) {
		wrongs = append(wrongs, fmt.Sprintf("the body is not the author's text and this head's matrix: %.150q", body))
	}
	return wrongs
}
