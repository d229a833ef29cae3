package git

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
)

// Remote is a repository behind HTTP.
type Remote struct {
	URL   string
	Token string
}

// Fetch brings the trees of some commits into a new repository under parent,
// without their history. Blobs follow in batches as they are read.
func Fetch(ctx context.Context, parent string, remote Remote, commits ...string) (*Repo, error) {
	r, err := scratch(parent, "sha1")
	if err != nil {
		return nil, err
	}
	// Settings go through the environment so that the token is in no argument or file.
	credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + remote.Token))
	settings := [][2]string{
		{"http.extraHeader", "Authorization: Basic " + credentials},
		{"http.lowSpeedLimit", "1000"},
		{"http.lowSpeedTime", "60"},
		{"remote.origin.url", remote.URL},
		{"remote.origin.promisor", "true"},
		{"remote.origin.partialCloneFilter", "blob:none"},
		{"fetch.negotiationAlgorithm", "noop"},
		{"protocol.version", "2"},
	}
	r.env = append(r.env, "GIT_ALLOW_PROTOCOL=http:https", "GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)))
	for i, s := range settings {
		r.env = append(r.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}

	fetch := func(ctx context.Context, objects []string, flags ...string) error {
		args := []string{"fetch", "origin", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--filter=blob:none", "--stdin"}
		_, err := r.git(append(args, flags...)...).reading(objects).output(ctx)
		return err
	}
	r.fetch = func(ctx context.Context, blobs []string) error { return fetch(ctx, blobs) }
	if err := fetch(ctx, slices.Compact(slices.Sorted(slices.Values(commits))), "--depth=1"); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}
