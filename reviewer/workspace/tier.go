package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

var (
	developmentFolders = strings.Fields("examples example samples scripts script benchmarks benches bench fuzz")
	testFolders        = strings.Fields("test tests e2e spec")
	docsFolders        = strings.Fields("docs doc")
	programFolders     = strings.Fields("apps services cmd")

	audiences = map[string]tiers.Tier{"preview": tiers.T1, "beta": tiers.T1, "pilot": tiers.T1, "admin": tiers.T2, "backoffice": tiers.T2, "staff": tiers.T2}
	// plainWords add nothing to a name. With any other, as in link-preview, it is no longer about an audience.
	plainWords = strings.Fields("app web ui api site server service portal panel console dashboard frontend backend tool tools cli internal customer")
)

func is(name string, words []string) bool { return slices.Contains(words, strings.ToLower(name)) }

func (a *area) top() string {
	top, _, _ := strings.Cut(a.dir, "/")
	return top
}

func (a *area) private() bool {
	return len(a.manifests) > 0 && !slices.ContainsFunc(a.manifests, func(m manifest) bool { return !m.private })
}

func (a *area) program() bool {
	return is(path.Base(path.Dir(a.dir)), programFolders) || a.entry || slices.ContainsFunc(a.manifests, func(m manifest) bool { return m.runs })
}

// audience is the tier that the area's name states, and the word that does.
func (a *area) audience() (tier tiers.Tier, stated string) {
	for _, word := range nameSeparators.Split(strings.ToLower(path.Base(a.dir)), -1) {
		if t, ok := audiences[word]; ok && tiers.Stricter(tier, t) == t {
			tier, stated = t, word
		} else if !ok && !is(word, plainWords) {
			return "", ""
		}
	}
	return tier, stated
}

// own is the tier that an area has whoever uses it. A private library has none.
func (a *area) own() (tiers.Tier, string) {
	named, word := a.audience()
	// A package that anyone can install, such as an admin SDK, has no narrower audience.
	deployed := a.program() && (a.private() || is(path.Base(path.Dir(a.dir)), programFolders))
	switch {
	case a.dir == ".":
		return tiers.T0, ""
	case is(a.top(), testFolders):
		return tiers.T0, "tests, which guard the product"
	case is(a.top(), developmentFolders):
		return tiers.T3, "for engineers, by its name"
	case is(a.dir, docsFolders):
		return tiers.T3, "prose"
	case named != "" && deployed:
		return named, "a program with \"" + word + "\" in its name; check who can reach it"
	case a.program():
		return tiers.T0, "a program, and nothing limits who meets it"
	case !a.private():
		return tiers.T0, "not marked private, so anyone may use it"
	case !is(path.Base(path.Dir(a.dir)), libraryFolders):
		return tiers.T0, "nothing limits who meets it"
	}
	return "", ""
}

// libraryFolders hold what other packages use. Elsewhere a private package may
// be deployed in ways that no manifest shows.
var libraryFolders = strings.Fields("packages internal-packages libs lib crates internal pkg shared common")

// assign gives every area its own tier or, if that is stricter, its users'.
func (all areas) assign() {
	list := all.sorted()
	for _, a := range list {
		a.tier, a.reason = a.own()
	}
	libraries := slices.DeleteFunc(slices.Clone(list), func(a *area) bool { return a.tier != "" })
	spread(list)
	for _, a := range libraries {
		// What only examples and scripts use is most likely the product itself.
		if a.tier == "" || a.tier == tiers.T3 {
			a.tier, a.reason = tiers.T0, "no program here uses it, so its users are unknown"
		}
	}
	spread(list)
}

// spread ends because tiers only get stricter.
func spread(list []*area) {
	for moved := true; moved; {
		moved = false
		for _, user := range list {
			if user.tier == "" || is(user.top(), testFolders) {
				continue
			}
			tier := user.tier
			if is(user.dir, docsFolders) {
				tier = tiers.T0 // only the prose there is laxer
			}
			for used, file := range user.uses {
				if user.dir != "." {
					file = user.dir
				}
				if used != user && (used.tier == "" || tier < used.tier) {
					used.tier, used.reason, moved = tier, "used by "+file, true
				}
			}
		}
	}
}
