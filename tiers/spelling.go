package tiers

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// choose sets *into to the valid word that text spells, whatever its case.
func choose[T ~string](into *T, kind string, text []byte, valid []T) error {
	word := strings.TrimSpace(string(text))
	for _, v := range valid {
		if strings.EqualFold(word, string(v)) {
			*into = v
			return nil
		}
	}
	return Unknown(kind, word, valid)
}

// Unknown is the error for a word that is not among the valid ones. It names
// the nearest.
func Unknown[T ~string](kind, word string, valid []T) error {
	e := unknownWord{kind: kind, word: fmt.Sprintf("%.60s", word)}
	for _, v := range valid {
		e.valid = append(e.valid, string(v))
	}
	return e
}

type unknownWord struct {
	kind, word string
	valid      []string
}

func (e unknownWord) Error() string {
	nearest, least := "", 0
	for i, v := range e.valid {
		if d := levenshtein.ComputeDistance(strings.ToLower(e.word), strings.ToLower(v)); i == 0 || d < least {
			nearest, least = v, d
		}
	}
	return fmt.Sprintf("unknown %s %q; did you mean %q? (valid: %s)", e.kind, e.word, nearest, strings.Join(e.valid, ", "))
}
