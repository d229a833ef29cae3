package reviewer

import (
	"regexp"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// manifests are the files in which a number may be a dependency's version.
var manifests = tiers.Globs{
	"**/{package.json,go.mod,Cargo.toml,pyproject.toml,Pipfile,setup.cfg,Gemfile,*.gemspec,composer.json,pom.xml,mix.exs}",
	"**/{requirements*.txt,constraints*.txt,build.gradle,build.gradle.kts,libs.versions.toml,*.csproj,Directory.Packages.props}",
	"**/{Dockerfile*,*.Dockerfile,docker-compose*.y*ml,compose*.y*ml,Chart.yaml,pubspec.yaml,pnpm-workspace.yaml,.pre-commit-config.yaml}",
	"**/requirements/*.txt",
}

var (
	workflows = tiers.Globs{".github/workflows", ".github/actions"}
	usesStep  = regexp.MustCompile(`^[\s-]*uses:`)
	// version is a hash, a dotted number, or a bare number after "@", ":" or "^".
	version = regexp.MustCompile(`\b[0-9a-f]{40,128}\b|\bv?\d+(\.\d+)+(-?(alpha|beta|rc|pre|next|dev|a|b)[.\d]*|-[\d.]+(-[0-9a-f]{12})?)?|[@:^~]v?\d+\b(\.\d+)*|# v\d+\b(\.\d+)*`)
)

// onlyBumpsVersions reports whether the change, lock files aside, does nothing
// but put one version for another in manifests and in workflows' uses lines.
func (c *Case) onlyBumpsVersions() bool {
	builtin := tiers.DefaultPolicy()
	for _, f := range c.Change.Files {
		if f.Added() || f.Deleted() || f.Renamed() || f.Old.Mode != f.New.Mode {
			return false
		}
		if isLock := builtin.Exclusion(f.Path, false) != ""; !isLock && !bumps(f) {
			return false
		}
	}
	return len(c.Change.Files) > 0
}

func bumps(f *git.File) bool {
	inWorkflow := workflows.Match(f.Path)
	if len(f.Edits) == 0 || !inWorkflow && !manifests.Match(f.Path) {
		return false
	}
	for _, e := range f.Edits {
		if e.Old.Len() != e.New.Len() {
			return false
		}
		for i, line := range e.New.Of(f.New.Lines) {
			was := f.Old.Lines[e.Old.Start+i]
			if version.ReplaceAllString(line, "\n") != version.ReplaceAllString(was, "\n") || inWorkflow && !usesStep.MatchString(line) {
				return false
			}
		}
	}
	return true
}
