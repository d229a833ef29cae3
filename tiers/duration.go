package tiers

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time written as "90s", "45m", "2h" or "7d".
type Duration time.Duration

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.TrimSpace(string(text)))
	if count, ok := strings.CutSuffix(strings.TrimSpace(string(text)), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		parsed = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time; write it as 90s, 45m, 2h or 7d", text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string {
	if whole := time.Duration(d); whole%time.Minute == 0 {
		return fmt.Sprintf("%dm", whole/time.Minute)
	}
	return time.Duration(d).String()
}
