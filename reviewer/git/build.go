package git

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

var pathQuoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Build makes a throwaway repository with one commit for each set of files.
// The same files always give the same commit.
func Build(ctx context.Context, snapshots ...map[string]string) (*Repo, []string, error) {
	r, err := scratch("", "sha1")
	if err != nil {
		return nil, nil, err
	}
	var script bytes.Buffer
	for i, files := range snapshots {
		fmt.Fprintf(&script, "commit refs/heads/%d\nmark :%[1]d\ncommitter tiergate <> 0 +0000\ndata 0\n", i+1)
		for path, content := range files {
			fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", pathQuoter.Replace(path), len(content), content)
		}
		fmt.Fprintf(&script, "\nget-mark :%d\n", i+1)
	}
	load := r.git("fast-import", "--quiet")
	load.stdin = &script
	commits, err := load.output(ctx)
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, strings.Fields(commits), nil
}
