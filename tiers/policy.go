package tiers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// PolicyPaths are the places a policy may be kept; the first that exists counts.
var PolicyPaths = []string{".github/tiergate.yml", ".github/tiergate.yaml"}

// IsPolicy reports whether path is one of them, in any letter case.
func IsPolicy(path string) bool {
	return slices.ContainsFunc(PolicyPaths, func(p string) bool { return strings.EqualFold(p, path) })
}

// Policy is a repository's .github/tiergate.yml with its defaults filled in.
type Policy struct {
	DefaultTier   Tier                `yaml:"default_tier"`
	Tiers         map[Tier]TierPolicy `yaml:"tiers"`
	Exclude       Globs               `yaml:"exclude"`
	Rules         Globs               `yaml:"rules"`
	Owners        []Owner             `yaml:"owners"`
	Checks        []Check             `yaml:"checks"`
	Evidence      []Evidence          `yaml:"evidence"`
	Contract      ContractPolicy      `yaml:"contract"`
	Sweep         SweepPolicy         `yaml:"sweep"`
	Limits        Limits              `yaml:"limits"`
	GatedBranches Globs               `yaml:"gated_branches"`
	TrustedBots   []string            `yaml:"trusted_bots"`
	Solo          *bool               `yaml:"solo"`
	Confirm       Confirm             `yaml:"confirm"`
	Mode          Mode                `yaml:"mode"`
	Matrix        MatrixPlace         `yaml:"matrix"`

	// Path is the file the policy came from, or empty for the built-in one.
	Path string `yaml:"-"`
	// Digest changes whenever the file's text does.
	Digest string `yaml:"-"`

	builtinPaths bool
	lines        map[string]int
}

// TierPolicy is what one tier covers and demands.
type TierPolicy struct {
	Paths      Globs                  `yaml:"paths"`
	Approvals  int                    `yaml:"approvals"`
	Review     Review                 `yaml:"review"`
	Dimensions map[Dimension]Level    `yaml:"dimensions"`
	Checklist  map[Dimension][]string `yaml:"checklist"`
}

// Limits say when the work goes back to a person.
type Limits struct {
	Rounds      int `yaml:"rounds"`
	TokensPerPR int `yaml:"tokens_per_pr"`
}

// Owner is a login, an "org/team", or CodeOwners, without the "@".
type Owner string

// CodeOwners takes each path's owners from the CODEOWNERS file.
const CodeOwners Owner = "codeowners"

var ownerForm = regexp.MustCompile(`^[\w-]+(/[\w.-]+)?$`)

// UnmarshalText accepts an owner with or without its "@".
func (o *Owner) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(string(text)), "@"))
	if !ownerForm.MatchString(name) {
		return fmt.Errorf(`%q is not an owner; write "@login", "@org/team" or codeowners`, text)
	}
	*o = Owner(name)
	return nil
}

// Confirm is what makes an owner's decision count.
type Confirm string

// The ways to confirm.
const (
	ByComment Confirm = "comment"
	ByButton  Confirm = "button"
)

// UnmarshalText accepts any letter case.
func (c *Confirm) UnmarshalText(text []byte) error {
	return choose(c, "confirm", text, []Confirm{ByComment, ByButton})
}

// Mode says whether the check gates the merge.
type Mode string

// The modes.
const (
	Enforce Mode = "enforce"
	Observe Mode = "observe"
)

// UnmarshalText accepts any letter case.
func (m *Mode) UnmarshalText(text []byte) error {
	return choose(m, "mode", text, []Mode{Enforce, Observe})
}

// MatrixPlace is where on a pull request the matrix goes.
type MatrixPlace string

// The places for the matrix.
const (
	InBody    MatrixPlace = "body"
	InComment MatrixPlace = "comment"
)

// UnmarshalText accepts any letter case.
func (m *MatrixPlace) UnmarshalText(text []byte) error {
	return choose(m, "matrix", text, []MatrixPlace{InBody, InComment})
}

// Level is what tier t asks of dimension d.
func (p *Policy) Level(t Tier, d Dimension) Level { return p.Tiers[t].Dimensions[d] }

// Asked lists the dimensions that the model is asked about at any of the tiers.
func (p *Policy) Asked(at ...Tier) []Dimension {
	return where(Dimensions, func(d Dimension) bool {
		return slices.ContainsFunc(at, func(t Tier) bool { return p.Tiers[t].Review != NoReview && p.Level(t, d) != Off })
	})
}

// Blocks reports whether f, while open, stops the merge of a file at tier t.
func (p *Policy) Blocks(t Tier, f Finding) bool { return p.BlocksIn(File{Tier: t}, f) }

// BlocksIn is Blocks for a changed file, which may have had another name.
func (p *Policy) BlocksIn(file File, f Finding) bool {
	return f.AlwaysBlocks || slices.ContainsFunc(p.HeldTo(file.Tier, f.Path, file.OldPath), func(t Tier) bool { return p.blocksAt(t, f) })
}

func (p *Policy) blocksAt(t Tier, f Finding) bool {
	if f.Source == FromContract && strings.HasPrefix(f.Rule, WeakenedRules) {
		return p.blocksWeakened(t, f)
	}
	// A team that has written no policy has agreed to no standard beyond working, safe code.
	if p.Path == "" && f.Source == FromModel && f.Dimension != Security && f.Dimension != Reliability {
		return false
	}
	return p.Level(t, f.Dimension).Blocks(f.Severity)
}

// SaysSolo is solo for a caller that cannot tell who holds the repository, and so has no default.
func (p *Policy) SaysSolo() bool { return p.Solo != nil && *p.Solo }

// Trusts reports whether login is listed under trusted_bots.
func (p *Policy) Trusts(login string) bool {
	return slices.ContainsFunc(p.TrustedBots, func(bot string) bool { return bareLogin(bot) == bareLogin(login) })
}

func bareLogin(login string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(login), "@"), "[bot]")
}

// Gates reports whether pull requests into branch are gated.
func (p *Policy) Gates(branch, defaultBranch string) bool {
	if len(p.GatedBranches) == 0 {
		return branch == defaultBranch
	}
	return p.GatedBranches.Match(branch)
}

// Line is where a key such as "checks[2].paths" stands in the policy file. For
// a key that was not written it is the line of the nearest enclosing one.
func (p *Policy) Line(key string) int {
	for key != "" {
		if line, ok := p.lines[key]; ok {
			return line
		}
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return 1
}

func (p *Policy) written(key string) bool {
	_, ok := p.lines[key]
	return ok
}
