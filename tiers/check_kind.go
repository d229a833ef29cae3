package tiers

// CheckKind is what a check does, named by the key that declares it.
type CheckKind string

// The kinds of check.
const (
	ForbidCheck    CheckKind = "forbid"
	ImportsCheck   CheckKind = "imports"
	LayersCheck    CheckKind = "layers"
	CompanionCheck CheckKind = "require_changed"
	AstGrepCheck   CheckKind = "ast_grep"
)

// Kind says what the check does. It is empty only for a check that no policy would accept.
func (c Check) Kind() CheckKind {
	switch {
	case c.Forbid != nil:
		return ForbidCheck
	case c.Imports != nil:
		return ImportsCheck
	case c.Layers != nil:
		return LayersCheck
	case c.WhenChanged != nil || c.RequireChanged != nil:
		return CompanionCheck
	case c.AstGrep != nil:
		return AstGrepCheck
	}
	return ""
}

// kindKey is a key that only some kinds of check take.
type kindKey struct {
	name  string
	given bool
	kinds []CheckKind
}

func (c Check) kindKeys() []kindKey {
	key := func(name string, given bool, kinds ...CheckKind) kindKey { return kindKey{name, given, kinds} }
	return []kindKey{
		key("in", c.In != nil, ForbidCheck),
		key("fix", c.Fix != nil, ForbidCheck),
		key("imports", c.Imports != nil, ImportsCheck),
		key("layers", c.Layers != nil, LayersCheck),
		key("ignore_types", c.IgnoreTypes, ImportsCheck, LayersCheck),
		key("when_changed", c.WhenChanged != nil, CompanionCheck),
		key("require_changed", c.RequireChanged != nil, CompanionCheck),
		key("same_package", c.SamePackage != nil, CompanionCheck),
		key("code_only", c.CodeOnly != nil, CompanionCheck),
		key("ast_grep", c.AstGrep != nil, AstGrepCheck),
		key("examples", c.Examples != nil, ForbidCheck, ImportsCheck, LayersCheck, AstGrepCheck),
	}
}
