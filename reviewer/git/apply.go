package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// Apply returns the tree that a patch makes of base.
func (r *Repo) Apply(ctx context.Context, base string, patch io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(patch, maxChangeBytes+1))
	if err != nil {
		return "", fmt.Errorf("read the diff: %w", err)
	} else if len(data) > maxChangeBytes {
		return "", fmt.Errorf("%w: its diff is over %d MiB", ErrTooLarge, maxChangeBytes>>20)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return "", errors.New("the diff is empty; the command that wrote it may have failed")
	}
	if _, err := r.git("read-tree", base).output(ctx); err != nil {
		return "", err
	}
	apply := r.git("apply", "--cached", "--ignore-whitespace", "--whitespace=nowarn", "-")
	apply.stdin = bytes.NewReader(asGitWroteIt(data))
	if _, err := apply.output(ctx); err != nil {
		return "", fmt.Errorf("the diff does not apply to %.10s: %w", base, err)
	}
	return r.git("write-tree", "--missing-ok").output(ctx)
}

// asGitWroteIt undoes what saving does to a patch. Git ends no header with CRLF,
// so if every line ends so, an editor or a shell has added the CR.
func asGitWroteIt(patch []byte) []byte {
	patch = withoutBOM(patch)
	if bytes.Count(patch, []byte("\r\n")) == bytes.Count(patch, []byte("\n")) {
		patch = bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	}
	if !bytes.HasSuffix(patch, []byte("\n")) {
		patch = append(patch, '\n')
	}
	return patch
}
