package tiers

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Pack is a ready check that a policy takes by name.
type Pack string

// The packs.
const (
	StructuredLogging Pack = "structured-logging"
	SoftDelete        Pack = "soft-delete"
	Layering          Pack = "layering"
	APIDocs           Pack = "api-docs"
	TestsWithCode     Pack = "tests-with-code"
)

// Packs lists the packs.
var Packs = []Pack{StructuredLogging, SoftDelete, Layering, APIDocs, TestsWithCode}

// UnmarshalText accepts a pack in any letter case.
func (p *Pack) UnmarshalText(text []byte) error { return choose(p, "pack", text, Packs) }

const sourceTypes = "{go,py,js,jsx,mjs,cjs,ts,tsx,mts,cts}"

var (
	testFiles = Globs{"**/*{_test,.test,.spec,.test-d}.*", "**/{test_*,tests,conftest}.py", "**/{test,tests,__tests__,e2e}/**"}
	// sideFiles are source that the product does not run, or that nobody here wrote.
	sideFiles = Globs{
		"**/{examples,scripts,docs,migrations,fixtures,testdata,__mocks__,vendor,node_modules}/**",
		"**/*.{d,config,stories,min,example,examples}.*", "**/seed*.*",
	}
)

func productSource() Globs {
	source := Globs{"**/*." + sourceTypes}
	for _, g := range slices.Concat(testFiles, sideFiles) {
		source = append(source, "!"+g)
	}
	return source
}

func anyOf(patterns ...string) *Pattern {
	return &Pattern{regexp.MustCompile(strings.Join(patterns, "|"))}
}

func (p Pack) check() Check {
	switch p {
	case StructuredLogging:
		const (
			call = `(?:\b_?(?:log|LOG|slog|logging|LOGGER)|[lL]ogger(?:\(\))?)\??\.` +
				`(?:[dD]ebug|[iI]nfo|[wW]arn|warning|[eE]rror|exception|critical|fatal|trace|log)\(`
			text = `(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`
		)
		return Check{
			Paths: productSource(), Dimension: Observability,
			Forbid: anyOf(call + `(?:f"(?:"")?[^"{]*\{|f'(?:'')?[^'{]*\{|` + "`[^`]*?\\$\\{|" +
				text + `(?:\s*%|\.format\(|\s*\+\s*[\w(])|fmt\.Sprintf\()`),
			Message: "Keep the log message constant and pass the values as fields, so that logs can be searched and grouped.",
		}
	case SoftDelete:
		return Check{
			Paths: productSource(),
			Forbid: anyOf(
				`\b(?:db_session|db\.session|session)\.delete\(\s*[\w.]+\s*[,)(\[]`,
				`\.(?:objects|query)\b(?:[.(][^\n]*)?\.delete\(`,
				`[pP]risma(?:Client)?\.\w+\.delete(?:Many)?\(`, `\b(?:tx|db)\.\w+\.delete(?:Many\(|\(\s*\{)`,
				`\.deleteFrom\(`, `\.Unscoped\(\)[^\n]*\.Delete\(`,
				"\\b\\w+(?:\\((?:ctx, )?f?)?[\"'`]+\\s*(?:DELETE FROM|delete from)\\s",
			),
			Message: "Mark the row as deleted, for example by setting `deleted_at`, instead of removing it.",
		}
	case Layering:
		return Check{
			Paths: productSource(),
			Layers: []Globs{
				{"**/{routes,handlers,controllers}/**"}, {"**/{services,usecases}/**"}, {"**/{domain,entities}/**"},
			},
			Message: "Move what both layers need into the lower one, or have the upper layer pass it in.",
		}
	case APIDocs:
		return Check{
			Paths: productSource(), CodeOnly: new(true),
			WhenChanged:    Globs{"**/api/**", "**/routes/api.*"},
			RequireChanged: Globs{"**/docs/**", "**/*{openapi,swagger}*"},
			Message:        "Describe the change to the API in its documentation.",
		}
	case TestsWithCode:
		return Check{
			Paths: productSource(), Dimension: Reliability, CodeOnly: new(true), SamePackage: new(true),
			WhenChanged: Globs{"**"}, RequireChanged: testFiles,
			Message: "Add or update a test that fails without this change.",
		}
	}
	return Check{}
}

// unpack fills the keys that the policy left out from the check's pack.
func (c *Check) unpack() {
	pack := c.Pack.check()
	c.ID = cmp.Or(c.ID, string(c.Pack))
	c.Forbid = cmp.Or(c.Forbid, pack.Forbid)
	c.SamePackage = cmp.Or(c.SamePackage, pack.SamePackage)
	c.CodeOnly = cmp.Or(c.CodeOnly, pack.CodeOnly)
	c.Message = cmp.Or(strings.TrimSpace(c.Message), pack.Message)
	c.Dimension = cmp.Or(c.Dimension, pack.Dimension)
	if c.Layers == nil {
		c.Layers = pack.Layers
	}
	if c.RequireChanged == nil {
		c.RequireChanged = pack.RequireChanged
	}
	if c.WhenChanged == nil {
		c.WhenChanged = pack.WhenChanged
	} else {
		// The team has named its sources, which may be in any language.
		pack.Paths = nil
	}
	if !c.Paths.namesPaths() {
		c.Paths = append(c.Paths, pack.Paths...)
	}
}
