// Package tiers is Tiergate's vocabulary and its judgement: the policy, the
// tier of a path, and Decide, which turns an assessment and people's decisions
// into a verdict. Everything here is a pure function of values.
package tiers

// Tier is how strictly a path is judged. T0 is the strictest, and tiers order
// as their names do, so min picks the stricter of two.
type Tier string

// The delivery tiers.
const (
	T0 Tier = "T0"
	T1 Tier = "T1"
	T2 Tier = "T2"
	T3 Tier = "T3"
)

// All lists the tiers, strictest first.
var All = []Tier{T0, T1, T2, T3}

// Name is the tier's label in reports.
func (t Tier) Name() string {
	return map[Tier]string{T0: "production core", T1: "customer preview", T2: "internal", T3: "development"}[t]
}

// Audience says who meets code of this tier.
func (t Tier) Audience() string {
	return map[Tier]string{T0: "strangers, some hostile", T1: "close partners", T2: "staff", T3: "engineers"}[t]
}

// UnmarshalText accepts a tier in any letter case.
func (t *Tier) UnmarshalText(text []byte) error { return choose(t, "tier", text, All) }

// Dimension is one row of the matrix.
type Dimension string

// The six dimensions.
const (
	Security      Dimension = "security"
	Reliability   Dimension = "reliability"
	Observability Dimension = "observability"
	Performance   Dimension = "performance"
	UX            Dimension = "ux"
	Compliance    Dimension = "compliance"
)

// Dimensions lists the dimensions in the matrix's order.
var Dimensions = []Dimension{Security, Reliability, Observability, Performance, UX, Compliance}

// UnmarshalText accepts a dimension in any letter case.
func (d *Dimension) UnmarshalText(text []byte) error {
	return choose(d, "dimension", text, Dimensions)
}

// Severity is how much harm a finding can do.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

// Severities lists the severities, worst first.
var Severities = []Severity{Critical, Major, Minor}

// Rank grows with harm. It is 0 for anything that is not a severity.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 3
	case Major:
		return 2
	case Minor:
		return 1
	}
	return 0
}

// UnmarshalText accepts a severity in any letter case.
func (s *Severity) UnmarshalText(text []byte) error { return choose(s, "severity", text, Severities) }

// Level is what a tier asks of a dimension: the lowest severity that blocks,
// Advise or Off.
type Level string

// The levels that never block.
const (
	Advise Level = "advise"
	Off    Level = "off"
)

// Blocks reports whether a finding of severity s blocks at this level.
func (l Level) Blocks(s Severity) bool {
	lowest := Severity(l).Rank()
	return lowest > 0 && s.Rank() >= lowest
}

// UnmarshalText accepts a level in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	return choose(l, "level", text, []Level{Level(Critical), Level(Major), Level(Minor), Advise, Off})
}

// Review is how much of the model a tier gets.
type Review string

// The depths of review.
const (
	NoReview   Review = "none"
	Single     Review = "single"     // only findings that would block are challenged
	Challenged Review = "challenged" // every finding is challenged
)

// UnmarshalText accepts a depth of review in any letter case.
func (r *Review) UnmarshalText(text []byte) error {
	return choose(r, "review", text, []Review{NoReview, Single, Challenged})
}
