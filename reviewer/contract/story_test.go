package contract_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

type files = gittest.Files

// story is a pull request. Its outcome is the verdict, then the rules of the
// findings, the reasons of the stops and the statuses of the claims.
type story struct {
	policy, body string
	main, change files
	// stacked is the base branch's own work, and later what main gets meanwhile.
	stacked, later files
	ci             tiers.RunState
	want           string
}

const verifying = "evidence: [{check: e2e, verifies: true}]\n"

func (s story) read(t *testing.T) (*contract.Contract, tiers.Assessment) {
	t.Helper()
	policy, err := tiers.ParsePolicy("tiergate.yml", strings.Split(s.policy, "\n"))
	must(t, err)
	repo := gittest.New(t)
	fork := repo.Commit(s.main)
	tip, base := fork, fork
	if s.later != nil {
		tip = repo.Commit(s.later)
		repo.Git("checkout", "--quiet", fork)
	}
	if s.stacked != nil {
		base = repo.Commit(s.stacked)
	}
	head, local := repo.Commit(s.change), repo.Open()
	change, err := local.Diff(t.Context(), base, head)
	must(t, err)
	trusted, err := local.Tree(t.Context(), tip)
	must(t, err)
	c, err := contract.Read(t.Context(), contract.Input{Policy: policy, Change: change, Trusted: trusted, Body: s.body,
		Head: func(ctx context.Context) (*git.Tree, error) {
			if s.stacked == nil {
				return nil, errors.New("the head was read for nothing")
			}
			return local.Tree(ctx, head)
		}})
	must(t, err)

	a := tiers.Assessment{Policy: policy, Head: head}
	for _, f := range change.Files {
		tier, _ := policy.TierOf(f.Path)
		file := tiers.File{Path: f.Path, Tier: tier, Coverage: tiers.Reviewed, Patch: f.Path + f.New.Blob}
		if f.Renamed() {
			file.OldPath = f.Old.Path
		}
		a.Files = append(a.Files, file)
	}
	a.Contract, a.Findings = c.Examine(a.Files)
	for i := range a.Findings {
		a.Findings[i].Status = tiers.Open
	}
	return c, a
}

func (s story) outcome(a tiers.Assessment, decisions ...tiers.Decision) string {
	r := tiers.Decide(a, decisions, tiers.CI{Runs: []tiers.CIRun{{Name: "e2e", App: "github-actions", State: s.ci}}})
	words := []string{string(r.Verdict)}
	for _, f := range slices.Concat(r.Blockers(), r.Advisories()) {
		words = append(words, strings.TrimPrefix(f.Rule, tiers.ContractRules))
	}
	for _, stop := range r.Stops {
		words = append(words, string(stop.Reason))
	}
	for _, c := range r.Claims {
		words = append(words, string(c.Status))
	}
	return strings.Join(words, " ")
}

// tell also shows that an owner can clear all but a failed check with no override.
func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, a := s.read(t)
			if got := s.outcome(a); got != s.want {
				t.Errorf("got %q, want %q\n%+v\n%+v", got, s.want, a.Contract, a.Findings)
			}
			waiver, word := tiers.Decision{Kind: tiers.Waive}, tiers.Decision{Kind: tiers.Verified}
			for _, f := range a.Findings {
				waiver.Findings = append(waiver.Findings, f.Subject())
			}
			for _, c := range a.Contract.Claims {
				word.Findings = append(word.Findings, c.Subject())
			}
			got := s.outcome(a, waiver, word, tiers.Decision{Kind: tiers.Approve, Change: tiers.ChangeDigest(a.Files)})
			if strings.HasPrefix(got, "passed") == (s.ci == tiers.RunFailed) {
				t.Errorf("with all an owner can say: %s", got)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func swap(text string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(text) }

func TestAnOrdinaryPullRequestReadsNothingAndPasses(t *testing.T) {
	s := story{
		body:   "Plan: roll out on Monday, see notes.md\n- [x] tested",
		main:   files{"features.json": `[{"name": "dark", "description": "Dark mode", "status": "enabled"}]`, "TODOS.md": "- [ ] tidy"},
		change: files{"features.json": `{"dark": tru`, "TODOS.md": "- [x] tidy", "docs/designs/a.md": "---\nscope: [a]\n---", "a.go": "package a"},
	}
	if c, a := s.read(t); s.outcome(a) != "passed" || c.Declared() != "" {
		t.Errorf("%+v", a)
	}
	// With no trees at all, any read would panic.
	change := &git.Change{Files: []*git.File{{Path: "a.go", New: git.Side{Path: "a.go"}}}}
	_, err := contract.Read(t.Context(), contract.Input{Policy: tiers.DefaultPolicy(), Change: change})
	must(t, err)
}
