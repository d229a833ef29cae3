package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// State is whether a pull request is still open.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// Pull is a pull request as it now stands.
type Pull struct {
	Job    app.Job `json:"job"`
	Title  string  `json:"title"`
	Author string  `json:"author"`
	URL    string  `json:"url"`
	State  State   `json:"state"`
	// Result is the latest round's.
	Result
	Updated time.Time `json:"updated"`
	// Waiting is since when an owner has been needed, or zero.
	Waiting   time.Time   `json:"waiting,omitzero"`
	Rounds    int         `json:"rounds"`
	Usage     tiers.Usage `json:"usage"`
	Decisions []Decision  `json:"decisions,omitempty"`
	// Digest is equal for rounds that say the same.
	Digest string `json:"digest"`
}

// Result is a verdict on a commit.
type Result struct {
	Head     string        `json:"head"`
	Check    string        `json:"check"`
	Tier     tiers.Tier    `json:"tier,omitempty"`
	Verdict  tiers.Verdict `json:"verdict"`
	Headline string        `json:"headline"`
}

// Round is one result that was published, and differed from the one before.
type Round struct {
	Result
	Number   int             `json:"number"`
	At       time.Time       `json:"at"`
	Run      string          `json:"run"`
	Base     string          `json:"base"`
	Matrix   []tiers.Cell    `json:"matrix"`
	Stops    []tiers.Stop    `json:"stops,omitempty"`
	Findings []tiers.Finding `json:"findings,omitempty"`
	// LeftOut counts the findings past the bound.
	LeftOut int `json:"left_out,omitempty"`
}

// Decision is what a person decided, and when the server first acted on it.
type Decision struct {
	tiers.Decision
	At time.Time `json:"at"`
	// Digest tells it from the others.
	Digest string `json:"digest"`
}

func safe(text string) string { return templates.Shorten(secrets.MaskText(text), longestText) }

// digest leaves out the wording, in which a run id or a time may change by itself.
func digest(p app.Publication) string {
	r := p.Report
	parts := []string{r.Head, p.Check, string(r.Tier), string(r.Verdict), templates.Headline(r)}
	for _, c := range r.Matrix {
		parts = append(parts, string(c.Status))
	}
	for _, s := range r.Stops {
		parts = append(parts, string(s.Reason))
	}
	for _, f := range r.Findings {
		parts = append(parts, fmt.Sprint(f.ID, f.Status, f.Blocking))
	}
	return tiers.Digest(parts...)
}

// absorb brings p up to date, and returns the new round, if there is one.
func (p *Pull) absorb(shown app.Publication, run string, now time.Time) *Round {
	r := shown.Report
	p.Title, p.Author, p.URL, p.State = safe(shown.Pull.GetTitle()), shown.Pull.GetUser().GetLogin(), shown.Pull.GetHTMLURL(), Open
	if r.Usage.Tokens() > 0 { // a review that was given up on reports none
		p.Usage = r.Usage
	}
	if shown.Check != app.GateName || r.Verdict != tiers.NeedsOwner && !shown.AwaitsClick {
		p.Waiting = time.Time{}
	} else if p.Waiting.IsZero() {
		p.Waiting = now
	}
	for _, d := range slices.Concat(shown.Decisions, r.Decisions) {
		p.note(d, now)
	}
	p.Decisions = p.Decisions[max(len(p.Decisions)-mostDecisions, 0):]

	said := digest(shown)
	if said == p.Digest {
		return nil
	}
	p.Digest, p.Rounds = said, p.Rounds+1
	p.Result = Result{Head: r.Head, Check: shown.Check, Tier: r.Tier, Verdict: r.Verdict, Headline: templates.Headline(r)}
	findings := slices.Concat(r.Blockers(), slices.DeleteFunc(slices.Clone(r.Findings), tiers.Finding.Stands))
	if len(r.Files) == 0 && len(r.Stops) > 0 {
		p.Tier = "" // the change was never read, and the report's tier is that of an empty one
	}
	round := &Round{Result: p.Result, Number: p.Rounds, At: now, Run: run, Base: r.Base, Matrix: r.Matrix, LeftOut: max(len(findings)-mostFindings, 0)}
	for _, s := range r.Stops[:min(len(r.Stops), mostFindings)] {
		s.Detail = templates.Shorten(s.Detail, longestText)
		round.Stops = append(round.Stops, s)
	}
	for _, f := range findings[:len(findings)-round.LeftOut] {
		f.Title, f.Detail = templates.Shorten(f.Title, longestText), templates.Shorten(f.Detail, longestText)
		f.Quote, f.Fix, f.Suggestion = "", "", nil // code is kept only as long as the prompts are
		round.Findings = append(round.Findings, f)
	}
	return round
}

func (p *Pull) note(d tiers.Decision, now time.Time) {
	id := tiers.Digest(fmt.Sprint(d.Kind, d.Tier, d.From, d.Round, d.Findings), d.By, d.Commit, d.Reason)
	if slices.ContainsFunc(p.Decisions, func(known Decision) bool { return known.Digest == id }) {
		return
	}
	d.Reason, d.Patches = safe(d.Reason), nil
	p.Decisions = append(p.Decisions, Decision{d, now, id})
}
