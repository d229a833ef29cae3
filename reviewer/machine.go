package reviewer

import (
	"context"
	"errors"
	"slices"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/contract/weakened"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// checkByMachine runs everything that needs no model, on every changed file.
func (r *review) checkByMachine(ctx context.Context) ([]tiers.Finding, error) {
	files := r.listFiles()
	tierOf := make(map[string]tiers.Tier, len(files))
	for _, f := range files {
		if tierOf[f.Path] = f.Tier; f.OldPath != "" {
			tierOf[f.OldPath], _ = r.TierOf(f.OldPath)
		}
	}
	checked, err := checks.Run(ctx, checks.Input{Policy: r.Case.Policy, Change: r.Change, Trusted: r.Trusted, Head: r.head, Tiers: tierOf})
	if err != nil {
		return nil, err
	}
	r.Checks, r.Stops = checked.Ran, append(r.Stops, checked.Stops...)

	tests, err := weakened.Find(ctx, r.Change, r.head)
	if err != nil {
		return nil, err
	}
	policy, err := r.checkNewPolicy(ctx)
	if err != nil {
		return nil, err
	}
	var breaches []tiers.Finding
	r.Contract, breaches = r.contract.Examine(files)

	findings := slices.Concat(checked.Findings, tests, policy, breaches, checks.Adopt(r.Change, r.terms.Linters))
	for i := range findings {
		r.anchor(&findings[i])
	}
	return findings, nil
}

// anchor completes a machine finding's place. A digest that the check chose is kept.
func (r *review) anchor(finding *tiers.Finding) {
	finding.Status = tiers.Open
	f := r.byPath[finding.Path]
	if f == nil {
		return
	}
	placed := *finding
	if at := ledger.Span(placed); placed.Line > 0 && at.End <= len(f.source.Whole().Side(placed.Removed)) {
		f.source.Place(&placed, at)
	} else {
		f.source.Unplace(&placed)
	}
	if finding.Code != "" {
		placed.Code = finding.Code
	}
	*finding = placed
}

// checkNewPolicy keeps a change from breaking the policy for everyone after it,
// and says what a valid one moves.
func (r *review) checkNewPolicy(ctx context.Context) ([]tiers.Finding, error) {
	if !slices.ContainsFunc(r.Change.Files, func(f *git.File) bool { return slices.ContainsFunc(f.Names(), tiers.IsPolicy) }) {
		return nil, nil
	}
	head, err := r.head(ctx)
	if err != nil {
		return nil, err
	}
	next, err := r.PolicyAfter(ctx, head)
	if err == nil && r.Fault == nil {
		paths := slices.DeleteFunc(slices.Clone(head.Paths()), r.Case.Rules.Guards)
		r.Notes = append(r.Notes, tiers.PolicyNotes(r.Case.Policy, next, paths)...)
	}
	fault, broken := errors.AsType[*tiers.PolicyError](err)
	if !broken {
		return nil, err
	}
	return []tiers.Finding{{
		Source: tiers.FromCheck, Rule: "policy", Path: fault.Path, Line: fault.Line, AlwaysBlocks: true,
		Dimension: tiers.Compliance, Severity: tiers.Critical,
		Title: "The new policy is invalid", Detail: tidy(fault.Error(), 600), Fix: "Correct it, and run `tiergate validate`.",
	}}, nil
}
