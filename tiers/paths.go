package tiers

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// TierOf returns the tier that the policy gives a path, and why.
func (p *Policy) TierOf(file string) (Tier, string) {
	if p.builtinPaths && developmentPaths.Match(file) {
		return T3, "docs, scripts and examples"
	}
	for _, t := range All {
		if glob, ok := p.Tiers[t].Paths.Find(file); ok {
			return t, string(glob)
		}
	}
	return p.DefaultTier, "default tier"
}

// HeldTo lists the tiers whose demands a file must meet if it is judged at t: that
// one, and any laxer one that a name of the file has. A policy may ask something of
// T1 alone, and an author who declares T0 or renames the file must not shed it.
func (p *Policy) HeldTo(t Tier, names ...string) []Tier {
	held := []Tier{t}
	for _, name := range names {
		if own, _ := p.TierOf(name); name != "" && own > t && !slices.Contains(held, own) {
			held = append(held, own)
		}
	}
	return held
}

// CodeOwnersPaths are the places GitHub looks for CODEOWNERS, in its order.
var CodeOwnersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// Guard says what makes a path part of the gate itself, or is empty. Rule files
// are guarded too, but only the rule files can tell which those are.
func (p *Policy) Guard(file string) string {
	// Folding case covers checkouts on file systems that do.
	is := func(name string) bool { return strings.EqualFold(name, file) }
	switch {
	case IsPolicy(file), is(".github"):
		return "the policy"
	case slices.ContainsFunc(CodeOwnersPaths, is):
		return "CODEOWNERS"
	case Globs{".github/workflows", ".github/actions"}.Match(strings.ToLower(file)):
		return "CI configuration"
	case p.setsUpEnvironment(file):
		return "the environment script"
	case p.checkInputs().Match(file):
		return "a check's rules"
	}
	return ""
}

var lockFiles = strings.Fields(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb
	deno.lock go.sum go.work.sum Cargo.lock poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock Gemfile.lock
	composer.lock mix.lock pubspec.lock Podfile.lock Package.resolved packages.lock.json gradle.lockfile flake.lock
	Chart.lock .terraform.lock.hcl`)

// assetTypes leaves out programs and archives on purpose: nobody has read those.
var assetTypes = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .bmp .ico .icns .tif .tiff .heic .psd .woff .woff2
	.ttf .otf .eot .mp3 .wav .ogg .flac .m4a .mp4 .webm .mov .avi .pdf .riv .lottie .glb`)

// IsAsset reports whether a path is named like an image, font, sound or film.
func IsAsset(file string) bool { return slices.Contains(assetTypes, strings.ToLower(path.Ext(file))) }

// Exclusion says why a path is kept from the model, or is empty. An asset needs
// both the name and binary content, so neither alone hides code.
func (p *Policy) Exclusion(file string, binary bool) string {
	if glob, ok := p.Exclude.Find(file); ok {
		return "excluded by " + string(glob)
	}
	switch {
	case slices.ContainsFunc(p.Exclude, func(g Glob) bool { return g.Negated() && g.Matches(file) }):
		return ""
	case slices.Contains(lockFiles, path.Base(file)):
		return "lock file"
	case binary && IsAsset(file):
		return "binary asset"
	}
	return ""
}

// IdlePatterns finds the tier and exclude patterns that cover none of the paths,
// which is how a typo leaves a folder at the wrong tier.
func (p *Policy) IdlePatterns(paths []string) []PolicyError {
	var idle []PolicyError
	look := func(key string, globs Globs) {
		for i, glob := range globs {
			if !slices.ContainsFunc(paths, glob.Matches) {
				idle = append(idle, PolicyError{p.Path, p.Line(fmt.Sprintf("%s[%d]", key, i)), fmt.Sprintf("%s: %q matches no file", key, glob)})
			}
		}
	}
	for _, t := range All {
		look("tiers."+string(t)+".paths", p.Tiers[t].Paths)
	}
	look("exclude", p.Exclude)
	return idle
}
