package doctor

import (
	"context"
	"os/exec"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

func (Doctor) git(ctx context.Context) diagnoses {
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

func fetch(ctx context.Context, s subject, remote git.Remote, commit string) diagnoses {
	repo, err := git.Fetch(ctx, "", remote, commit)
	if err != nil {
		return s.fail(brief(err), "Let git on this machine reach "+remote.URL+"; check proxies and certificates.")
	}
	repo.Close()
	return s.ok("fetched with the App's token")
}
