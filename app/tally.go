package app

import (
	"maps"
	"slices"
	"strings"
)

// RuleTally is what became of one topic's findings.
type RuleTally struct {
	Topic string
	// Rejected findings were waived or thumbed down.
	Open, Fixed, Rejected int
}

// RuleTallies reads the counters of RulesTally, in the order of their topics.
func RuleTallies(counters map[string]int) (tallies []RuleTally) {
	topics := map[string]bool{}
	for counter := range counters {
		_, topic, _ := strings.Cut(counter, " ")
		topics[topic] = true
	}
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		tallies = append(tallies, tallyOf(counters, topic))
	}
	return tallies
}

func tallyOf(counters map[string]int, topic string) RuleTally {
	// A counter that expired while a finding was open goes below zero when that closes.
	of := func(o outcome) int { return max(counters[string(o)+" "+topic], 0) }
	return RuleTally{Topic: topic, Open: of(raised), Fixed: of(fixed), Rejected: of(waived) + of(thumbed)}
}

// Noisy reports whether people mostly reject the findings, and often enough to tell.
func (t RuleTally) Noisy() bool {
	const enough = 5
	return t.Rejected >= enough && t.Rejected > t.Fixed
}
