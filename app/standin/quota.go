package standin

import (
	"net/http"
	"strconv"
	"time"
)

const hourlyQuota = 5000

// spending holds the times of the last hour's requests, oldest first.
type spending struct{ requests, writes []time.Time }

func since(times []time.Time, start time.Time) []time.Time {
	for len(times) > 0 && !times[0].After(start) {
		times = times[1:]
	}
	return times
}

func setQuota(header http.Header, remaining int, reset int64) {
	header.Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(reset, 10))
}

// withinLimits counts the request, or answers it with the limit that it ran into.
func (s *Server) withinLimits(w http.ResponseWriter, r Request) bool {
	if !s.options.RateLimits {
		return true
	}
	defer s.lock()()
	now := s.Now()
	hourAgo, minuteAgo := now.Add(-time.Hour), now.Add(-time.Minute)
	requests, writes := since(s.spent.requests, hourAgo), since(s.spent.writes, hourAgo)
	var hit Fault
	switch burst := since(writes, minuteAgo); {
	case len(requests) >= hourlyQuota:
		hit = Fault{Limit: PrimaryLimit, RetryAfter: requests[0].Sub(hourAgo)}
	case r.Write && len(writes) >= 500:
		hit = Fault{Limit: SecondaryLimit, RetryAfter: writes[0].Sub(hourAgo)}
	case r.Write && len(burst) >= 80:
		hit = Fault{Limit: SecondaryLimit, RetryAfter: burst[0].Sub(minuteAgo)}
	default:
		s.spent = spending{append(requests, now), writes}
		if r.Write {
			s.spent.writes = append(s.spent.writes, now)
		}
		setQuota(w.Header(), hourlyQuota-len(s.spent.requests), time.Now().Add(s.spent.requests[0].Sub(hourAgo)).Unix())
		return true
	}
	disturbance{hit, r.Path == "/graphql"}.reply(w.Header()).send(w)
	return false
}
