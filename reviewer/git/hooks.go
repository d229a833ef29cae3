package git

import "context"

// HooksDir is where git looks for this repository's hooks. It may not exist yet,
// and core.hooksPath may put it anywhere.
func (l *Local) HooksDir(ctx context.Context) (string, error) {
	return l.user("rev-parse", "--path-format=absolute", "--git-path", "hooks").output(ctx)
}
