package standin_test

import (
	"strings"
	"testing"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app/standin"
)

func TestCheckRuns(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	head := w.pull.Head()
	create := func(sha string) (*github.CheckRun, *github.Response, error) {
		return w.rest.Checks.CreateCheckRun(ctx, org, name, github.CreateCheckRunOptions{Name: "gate", HeadSHA: sha})
	}
	update := func(id int64, options github.UpdateCheckRunOptions) error {
		return errOf(w.rest.Checks.UpdateCheckRun(ctx, org, name, id, options))
	}
	w.refused("an unknown commit", 422, errOf(create(strings.Repeat("a", 40))))
	id := got(create(head)).GetID()
	for what, bad := range map[string]github.UpdateCheckRunOptions{
		"no conclusion":    {Status: new("completed")},
		"stale":            {Conclusion: new("stale")},
		"no title":         {Output: &github.CheckRunOutput{Summary: new("s")}},
		"summary in bytes": {Output: &github.CheckRunOutput{Title: new("t"), Summary: new(strings.Repeat("é", 32768))}},
		"a long label":     {Actions: []*github.CheckRunAction{{Label: strings.Repeat("x", 21), Description: "d", Identifier: "i"}}},
	} {
		w.refused(what, 422, update(id, bad))
	}
	done := github.UpdateCheckRunOptions{
		Conclusion: new("neutral"), Actions: []*github.CheckRunAction{{Label: "Approve", Description: "d", Identifier: "approve"}},
		Output: &github.CheckRunOutput{Title: new("t"), Summary: new("s"), Annotations: []*github.CheckRunAnnotation{
			{Path: new("a.txt"), StartLine: new(1), EndLine: new(1), AnnotationLevel: new("notice"), Message: new("m")},
		}},
	}
	w.fails("no button", w.repo.Click("owner", id, "approve"))
	w.ok(update(id, done))
	w.ok(update(id, done))
	w.equal("annotations append", len(got(w.rest.Checks.ListCheckRunAnnotations(ctx, org, name, id, nil))), 2)
	w.refused("going back", 422, update(id, github.UpdateCheckRunOptions{Status: new("in_progress")}))
	w.equal("neutral passes", w.pull.Gate("gate").Passes(), true)
	w.ok(w.repo.Click("owner", id, "approve"))
	clicked := last[github.CheckRunEvent](w)
	w.equal("click", []any{clicked.RequestedAction.Identifier, len(clicked.CheckRun.PullRequests), clicked.CheckRun.CompletedAt != nil}, []any{"approve", 1, true})

	newer := got(create(head)).GetID()
	other := must(w.repo.ReportCheck(standin.CheckRun{Name: "gate", SHA: head, Conclusion: standin.Success}))
	w.refused("another App's run", 403, update(other, done))
	w.equal("the gate follows the App's latest", w.pull.Gate("gate").ID, newer)
	ids := func(options github.ListCheckRunsOptions) (ids []int64) {
		for _, run := range got(w.rest.Checks.ListCheckRunsForRef(ctx, org, name, "feature/x", &options)).CheckRuns {
			ids = append(ids, run.GetID())
		}
		return ids
	}
	w.equal("latest", ids(github.ListCheckRunsOptions{}), []int64{other, newer})
	w.equal("all of the App's", ids(github.ListCheckRunsOptions{Filter: new("all"), AppID: new(w.server.App().ID)}), []int64{newer, id})
}

func TestCombinedStatusAndUnsubscribedEvents(t *testing.T) {
	w := newWorld(t)
	state := func() string {
		return got(w.rest.Repositories.GetCombinedStatus(t.Context(), org, name, w.pull.Head(), nil)).GetState()
	}
	w.equal("with no status", state(), "pending")
	for _, next := range []standin.StatusState{standin.StatusFailure, standin.StatusSuccess} {
		w.ok(w.repo.ReportStatus(standin.Status{By: "ci[bot]", SHA: w.pull.Head(), Context: "e2e", State: next}))
		w.equal("state", state(), string(next))
	}
	w.equal("statuses", len(got(w.rest.Repositories.ListStatuses(t.Context(), org, name, w.pull.Head(), nil))), 2)
	w.equal("events", len(w.arrived()), 0)
}

func TestDeliveriesCanBeHeldReorderedAndRepeated(t *testing.T) {
	w := newWorld(t)
	w.server.Hold()
	for range 4 {
		must(w.pull.Comment("owner", "Hello"))
	}
	held := w.server.Held()
	w.equal("arrived while held", len(w.arrived()), 0)
	w.ok(w.server.Drop(held[0].GUID))
	w.ok(w.server.Release(held[3].GUID, held[2].GUID, held[3].GUID))
	w.server.Resume()
	w.ok(w.server.Redeliver(held[0].GUID))
	var order []string
	for _, e := range w.arrived() {
		order = append(order, e.guid)
	}
	w.equal("order", order, []string{held[3].GUID, held[2].GUID, held[3].GUID, held[1].GUID, held[0].GUID})
	all := w.server.Deliveries()
	w.equal("status", all[len(all)-1].Status, 202)
	w.equal("installation", last[github.IssueCommentEvent](w).GetInstallation().GetID(), w.repo.InstallationID())
}
