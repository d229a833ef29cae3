package tiers

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Pattern is a regular expression that matches at least one character.
type Pattern struct{ *regexp.Regexp }

// UnmarshalText drops the line end that a YAML block leaves on a pattern.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if p.Regexp, err = regexp.Compile(strings.TrimSuffix(string(text), "\n")); err != nil {
		return fmt.Errorf("%w (patterns are RE2, which has no look-around or back-references)", err)
	}
	if p.MatchString("") {
		return fmt.Errorf("%q matches empty text, so it would match everywhere", text)
	}
	return nil
}

var groupReference = regexp.MustCompile(`\$(?:\$|(\w+)|\{(\w+)\})`)

// canExpand refuses a reference to a missing group, which would silently expand to nothing.
func (p *Pattern) canExpand(template string) error {
	for _, ref := range groupReference.FindAllStringSubmatch(template, -1) {
		name := cmp.Or(ref[1], ref[2])
		n, err := strconv.Atoi(name)
		if name != "" && p.SubexpIndex(name) < 0 && (err != nil || n > p.NumSubexp()) {
			return fmt.Errorf("fix uses %s, but forbid has no such group; write ${1} before a letter, and $$ for a dollar sign", ref[0])
		}
	}
	return nil
}

// Region is a part of a source file that a pattern can be looked for in.
type Region string

// The regions.
const (
	InCode     Region = "code"
	InComments Region = "comments"
	InStrings  Region = "strings"
)

// UnmarshalText accepts a region in any letter case.
func (r *Region) UnmarshalText(text []byte) error {
	return choose(r, "region", text, []Region{InCode, InComments, InStrings})
}
