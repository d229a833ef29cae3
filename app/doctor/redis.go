package doctor

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app/store"
)

func (d Doctor) redis(ctx context.Context) diagnoses {
	const s, durable subject = "Redis", "Redis persistence and eviction"
	const settings = "`appendonly yes` and `maxmemory-policy noeviction`"
	if d.Redis.Err != nil {
		return s.fail(brief(d.Redis.Err), "Correct the setting; docs/reliability.md lists the forms of REDIS_URL.")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	client := d.Redis.Value
	if err := client.Ping(ctx).Err(); err != nil {
		return s.fail("it does not answer: "+err.Error(), "Start Redis, or correct the address and password in REDIS_URL.")
	}
	// The queue is a script that reads the clock and writes, which a replica or a narrow ACL refuses.
	const probe = `redis.call('TIME') return redis.call('SET', KEYS[1], '1', 'PX', 1000)`
	if err := client.Eval(ctx, probe, []string{"tiergate:doctor"}).Err(); err != nil {
		return s.fail("it does not run a script that writes: "+err.Error(), "Point REDIS_URL at a primary with free memory, as a user with the ACL in docs/reliability.md.")
	}
	info := map[string]string{}
	for line := range strings.Lines(client.Info(ctx).Val()) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[name] = value
	}
	version := info["redis_version"]
	if info["cluster_enabled"] == "1" || version != "" && older(version, 6, 2) {
		return s.fail("version "+version+" in "+info["redis_mode"]+" mode is not supported", "Use Redis 6.2 or later, standalone or behind Sentinel.")
	}
	found := s.ok("version " + cmp.Or(version, "untold") + " answers, and runs scripts that write")
	risks := store.Risks(ctx, client)
	for _, risk := range risks {
		found = append(found, durable.warn(risk, "Put "+settings+" in redis.conf.")...)
	}
	if info["aof_enabled"] == "" || info["maxmemory_policy"] == "" {
		return append(found, durable.unknown("this Redis does not tell", "Allow its user the INFO command, or see for yourself that it has "+settings+".")...)
	} else if len(risks) == 0 {
		return append(found, durable.ok("it keeps an append-only file, and evicts nothing")...)
	}
	return found
}
