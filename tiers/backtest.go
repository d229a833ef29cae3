package tiers

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// BacktestVersion is the version of a backtest's JSON form.
const BacktestVersion = 1

// Replay is how a past change fares under a policy.
type Replay struct {
	Commit   string       `json:"commit"`
	Title    string       `json:"title"`
	When     time.Time    `json:"when"`
	Tier     Tier         `json:"tier"`
	Verdict  Verdict      `json:"verdict"`
	Files    map[Tier]int `json:"files"`
	Findings []Finding    `json:"findings"`
	Stops    []Stop       `json:"stops"`
	// Tokens estimates the prompts of a first review, and TokensAtT0 the same with every file at T0.
	Tokens     int   `json:"estimated_tokens"`
	TokensAtT0 int   `json:"estimated_tokens_at_t0"`
	Usage      Usage `json:"usage"`
}

// Noise is how often one check or rule spoke.
type Noise struct {
	Rule     string `json:"rule"`
	Findings int    `json:"findings"`
	// Changes had a finding of it, and Blocked a blocking one.
	Changes int `json:"changes"`
	Blocked int `json:"blocked"`
}

// Backtest is many replays, newest first, and their sums.
type Backtest struct {
	Version int `json:"version"`
	// Policy is its file, or empty for the built-in one.
	Policy string `json:"policy"`
	// WithModel is false where a verdict rests on the machine checks alone.
	WithModel bool                     `json:"with_model"`
	Verdicts  map[Tier]map[Verdict]int `json:"verdicts"`
	Files     map[Tier]int             `json:"files"`
	// Checks has the noisiest first, and last the policy's checks that never spoke.
	Checks     []Noise  `json:"checks"`
	Tokens     int      `json:"estimated_tokens"`
	TokensAtT0 int      `json:"estimated_tokens_at_t0"`
	Usage      Usage    `json:"usage"`
	Changes    []Replay `json:"changes"`
}

// SumUp adds up the replays of a policy.
func SumUp(p *Policy, changes []Replay, withModel bool) Backtest {
	b := Backtest{
		Version: BacktestVersion, Policy: p.Path, WithModel: withModel, Changes: changes,
		Verdicts: map[Tier]map[Verdict]int{}, Files: map[Tier]int{},
	}
	for _, t := range All {
		b.Verdicts[t] = map[Verdict]int{}
	}
	noise := map[string]Noise{}
	for _, c := range p.Checks {
		noise[c.ID] = Noise{Rule: c.ID}
	}
	for _, c := range changes {
		b.Verdicts[c.Tier][c.Verdict]++
		b.Tokens, b.TokensAtT0, b.Usage = b.Tokens+c.Tokens, b.TokensAtT0+c.TokensAtT0, b.Usage.Plus(c.Usage)
		for t, n := range c.Files {
			b.Files[t] += n
		}
		byRule := map[string][]Finding{}
		for _, f := range c.Findings {
			byRule[f.Topic()] = append(byRule[f.Topic()], f)
		}
		for rule, findings := range byRule {
			n := noise[rule]
			n.Rule, n.Findings, n.Changes = rule, n.Findings+len(findings), n.Changes+1
			if slices.ContainsFunc(findings, Finding.Stands) {
				n.Blocked++
			}
			noise[rule] = n
		}
	}
	b.Checks = slices.AppendSeq([]Noise{}, maps.Values(noise))
	slices.SortFunc(b.Checks, func(x, y Noise) int {
		return cmp.Or(y.Changes-x.Changes, y.Findings-x.Findings, cmp.Compare(x.Rule, y.Rule))
	})
	return b
}

// With lists the changes that got a verdict.
func (b Backtest) With(v Verdict) []Replay {
	return where(b.Changes, func(r Replay) bool { return r.Verdict == v })
}

// Causes names what stands in a change's way: the rules of its blockers, then its stops.
func (r Replay) Causes() []string {
	var causes []string
	for _, f := range where(r.Findings, Finding.Stands) {
		causes = append(causes, f.Topic())
	}
	slices.Sort(causes)
	for _, s := range r.Stops {
		causes = append(causes, string(s.Reason))
	}
	return slices.Compact(causes)
}

// Stopped reports whether any change stopped for a reason.
func (b Backtest) Stopped(reason Reason) bool {
	return slices.ContainsFunc(b.Changes, func(r Replay) bool {
		return slices.ContainsFunc(r.Stops, func(s Stop) bool { return s.Reason == reason })
	})
}
