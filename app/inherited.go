package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/tiers"
)

// DefaultsRepo is the repository whose policy is the default for its owner's others.
const DefaultsRepo = ".github"

const (
	defaultKey     = "default-policy"
	defaultVersion = 1
	// defaultLife bounds how long a lost webhook can go unnoticed where no patrol runs.
	defaultLife = time.Hour
	// patrolledLife is short enough that a patrol at its usual interval always reads afresh.
	patrolledLife = 5 * time.Minute
)

var errDefaultUnread = errors.New("read the organisation's default policy")

// cachedDefault holds while the installation's count of changes is still Changes.
type cachedDefault struct {
	Version int        `json:"version"`
	Changes int        `json:"changes"`
	Read    time.Time  `json:"read"`
	File    policyFile `json:"file"`
}

func defaultChanges(ctx context.Context, shared Tallies, installation int64, add map[string]int) (int, error) {
	counts, err := shared.Tally(ctx, fmt.Sprint(defaultKey, "/", installation), add)
	return counts["changes"], err
}

// ForgetDefault makes all of an installation's repositories read the default policy again.
func ForgetDefault(ctx context.Context, shared Tallies, installation int64) error {
	_, err := defaultChanges(ctx, shared, installation, map[string]int{"changes": 1})
	return err
}

// expectDefault starts on the default policy before git has shown whether it is
// needed, so that it adds no round trip. The caller must call done.
func (r *run) expectDefault(ctx context.Context) (inherit reviewer.Inherit, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	var policy *tiers.Policy
	var err error
	var reading sync.WaitGroup
	reading.Go(func() { policy, err = r.defaultPolicy(ctx, defaultLife) })
	return func() (*tiers.Policy, error) { reading.Wait(); return policy, err }, func() { cancel(); reading.Wait() }
}

// DefaultPolicy is the policy of a job's repository if that has none of its own. It
// is nil if its owner has no default either.
func DefaultPolicy(ctx context.Context, s Session, job Job) (*tiers.Policy, error) {
	return (&run{Session: s, job: job}).defaultPolicy(ctx, defaultLife)
}

// defaultPolicy is nil if there is none. A copy that is younger than life is used.
func (r *run) defaultPolicy(ctx context.Context, life time.Duration) (*tiers.Policy, error) {
	if strings.EqualFold(r.job.Repo, DefaultsRepo) {
		return nil, nil
	}
	file, err := r.defaultFile(ctx, life)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDefaultUnread, err)
	}
	return file.parse(r.job.Owner, DefaultsRepo)
}

func (r *run) defaultFile(ctx context.Context, life time.Duration) (policyFile, error) {
	// The count is taken first, so that a push during the reading voids what was read.
	changes, countErr := defaultChanges(ctx, r.Spend, r.job.Installation, nil)
	last, err := Recall[cachedDefault](ctx, r.Store, defaultKey, defaultVersion)
	if err := errors.Join(countErr, err); err != nil {
		return policyFile{}, err
	}
	if last.Changes == changes && time.Since(last.Read) < life && last.File.Fault == "" {
		return last.File, nil
	}
	file, err := readPolicyFile(ctx, r.REST, r.job.Owner, DefaultsRepo, last.File)
	if err != nil {
		return file, err
	}
	return file, Remember(ctx, r.Store, defaultKey, cachedDefault{defaultVersion, changes, time.Now(), file})
}

// inheritanceNotes say where a policy that is not the repository's own came from.
func (r *run) inheritanceNotes(change *reviewer.Case) []string {
	switch source := "`" + r.job.Owner + "/" + DefaultsRepo + "`"; {
	case change.HasOwnPolicy():
	case change.Fault != nil:
		return []string{"This repository has no policy, and the default in " + source + " cannot be used. Repair it there, or add a policy here."}
	case change.Policy.Path != "":
		return []string{"This repository has no policy, so the default in " + source + " applies."}
	}
	return nil
}
