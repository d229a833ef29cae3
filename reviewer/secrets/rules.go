package secrets

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// ruleSet is gitleaks' configuration, adjusted and indexed.
type ruleSet struct {
	Allowlist allowlist
	Rules     []*rule

	keywords *keywordIndex
}

type rule struct {
	ID, Description string
	Regex           string
	Path            *pattern
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []allowlist

	// lookBack is how far before its keyword a match may begin.
	lookBack int
	// roams marks a rule whose match has no bound of its own, or lies apart from
	// its keyword. It is searched for in a window, which keeps scanning linear.
	roams bool
	// named marks a rule of the form `name = value`, rather than a token format.
	named bool
	// startsWord marks a rule that cannot match where its keyword ends a word.
	startsWord bool
	// wholeMatch marks a rule whose groups are not the secret.
	wholeMatch bool
	generic    bool

	// compiled matches one byte of context, for \b, and then the rule as group 1.
	compiled func() *regexp.Regexp
}

// pattern is a regular expression that is compiled on first use.
type pattern struct{ compiled func() *regexp.Regexp }

func lazily(expr string) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
}

// UnmarshalText lets the TOML decoder fill a pattern without compiling it.
func (p *pattern) UnmarshalText(expr []byte) error {
	*p = lazily(string(expr))
	return nil
}

func (p pattern) matches(s string) bool { return p.compiled().MatchString(s) }

var loadRules = sync.OnceValue(func() *ruleSet {
	var set ruleSet
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &set); err != nil {
		panic(fmt.Sprintf("the embedded gitleaks rules are unreadable: %v", err))
	}
	set.Rules = append(set.Rules, installationTokenRule())
	for _, r := range set.Rules {
		r.adjust()
		r.prepare()
	}
	set.keywords = indexKeywords(set.Rules)
	return &set
})

// The fragments that gitleaks generates its rules from.
const (
	namePrefix = `[\w.-]{0,50}?`
	valueEnd   = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// tokenEnd also ends a token at the punctuation of prose, URLs and lists.
const tokenEnd = `(?:[^\w+/=(-]|$)`

func (r *rule) prepare() {
	r.named = strings.Contains(r.Regex, namePrefix)
	if r.named {
		r.Regex = strings.ReplaceAll(r.Regex, namePrefix, "")
	} else {
		r.Regex = strings.ReplaceAll(r.Regex, valueEnd, tokenEnd)
	}
	r.startsWord = r.lookBack == 0 && !r.roams && strings.HasPrefix(r.Regex, `\b`)
	r.compiled = sync.OnceValue(func() *regexp.Regexp {
		skip := fmt.Sprintf("{0,%d}?", r.lookBack)
		if r.roams {
			skip = "*?"
		}
		return regexp.MustCompile(`^(?s:..` + skip + `)(` + r.Regex + `)`)
	})
}
