package app

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

var verbs = []string{"review", "waive", "tier", "approve", "verified", "continue", "override", "help"}

// obey carries out one command and returns its answer, as Markdown. An error
// means that it could not be told whether the person may, and grants nothing.
func (p *pull) obey(ctx context.Context, m message, c command) (string, error) {
	switch {
	case c.verb == "help":
		return templates.Help, nil
	case !slices.Contains(verbs, c.verb):
		return templates.Text("Not done: " + tiers.Unknown("command", c.verb, verbs).Error()), nil
	case !p.policyKnown:
		return "Not done: the policy could not be read, so I cannot tell who is an owner. Say it again later.", nil
	case p.change == nil && !c.overrides():
		return "Not done: this commit was not reviewed, so an override is all that can be decided on it. The next push is reviewed.", nil
	case c.verb == "review":
		if may, err := p.people.writes(ctx, m.by.GetLogin()); err != nil || !may {
			return "Not done: only someone with write access can ask for a review.", err
		}
		p.state.AskedAt, p.refresh = p.head, true
		return fmt.Sprintf("Reviewing `%.7s`. What was already read is not read again.", p.head), nil
	}
	return p.rule(ctx, m, c)
}

// refusal is why a command was not carried out, in words for its writer.
type refusal string

// rule records an owner's decision, bound to what they could see.
func (p *pull) rule(ctx context.Context, m message, c command) (string, error) {
	d := tiers.Decision{Kind: tiers.Kind(c.verb), By: m.by.GetLogin()}
	byAuthor := strings.EqualFold(d.By, p.pr.GetUser().GetLogin())
	d.Self = byAuthor && d.Kind != tiers.Continue

	var why refusal
	owns, err := p.people.ownership(ctx, m.by)
	if err != nil {
		return "", err
	}
	seen, files, err := p.seenBy(ctx, m)
	switch {
	case err != nil:
		return "", err
	case owns == nil:
		why = refusal("only an owner can do that. " + p.people.describeOwners())
	case d.Self && !p.solo():
		why = refusal("the author of a pull request cannot decide on it. " + p.people.describeOwners())
	case seen == nil:
		why = "there was no result of mine to decide on when you wrote this. Read the result, then say it again."
	default:
		d.Commit = seen.Head
		why = p.bind(&d, c.rest, m, *seen, files, owns)
	}
	if why != "" {
		return templates.Text("Not done: " + string(why)), nil
	}

	d.Reason = templates.Shorten(secrets.MaskText(d.Reason), 500)
	ruling := Ruling{Decision: d, Source: m.key, Unconfirmed: p.policy.Confirm == tiers.ByButton}
	p.state.Rulings = append(p.state.Rulings, ruling)
	text := acknowledge(d)
	if p.change != nil && d.Change != "" && d.Change != tiers.ChangeDigest(p.change.Patches()) || d.Kind == tiers.Override && d.Commit != p.head {
		text += "\n\nThe pull request has changed since that commit, and this does not cover what changed."
	}
	if ruling.Unconfirmed {
		text = "Not in force until you click **Confirm** on the check run: " + text
	}
	return text, nil
}

func acknowledge(d tiers.Decision) string {
	return templates.Code(d.By) + " " + templates.Text(templates.Decided(d))
}

// bind fills in what a decision covers: that part of what was seen which its maker owns.
func (p *pull) bind(d *tiers.Decision, rest string, m message, seen Showing, files []seenFile, owns ownership) refusal {
	owned := slices.DeleteFunc(slices.Clone(files), func(f seenFile) bool { return !owns.all(f.Names) })
	if len(owned) == 0 && len(files) > 0 && d.Kind != tiers.Override && !owns("") {
		return refusal("you own none of these files. " + p.people.describeOwners())
	}
	var why refusal
	d.Reason = rest
	switch d.Kind {
	case tiers.Waive:
		implied := seen.Blockers
		if id := p.findingOf(m.thread); id != "" {
			implied = slices.DeleteFunc(slices.Concat(seen.Blockers, seen.Others), func(s tiers.Subject) bool { return s.ID != id })
		}
		d.Findings, d.Reason, why = pick(rest, slices.Concat(seen.Blockers, seen.Others), implied, "open finding")
	case tiers.Verified:
		d.Findings, d.Reason, why = pick(rest, seen.Claims, nil, "claim")
	case tiers.Retier:
		word, reason, _ := strings.Cut(rest, " ")
		if err := d.Tier.UnmarshalText([]byte(strings.Trim(word, "`:,"))); err != nil {
			return "name a tier, as in `/tiergate tier T2 REASON`."
		}
		d.Reason = reason
		for _, f := range owned {
			d.Paths = append(d.Paths, f.Names[0])
		}
	case tiers.Approve:
		for _, f := range owned {
			d.Patches = append(d.Patches, f.Patch)
		}
		if len(owned) == len(files) && (len(files) > 0 || p.people.ownEverything()) {
			d.Change = seen.Change
		}
		return ""
	case tiers.Continue:
		d.Round, d.Tokens = len(p.state.Ledger.Rounds), p.state.Ledger.Spent.Tokens()
		return ""
	case tiers.Override:
		if d.Change = seen.Change; (len(owned) < len(files) || len(files) == 0) && !owns("") {
			return "an override needs someone who owns every changed file, or who has the maintain or admin role."
		}
	}
	for _, s := range d.Findings {
		if why == "" && !owns(s.Path) {
			why = refusal(fmt.Sprintf("you do not own `%s`. %s", s.Path, p.people.describeOwners()))
		}
	}
	if why == "" && strings.TrimSpace(d.Reason) == "" {
		why = refusal(fmt.Sprintf("give a reason after `/tiergate %s`, for the record.", strings.TrimSpace(string(d.Kind)+" "+rest)))
	}
	return why
}

// likeID is a word that was surely meant as an id. Taking a mistyped one for the
// start of a reason would waive every blocker.
var likeID = regexp.MustCompile(`^[0-9a-z]{4,12}$`)

// pick reads ids from the start of text. With none, the implied subjects are meant.
func pick(text string, known, implied []tiers.Subject, noun string) (picked []tiers.Subject, reason string, why refusal) {
	words := strings.Fields(text)
	for ; len(words) > 0; words = words[1:] {
		before := len(picked)
		for id := range strings.SplitSeq(strings.ToLower(strings.Trim(words[0], "`#[]:,.")), ",") {
			n := len(picked)
			for _, s := range known {
				if strings.EqualFold(s.ID, id) {
					picked = append(picked, s)
				}
			}
			hexOnly := len(id) >= 5 && strings.Trim(id, "abcdef") == ""
			if n == len(picked) && likeID.MatchString(id) && (strings.ContainsAny(id, "0123456789") || hexOnly) && (before == 0 || len(id) == 6) {
				return nil, "", refusal(fmt.Sprintf("there was no %s `%s` when you wrote this.", noun, id))
			}
		}
		if len(picked) == before {
			break
		}
	}
	if len(picked) == 0 {
		if picked = implied; len(picked) == 0 {
			why = refusal(fmt.Sprintf("name the %s by its id.", noun))
		}
	}
	return picked, strings.Join(words, " "), why
}
