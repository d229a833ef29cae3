package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// outcome is what became of a finding, for its rule's tally.
type outcome string

const (
	raised  outcome = "raised"
	fixed   outcome = "fixed"
	waived  outcome = "waived"
	thumbed outcome = "thumbed"
)

// RulesTally is the name of a repository's counters, one for each "OUTCOME TOPIC".
const RulesTally = "rules"

// readThumbs turns maintainers' thumbs-down into dismissals. GitHub sends no
// event for a reaction, so they are read whenever the pull request is.
func (p *pull) readThumbs(ctx context.Context) error {
	for _, c := range p.postedComments() {
		source := "thumb/" + c.finding
		down := c.GetReactions().GetMinusOne()
		known := func(r Ruling) bool { return r.Source == source }
		if down == 0 {
			p.state.Rulings = slices.DeleteFunc(p.state.Rulings, known)
		}
		subject, found := p.lastSeen(c.finding)
		if down == 0 || !found || slices.ContainsFunc(p.state.Rulings, known) {
			continue
		}
		reactions, err := All(func(page github.ListOptions) ([]*github.Reaction, *github.Response, error) {
			return p.REST.Reactions.ListPullRequestCommentReactions(ctx, p.job.Owner, p.job.Repo, c.GetID(), &page)
		})
		if err != nil && !gone(err) {
			return fmt.Errorf("read the reactions to %s: %w", c.finding, err)
		}
		for _, reaction := range reactions {
			if reaction.GetContent() != "-1" {
				continue
			}
			if maintainer, err := p.isMaintainer(ctx, reaction.User); err != nil {
				return err
			} else if maintainer {
				d := tiers.Decision{Kind: tiers.Dismiss, By: reaction.GetUser().GetLogin(), Commit: p.state.Ledger.Head, Findings: []tiers.Subject{subject}}
				p.state.Rulings = append(p.state.Rulings, Ruling{Decision: d, Source: source})
				break
			}
		}
	}
	return nil
}

func (p *pull) lastSeen(id string) (tiers.Subject, bool) {
	for _, e := range p.state.Ledger.Entries {
		if e.ID == id {
			return e.Subject(), true
		}
	}
	return tiers.Subject{}, false
}

// isMaintainer is true of a person with write access. An author counts only with
// the maintain role, or an agent could silence its own findings.
func (p *pull) isMaintainer(ctx context.Context, user *github.User) (bool, error) {
	if user.GetType() != "User" {
		return false, nil
	}
	a, err := p.people.accessOf(ctx, user.GetLogin())
	return a.writes && (a.maintains || user.GetLogin() != p.pr.GetUser().GetLogin()), err
}

// learn answers maintainers' objections, keeps each rule's tally, and tells the
// owners of rules that could be better. None of it changes the verdict.
func (p *pull) learn(ctx context.Context, report *tiers.Report) error {
	if err := p.answerObjections(ctx, report.Blockers()); err != nil {
		return err
	}
	if len(report.Findings) == 0 {
		return nil
	}
	tally, err := p.count(ctx, report.Findings)
	if err != nil {
		return err
	}
	notes := map[string]bool{}
	for _, f := range report.Findings {
		if t := tallyOf(tally, f.Topic()); t.Noisy() {
			notes[fmt.Sprintf("For the owners: `%s` may be noisy. In this repository most of its findings are waived or thumbed down, not fixed.", f.Topic())] = true
		} else if f.RuleLine > 0 && t.Open+t.Fixed >= tiers.PromoteAfter {
			notes[tiers.Promotion(f)] = true
		}
	}
	for _, note := range slices.Sorted(maps.Keys(notes)) {
		if !slices.Contains(report.Notes, note) {
			report.Notes = append(report.Notes, note)
		}
	}
	return nil
}

// lastFindings are the ledger's findings with the waivers that name them.
func (p *pull) lastFindings() []tiers.Finding {
	var findings []tiers.Finding
	for _, e := range p.state.Ledger.Entries {
		if p.state.Counted[e.ID] == waived {
			e.Status = tiers.Waived
		}
		findings = append(findings, e.Finding)
	}
	return findings
}

// count moves each finding to its present outcome in the tally. The state is
// stored first, so that a crash may miss a count but never doubles one.
func (p *pull) count(ctx context.Context, findings []tiers.Finding) (map[string]int, error) {
	add := map[string]int{}
	for _, f := range findings {
		now := map[tiers.Status]outcome{tiers.Open: raised, tiers.Fixed: fixed, tiers.Waived: waived}[f.Status]
		if now != fixed && slices.ContainsFunc(p.state.Rulings, func(r Ruling) bool { return r.Source == "thumb/"+f.ID }) {
			now = thumbed
		}
		if was := p.state.Counted[f.ID]; was != now {
			if add[string(now)+" "+f.Topic()]++; was != "" {
				add[string(was)+" "+f.Topic()]--
			}
			put(&p.state.Counted, f.ID, now)
		}
	}
	if err := p.save(ctx); err != nil {
		return nil, err
	}
	return p.Store.Tally(ctx, RulesTally, add)
}

// answerObjections tells a maintainer who replies to a blocker, once a thread,
// that words alone clear nothing, and what does.
func (p *pull) answerObjections(ctx context.Context, blockers []tiers.Finding) error {
	for _, m := range p.talk.messages() {
		if m.thread == 0 || p.wrote(m.by) || p.state.Heard[m.key] {
			continue
		}
		id := p.findingOf(m.thread)
		key := "objection/" + id
		if p.state.Heard[key] || !slices.ContainsFunc(blockers, func(f tiers.Finding) bool { return f.ID == id }) {
			continue
		}
		maintainer, err := p.isMaintainer(ctx, m.by)
		if err != nil {
			return err
		}
		if put(&p.state.Heard, m.key, true); maintainer {
			p.answer(key, m.thread, "A reply does not clear this finding. If it is wrong or acceptable, an owner can waive it with `/tiergate waive "+id+" REASON`.",
				templates.Text(p.people.describeOwners()))
		}
	}
	return nil
}
