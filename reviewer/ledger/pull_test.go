package ledger_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/disk"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/tiers"
)

type files = gittest.Files

// pull is a change under review by the whole engine, with a model that finds
// only what a push tells it to, and so never makes up for what the ledger lost.
type pull struct {
	t         *testing.T
	repo      *gittest.Repo
	base      string
	policy    string
	cache     reviewer.Cache
	ledger    ledger.Ledger
	decisions []tiers.Decision
	report    tiers.Report
	finds     []map[string]string
	// wary has the recheck call nothing fixed, where the stock script would take a move for a fix.
	wary bool
}

func open(t *testing.T, base files) *pull {
	t.Parallel()
	repo := gittest.New(t)
	return &pull{t: t, repo: repo, base: repo.Commit(base), cache: disk.Folder(t.TempDir())}
}

// another opens a second pull request on the same work tree and cache.
func (p *pull) another() *pull {
	return &pull{t: p.t, repo: p.repo, base: p.base, policy: p.policy, cache: p.cache}
}

func (*pull) Name() string { return "scripted" }

func (p *pull) Ask(_ context.Context, req model.Request) (json.RawMessage, model.Usage, error) {
	reply := modeltest.Reviewer(modeltest.Call{Name: req.Name, User: req.User})
	if req.Name == "findings" {
		reply = modeltest.JSON("findings", p.finds...)
	} else if req.Name == "recheck" && p.wary {
		reply = modeltest.JSON("answers")
	}
	return json.RawMessage(reply.Content), model.Usage{}, nil
}

func (p *pull) push(change files, finds ...map[string]string) *pull {
	p.t.Helper()
	p.finds = finds
	request := reviewer.Request{Base: p.base, Head: p.repo.Commit(change), Trusted: p.base}
	var err error
	if p.policy != "" {
		request.Policy, err = tiers.ParsePolicy(tiers.PolicyPaths[0], []string{p.policy})
		p.must(err)
	}
	c, err := reviewer.Load(p.t.Context(), p.repo.Open().Repo, request)
	p.must(err)
	engine := reviewer.Engine{Finder: p}
	assessment, next, err := engine.Assess(p.t.Context(), c, reviewer.Terms{Cache: p.cache}, p.ledger)
	p.must(err)
	p.ledger, p.report = next, tiers.Decide(assessment, p.decisions, tiers.CI{Absent: true})
	return p
}

func (p *pull) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *pull) waive() {
	waiver := tiers.Decision{Kind: tiers.Waive, By: "owner"}
	for _, f := range p.report.Blockers() {
		waiver.Findings = append(waiver.Findings, f.Subject())
	}
	p.decisions = append(p.decisions, waiver)
}

func (p *pull) blockers(want int) *pull {
	p.t.Helper()
	if got := len(p.report.Blockers()); got != want {
		p.t.Fatalf("%d blockers, want %d, among %+v", got, want, p.report.Findings)
	}
	return p
}

// fault is a major reliability finding, unless pairs of keys and values say otherwise.
func fault(path, quote, title string, pairs ...string) map[string]string {
	f := modeltest.Finding(path, quote, "", "")
	f["title"], f["detail"] = title, title+"."
	for i := 0; i < len(pairs); i += 2 {
		f[pairs[i]] = pairs[i+1]
	}
	return f
}
