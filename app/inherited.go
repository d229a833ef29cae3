package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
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

// policyFile is a policy as the API shows it. With no Path there is none.
type policyFile struct {
	Path    string `json:"path,omitempty"`
	Blob    string `json:"blob,omitempty"`
	Content []byte `json:"content,omitempty"`
	// Fault is why it cannot be used, whatever it says.
	Fault string `json:"fault,omitempty"`
}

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
	stored, err := r.Store.Get(ctx, []string{defaultKey})
	if err := errors.Join(countErr, err); err != nil {
		return policyFile{}, err
	}
	var last cachedDefault
	if json.Unmarshal(stored[defaultKey], &last) != nil || last.Version != defaultVersion {
		last = cachedDefault{}
	}
	if last.Changes == changes && time.Since(last.Read) < life && last.File.Fault == "" {
		return last.File, nil
	}
	file, err := readPolicyFile(ctx, r.REST, r.job.Owner, DefaultsRepo, last.File)
	if err != nil {
		return file, err
	}
	return file, r.remember(ctx, defaultKey, cachedDefault{defaultVersion, changes, time.Now(), file})
}

// PolicyOf reads the policy on a repository's default branch through the API. It
// is nil if there is none, or if the repository is out of the App's sight.
func PolicyOf(ctx context.Context, rest *github.Client, owner, repo string) (*tiers.Policy, error) {
	file, err := readPolicyFile(ctx, rest, owner, repo, policyFile{})
	if err != nil {
		return nil, err
	}
	return file.parse(owner, repo)
}

// readPolicyFile costs one call, and a second for a file that differs from last.
func readPolicyFile(ctx context.Context, rest *github.Client, owner, repo string, last policyFile) (policyFile, error) {
	const mostListed = 1000
	// The last blob is kept, as the sign that there was a policy.
	unusable := func(why string) (policyFile, error) {
		return policyFile{tiers.PolicyPaths[0], last.Blob, last.Content, why}, nil
	}
	_, listed, resp, err := rest.Repositories.GetContents(ctx, owner, repo, ".github", nil)
	switch {
	case RefusedWith(err, http.StatusNotFound) && last.Blob != "":
		// A deleted file looks the same as a repository that was taken from the App.
		if _, _, err = rest.Repositories.Get(ctx, owner, repo); RefusedWith(err, http.StatusNotFound) {
			return unusable("the App can no longer see that repository, and must be given access again")
		}
		return policyFile{}, err
	case RefusedWith(err, http.StatusNotFound):
		return policyFile{}, nil
	case RefusedWith(err, http.StatusForbidden, http.StatusUnavailableForLegalReasons):
		return unusable("GitHub does not let the App read it")
	case err != nil:
		return policyFile{}, err
	case len(listed) >= mostListed:
		return unusable("its folder has more files than GitHub lists")
	}
	listed = slices.DeleteFunc(listed, func(entry *github.RepositoryContent) bool { return !tiers.IsPolicy(entry.GetPath()) })
	switch {
	case len(listed) == 0:
		return policyFile{}, nil
	case resp.Request.Response != nil:
		return unusable("its repository was renamed or transferred, and may be someone else's now")
	case len(listed) > 1:
		return unusable("there are two policies; keep one")
	case listed[0].GetType() != "file" || listed[0].GetSize() > tiers.MaxPolicyBytes:
		return unusable(fmt.Sprintf("the policy must be a file of at most %d KiB, not a link", tiers.MaxPolicyBytes>>10))
	case listed[0].GetSHA() == last.Blob:
		return policyFile{Path: listed[0].GetPath(), Blob: last.Blob, Content: last.Content}, nil
	}
	found, _, _, err := rest.Repositories.GetContents(ctx, owner, repo, listed[0].GetPath(), nil)
	if err != nil {
		return policyFile{}, err
	}
	if found.GetEncoding() != "base64" {
		return unusable("GitHub did not send its content")
	}
	content, err := found.GetContent()
	return policyFile{Path: found.GetPath(), Blob: found.GetSHA(), Content: []byte(content)}, err
}

func (f policyFile) parse(owner, repo string) (*tiers.Policy, error) {
	name := owner + "/" + repo + ":" + f.Path
	switch {
	case f.Path == "":
		return nil, nil
	case f.Fault != "":
		return nil, &tiers.PolicyError{Path: name, Line: 1, Message: f.Fault}
	}
	return reviewer.ParsePolicy(name, git.Decode(f.Content))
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
