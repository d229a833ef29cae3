package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app/store"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

var versionNumber = regexp.MustCompile(`(\d+)\.(\d+)`)

// older compares the first version number in text. One that is missing is older than any.
func older(text string, major, minor int) bool {
	var have []int
	if m := versionNumber.FindStringSubmatch(text); m != nil {
		for _, digits := range m[1:] {
			n, _ := strconv.Atoi(digits) // too many digits give the largest number
			have = append(have, n)
		}
	}
	return slices.Compare(have, []int{major, minor}) < 0
}

func (Doctor) git(ctx context.Context) findings {
	const s subject = "git"
	const remedy = "Install git 2.39 or later, on the server's PATH."
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	switch version := strings.TrimSpace(string(out)); {
	case err != nil:
		return s.fail(err.Error(), remedy)
	case older(version, 2, 31):
		return s.fail(version+" cannot be handed the App's token", remedy)
	case older(version, 2, 39):
		return s.warn(version+" is older than any that Tiergate was tested with", remedy)
	default:
		return s.ok(version)
	}
}

func (d Doctor) redis(ctx context.Context) findings {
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

func (d Doctor) model(ctx context.Context) findings {
	const s subject = "model"
	switch {
	case d.Engine.Err != nil:
		return s.fail(brief(d.Engine.Err), "Correct the setting; see docs/models.md.")
	case d.Engine.Value.Finder == nil:
		return s.fail("none is set, so a pull request that needs one stays incomplete", "Set TIERGATE_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.")
	}
	found := ask(ctx, s, d.Engine.Value.Finder)
	if challenger := d.Engine.Value.Challenger; challenger != nil {
		found = append(found, ask(ctx, "challenge model", challenger)...)
	}
	return found
}

// ask puts a review's own prompt and schema to the model, with a change of one line.
func ask(ctx context.Context, s subject, m reviewer.Model) findings {
	began := time.Now()
	_, usage, err := m.Ask(ctx, model.Request{
		Name: string(templates.Findings), Schema: templates.Findings.Schema(), MaxTokens: 2048,
		System: templates.ReviewPrompt("", tiers.DefaultPolicy(), tiers.T3, ""), User: "FILE greet.py (new)\n+print(\"hello\")\n",
	})
	if err == nil {
		return s.ok(fmt.Sprintf("%s gave a valid structured answer in %s, for %d tokens", m.Name(), time.Since(began).Round(time.Millisecond), usage.PromptTokens+usage.CompletionTokens))
	}
	remedy := "Choose a model that can answer in JSON to a schema; see docs/models.md."
	if failure, ok := errors.AsType[*model.Error](err); ok {
		remedy = cmp.Or(map[model.Kind]string{
			model.Unavailable: "Check OPENAI_BASE_URL and that the server is up; for a slow one, raise TIERGATE_MODEL_TIMEOUT.",
			model.Rejected:    "Check OPENAI_API_KEY, the model's name, and the account's quota.",
			model.TooLarge:    "Give the model a larger context window on its server.",
			model.CutOff:      "Choose a model, or a server setting, that reasons less before it answers.",
		}[failure.Kind], remedy)
	}
	return s.fail(m.Name()+": "+err.Error(), remedy)
}
