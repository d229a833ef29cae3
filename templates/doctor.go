package templates

import (
	"fmt"
	"strings"
)

// Health is how one of doctor's tests came out.
type Health string

// The outcomes. What is Undetermined has not passed.
const (
	Healthy      Health = "ok"
	Risky        Health = "warning"
	Undetermined Health = "unknown"
	Broken       Health = "failed"
)

// Diagnosis is one test's result. All but a healthy one have a remedy.
type Diagnosis struct {
	Subject string `json:"subject"`
	Health  Health `json:"status"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy,omitempty"`
}

// Diagnoses is doctor's report for a terminal, with the sum last.
func (p Pen) Diagnoses(all []Diagnosis) string {
	var b strings.Builder
	inks := map[Health]Ink{Healthy: Green, Risky: Yellow, Undetermined: Yellow, Broken: Red}
	counts := map[Health]int{}
	for _, d := range all {
		counts[d.Health]++
		fmt.Fprintf(&b, "%s %s: %s\n", p.Write(inks[d.Health], fmt.Sprintf("%-8s", d.Health)), p.Write(Bold, d.Subject), OneLine(d.Detail))
		if d.Remedy != "" {
			fmt.Fprintf(&b, "%8s %s\n", "", OneLine(d.Remedy))
		}
	}
	var sum []string
	for _, health := range []Health{Healthy, Risky, Undetermined, Broken} {
		if counts[health] > 0 {
			sum = append(sum, fmt.Sprint(health, " ", counts[health]))
		}
	}
	return b.String() + "\n" + strings.Join(sum, ", ") + "\n"
}
