package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

const (
	policyFolder = ".github"
	// mostListed is where GitHub cuts the listing of a folder short.
	mostListed = 1000
)

// policyFile is a policy as the API shows it. With no Path there is none.
type policyFile struct {
	Path    string `json:"path,omitempty"`
	Blob    string `json:"blob,omitempty"`
	Content []byte `json:"content,omitempty"`
	// Fault is why it cannot be used, whatever it says.
	Fault string `json:"fault,omitempty"`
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

// PolicyMayDiffer is false only if two commits of a job's repository are seen to have the same policy, or none.
func PolicyMayDiffer(ctx context.Context, rest *github.Client, job Job, before, after string) bool {
	var blobs [2][]string
	for i, commit := range []string{before, after} {
		_, listed, _, err := rest.Repositories.GetContents(ctx, job.Owner, job.Repo, policyFolder, &github.RepositoryContentGetOptions{Ref: commit})
		if err != nil || len(listed) >= mostListed {
			return true
		}
		for _, entry := range listed {
			if tiers.IsPolicy(entry.GetPath()) {
				blobs[i] = append(blobs[i], entry.GetPath(), entry.GetSHA())
			}
		}
	}
	return !slices.Equal(blobs[0], blobs[1])
}

// readPolicyFile costs one call, and a second for a file that differs from last.
func readPolicyFile(ctx context.Context, rest *github.Client, owner, repo string, last policyFile) (policyFile, error) {
	// The last blob is kept, as the sign that there was a policy.
	unusable := func(why string) (policyFile, error) {
		return policyFile{tiers.PolicyPaths[0], last.Blob, last.Content, why}, nil
	}
	_, listed, resp, err := rest.Repositories.GetContents(ctx, owner, repo, policyFolder, nil)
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
