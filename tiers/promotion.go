package tiers

import "fmt"

// PromoteAfter is how many breaches of one written rule make it worth a check.
const PromoteAfter = 3

// Promotions are the notes for the rules that one change's findings cite often enough.
func Promotions(findings []Finding) (notes []string) {
	breaches := map[string]int{}
	for _, f := range findings {
		if f.RuleLine == 0 || f.Status == Waived {
			continue
		}
		if breaches[f.Topic()]++; breaches[f.Topic()] == PromoteAfter {
			notes = append(notes, Promotion(f))
		}
	}
	return notes
}

// Promotion is the note that suggests making a machine check of the rule that f cites.
func Promotion(f Finding) string {
	return fmt.Sprintf("The model keeps finding breaches of the rule at `%s`. A check in the policy would catch them for free; try a draft with `tiergate sweep --policy FILE`.", f.Topic())
}
