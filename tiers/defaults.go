package tiers

import "cmp"

// defaultLevels has one row a tier, in the order of Dimensions.
var defaultLevels = map[Tier][]Level{
	T0: {"major", "major", "major", "major", "major", "major"},
	T1: {"major", "critical", "major", "critical", Advise, "major"},
	T2: {"critical", "critical", Advise, Off, Off, Advise},
	T3: {"critical", Advise, Off, Off, Off, Off},
}

var defaultReview = map[Tier]Review{T0: Challenged, T1: Challenged, T2: Single, T3: Single}

// developmentPaths are T3 until a policy lists paths of its own. Prose goes by
// its file type, since a docs folder may also hold a site's running code.
var developmentPaths = Globs{
	"**/*.{md,markdown,rst,adoc}", "docs/**/*.{txt,mdx}", "{LICENSE,NOTICE,AUTHORS,README,CHANGELOG}{,.txt}",
	"scripts/**", "examples/**",
}

// DefaultPolicy is the policy of a repository that has none.
func DefaultPolicy() *Policy {
	p := &Policy{}
	p.fillDefaults()
	return p
}

func (p *Policy) fillDefaults() {
	p.DefaultTier = cmp.Or(p.DefaultTier, T0)
	p.Limits.Rounds = cmp.Or(p.Limits.Rounds, 5)
	p.Limits.TokensPerPR = cmp.Or(p.Limits.TokensPerPR, 2_000_000)
	p.Confirm = cmp.Or(p.Confirm, ByComment)
	p.Mode = cmp.Or(p.Mode, Enforce)
	p.Matrix = cmp.Or(p.Matrix, InBody)
	p.Contract.fillDefaults()

	written := p.Tiers
	p.Tiers = make(map[Tier]TierPolicy, len(All))
	p.builtinPaths = true
	for _, t := range All {
		tp := written[t]
		tp.Review = cmp.Or(tp.Review, defaultReview[t])
		levels := make(map[Dimension]Level, len(Dimensions))
		for i, d := range Dimensions {
			levels[d] = cmp.Or(tp.Dimensions[d], defaultLevels[t][i])
		}
		tp.Dimensions = levels
		p.builtinPaths = p.builtinPaths && len(tp.Paths) == 0
		p.Tiers[t] = tp
	}
}
