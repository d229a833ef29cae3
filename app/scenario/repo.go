package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/standin"
)

// Files maps paths to their content.
type Files = map[string]string

// Policy is the policy's path.
const Policy = ".github/tiergate.yml"

// Repo is a repository whose methods wait for the App and end the test on an error.
type Repo struct {
	*standin.Repo
	w *World
}

var serial atomic.Int64

// Repo makes a repository of an organisation, in which "owner" and "lead" are
// maintainers and "agent" and "peer" have write access.
func (w *World) Repo(files Files) Repo {
	w.T.Helper()
	return w.RepoFrom(standin.RepoSpec{Files: files})
}

// RepoFrom is Repo with more to say.
func (w *World) RepoFrom(spec standin.RepoSpec) Repo {
	w.T.Helper()
	spec.Owner, spec.Name = cmp.Or(spec.Owner, "acme"), cmp.Or(spec.Name, fmt.Sprint("shop", serial.Add(1)))
	if spec.Roles == nil {
		spec.Roles = map[string]standin.Role{"owner": standin.RoleAdmin, "lead": standin.RoleMaintain, "agent": standin.RoleWrite, "peer": standin.RoleWrite}
	}
	if len(spec.Files) == 0 && spec.From == "" {
		spec.Files = Files{"README.md": "# Shop\n"}
	}
	repo, err := w.GitHub.CreateRepo(spec)
	w.Check(err)
	return Repo{repo, w}
}

// Land commits to the default branch.
func (r Repo) Land(files Files) {
	r.w.T.Helper()
	_, err := r.Commit(standin.Commit{By: "owner", Files: files})
	r.w.Check(err)
	r.w.Settle()
}

// Propose has the agent open a pull request with files.
func (r Repo) Propose(files Files) Pull {
	r.w.T.Helper()
	return r.ProposeWith(standin.PullSpec{}, standin.Commit{Files: files})
}

// ProposeWith is Propose with more to say. The commit starts from the base.
func (r Repo) ProposeWith(spec standin.PullSpec, commit standin.Commit) Pull {
	r.w.T.Helper()
	spec.By, spec.Branch = cmp.Or(spec.By, "agent"), cmp.Or(spec.Branch, fmt.Sprint("change", serial.Add(1)))
	commit.By, commit.Branch, commit.From = spec.By, spec.Branch, cmp.Or(commit.From, spec.Base)
	_, err := cmp.Or(spec.Fork, r.Repo).Commit(commit)
	r.w.Check(err)
	pull, err := r.Open(spec)
	r.w.Check(err)
	r.w.Settle()
	return Pull{pull, r}
}

// Pull is a pull request whose methods wait for the App and end the test on an error.
type Pull struct {
	*standin.Pull
	Repo Repo
}

// Did waits for the App after something that was done to the pull request.
func (p Pull) Did(err error) {
	p.Repo.w.T.Helper()
	p.Repo.w.Check(err)
	p.Repo.w.Settle()
}

// Change pushes files.
func (p Pull) Change(files Files) {
	p.Repo.w.T.Helper()
	_, err := p.Push(standin.Commit{Files: files})
	p.Did(err)
}

// Say comments in the timeline, and returns the App's answer, if any.
func (p Pull) Say(by, text string) string {
	p.Repo.w.T.Helper()
	_, err := p.Comment(by, text)
	p.Did(err)
	if comments := p.Comments(); comments[len(comments)-1].Author != by {
		return comments[len(comments)-1].Body
	}
	return ""
}

// Check is the run that gates the merge.
func (p Pull) Check() standin.CheckRun { return p.Gate(app.GateName) }

// Expect fails the test unless the gate has a conclusion, empty for one still
// running, and its title or summary has each of the texts.
func (p Pull) Expect(conclusion standin.Conclusion, texts ...string) {
	p.Repo.w.T.Helper()
	run := p.Check()
	missing := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(run.Title+"\n"+run.Summary, text) })
	if run.ID == 0 || run.Conclusion != conclusion || len(missing) > 0 {
		p.Repo.w.T.Fatalf("want the conclusion %q and the texts %q; got %q: %s\n%s", conclusion, missing, run.Conclusion, run.Title, run.Summary)
	}
}

var listed = regexp.MustCompile("(?m)^- `([0-9a-f]{6})` \\[")

// Open lists the ids of the open findings in the check's summary, blockers first.
func (p Pull) Open() []string {
	var ids []string
	for _, m := range listed.FindAllStringSubmatch(p.Check().Summary, -1) {
		ids = append(ids, m[1])
	}
	return ids
}
