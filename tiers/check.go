package tiers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// SecretsCheck is the id of the built-in check, which no policy can take or switch off.
const SecretsCheck = "secrets"

// Check is a machine check declared in the policy. It is of exactly one Kind.
type Check struct {
	ID string `yaml:"id"`
	// Pack fills in whatever the other keys leave out.
	Pack  Pack   `yaml:"pack"`
	Paths Globs  `yaml:"paths"`
	Tiers []Tier `yaml:"tiers"`

	Forbid *Pattern `yaml:"forbid"`
	In     []Region `yaml:"in"`
	// Fix replaces what Forbid matched; $1 and ${name} stand for its groups.
	Fix *string `yaml:"fix"`

	Imports *ImportRule `yaml:"imports"`
	// Layers run from the top down: none may import one listed before it.
	Layers      []Globs `yaml:"layers"`
	IgnoreTypes bool    `yaml:"ignore_types"`

	WhenChanged    Globs `yaml:"when_changed"`
	RequireChanged Globs `yaml:"require_changed"`
	SamePackage    *bool `yaml:"same_package"`
	// CodeOnly lets deleted files and edits to comments pass without a companion.
	CodeOnly *bool `yaml:"code_only"`

	AstGrep Globs `yaml:"ast_grep"`

	Examples  []Examples `yaml:"examples"`
	Message   string     `yaml:"message"`
	Dimension Dimension  `yaml:"dimension"`
	Severity  Severity   `yaml:"severity"`
}

// ImportRule keeps some files from importing others.
type ImportRule struct {
	From  Globs `yaml:"from"`
	Deny  Globs `yaml:"deny"`
	Allow Globs `yaml:"allow"`
	// DenyPackages are matched against the name that the import gives.
	DenyPackages Globs `yaml:"deny_packages"`
}

// Examples are snippets that a check must and must not find fault with.
type Examples struct {
	// Path is the file they are taken to be in, which decides their language.
	Path    string   `yaml:"path"`
	Match   []string `yaml:"match"`
	NoMatch []string `yaml:"no_match"`
}

var prosePages = Globs{"**/*.md", "**/*.mdx", "**/*.mdc", "**/*.rst", "**/*.adoc"}

// Covers reports whether the check looks at a file of that path and tier.
func (c Check) Covers(path string, tier Tier) bool {
	if len(c.Tiers) > 0 && !slices.Contains(c.Tiers, tier) || !c.Paths.admit(path) {
		return false
	}
	switch c.Kind() {
	case ForbidCheck:
		// The policy spells out what it forbids, and so do the pages that explain it.
		return !slices.Contains(PolicyPaths, path) && (c.Paths.namesPaths() || c.In != nil || !prosePages.Match(path))
	case ImportsCheck:
		return c.Imports.From.admit(path)
	case LayersCheck:
		return c.Layer(path) >= 0
	case CompanionCheck:
		return c.WhenChanged.Match(path) && !c.RequireChanged.Match(path)
	}
	return true
}

// Layer is the index of the first layer that holds path, or -1.
func (c Check) Layer(path string) int {
	return slices.IndexFunc(c.Layers, func(layer Globs) bool { return layer.Match(path) })
}

var checkIDForm = regexp.MustCompile(`^\w[\w./-]*$`)

// settleChecks fills in each check's defaults and refuses one that cannot run.
func (p *Policy) settleChecks() error {
	seen := map[string]bool{}
	for i := range p.Checks {
		c, key := &p.Checks[i], fmt.Sprintf("checks[%d]", i)
		c.unpack()
		switch {
		case c.ID == "":
			return p.errorAt(key, "a check needs an id")
		case !checkIDForm.MatchString(c.ID):
			return p.errorAt(key+".id", "check %q: an id is made of letters, digits and - _ . /", c.ID)
		case c.ID == SecretsCheck:
			return p.errorAt(key+".id", "check %q is built in; choose another id", c.ID)
		case seen[c.ID]:
			return p.errorAt(key+".id", "check %q is declared twice", c.ID)
		}
		if at, err := c.fault(); err != nil {
			return p.errorAt(key+"."+at, "check %q: %v", c.ID, err)
		}
		seen[c.ID] = true
		c.Dimension = cmp.Or(c.Dimension, Compliance)
		c.Severity = cmp.Or(c.Severity, Major)
	}
	return nil
}

// fault returns the key that keeps the check from meaning anything, and why.
func (c Check) fault() (key string, err error) {
	kind := c.Kind()
	if kind == "" {
		return "", errors.New("it checks nothing; give it forbid, imports, layers, when_changed, ast_grep or pack")
	}
	for _, k := range c.kindKeys() {
		if k.given && !slices.Contains(k.kinds, kind) {
			return k.name, fmt.Errorf("%s does not go with %s", k.name, string(kind))
		}
	}
	names := Globs.namesPaths
	switch {
	case c.Fix != nil:
		return "fix", c.Forbid.canExpand(*c.Fix)
	case kind == ImportsCheck && !names(c.Imports.Deny) && !names(c.Imports.DenyPackages):
		return "imports", errors.New("imports needs deny or deny_packages")
	case kind == LayersCheck && (len(c.Layers) < 2 || slices.ContainsFunc(c.Layers, func(l Globs) bool { return !names(l) })):
		return "layers", errors.New("layers needs two or more layers, each with a path")
	case kind == CompanionCheck && (!names(c.WhenChanged) || !names(c.RequireChanged)):
		return "", errors.New("it needs paths under both when_changed and require_changed")
	case kind == AstGrepCheck && !names(c.AstGrep):
		return "ast_grep", errors.New("ast_grep needs a rule file")
	}
	return "", nil
}

// checkInputs are the files that checks take their rules from. Negations are
// left out, or one check's would take the guard off another's rules.
func (p *Policy) checkInputs() Globs {
	var inputs Globs
	for i := range p.Checks {
		inputs = append(inputs, p.Checks[i].AstGrep...)
	}
	return slices.DeleteFunc(inputs, Glob.Negated)
}
