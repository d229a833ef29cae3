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
	word = fmt.Sprintf("%.60s", word)
	names := make([]string, len(valid))
	nearest, least := "", 0
	for i, v := range valid {
		names[i] = string(v)
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(names[i])); i == 0 || d < least {
			nearest, least = names[i], d
		}
	}
	return fmt.Errorf("unknown %s %q; did you mean %q? (valid: %s)", kind, word, nearest, strings.Join(names, ", "))
}
