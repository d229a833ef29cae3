package standin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/go-github/v66/github"
)

// RepoSpec describes a new repository.
type RepoSpec struct {
	Owner, Name   string
	Personal      bool // Owner is a person, and its admin, rather than an organization
	Public        bool
	DefaultBranch string            // the default is "main"
	Roles         map[string]Role   // by login
	Files         map[string]string // of the first commit, or of one on top of At
	// From is a local git repository whose objects are borrowed, not copied, and never written to. It
	// must not be a partial clone. Any of its commits can then be named by its full SHA.
	From string
	// At is the revision of From where the default branch starts; the default is HEAD.
	At string
}

// Repo is a repository or a fork. Where a method takes a revision, that is a branch or a full SHA.
type Repo struct {
	s             *Server
	id            int64
	owner         *account
	name          string
	public        bool
	defaultBranch string
	parent        *Repo
	store         *store
	// turn is held, outside the server's lock, by whoever moves branches here or in a fork.
	turn *sync.Mutex

	deleted    bool
	removed    bool // from the App's installation
	roles      map[*account]Role
	branches   map[string]string
	verified   map[string]bool
	unseen     map[string]int
	lastNumber int
	pulls      []*Pull
	issues     []*issue
	notes      []*note
	runs       []*CheckRun
	suites     map[[2]string]int64 // by App and commit
	statuses   []status
	queue      []MergeGroup
	required   []Requirement
}

// CreateRepo creates a repository with its default branch and installs the App on it. It sends no webhook.
func (s *Server) CreateRepo(spec RepoSpec) (*Repo, error) {
	defer s.lock()()
	r, err := s.createRepo(spec)
	if err != nil {
		return nil, fmt.Errorf("create the repository %s/%s: %w", spec.Owner, spec.Name, err)
	}
	return r, nil
}

func (s *Server) createRepo(spec RepoSpec) (*Repo, error) {
	branch := cmp.Or(spec.DefaultBranch, "main")
	if spec.Owner == "" || spec.Name == "" || reserved(spec.Owner) || strings.Contains(spec.Owner+spec.Name, "/") {
		return nil, errors.New("that name is not available")
	}
	r := &Repo{
		s: s, id: s.nextID(), owner: s.account(spec.Owner), name: spec.Name, public: spec.Public, defaultBranch: branch,
		turn: &sync.Mutex{}, roles: map[*account]Role{}, branches: map[string]string{},
		verified: map[string]bool{}, unseen: map[string]int{}, suites: map[[2]string]int64{},
	}
	if err := r.checkBranchName(branch); err != nil {
		return nil, err
	}
	tip, err := unlocked(s, func() (_ string, err error) {
		if r.store, err = newStore(s.git, s.dir, branch); err != nil || spec.From == "" {
			return "", err
		}
		return r.store.borrow(spec.From, cmp.Or(spec.At, "HEAD"))
	})
	if err == nil && (tip == "" || len(spec.Files) > 0) {
		tip, err = r.commit(branch, Commit{By: webCommitter, From: tip, Orphan: tip == "", Message: "Initial commit", Files: spec.Files})
	}
	if err != nil {
		return nil, err
	}
	if s.findRepo(spec.Owner, spec.Name) != nil {
		return nil, errors.New("it already exists")
	}
	if err := r.store.setRef("refs/heads/"+branch, tip); err != nil {
		return nil, err
	}
	r.branches[branch] = tip
	for login, role := range spec.Roles {
		r.roles[s.account(login)] = role
	}
	if spec.Personal {
		r.roles[r.owner] = RoleAdmin
	} else {
		r.owner.kind = kindOrganization
	}
	r.owner.installation = cmp.Or(r.owner.installation, s.nextID())
	s.repos = append(s.repos, r)
	return r, nil
}

// Fork gives a person a fork. The App is not installed on it and cannot reach it. It starts with no
// branches of its own: a revision that it lacks is looked up in the repository it was forked from.
func (r *Repo) Fork(by string) *Repo {
	defer r.s.lock()()
	return &Repo{
		s: r.s, id: r.s.nextID(), owner: r.s.account(by), name: r.name, public: r.public, defaultBranch: r.defaultBranch,
		parent: r.root(), store: r.store, turn: r.turn, roles: map[*account]Role{}, branches: map[string]string{},
	}
}

// DeleteFork deletes a fork. Its pull requests stay open with no head repository, which is the harder
// case for an App; GitHub may also close them, which is [Pull.Close].
func (r *Repo) DeleteFork() error {
	defer r.takeTurn()()
	if r.parent == nil {
		return fmt.Errorf("%s is no fork", r.FullName())
	}
	r.deleted = true
	return nil
}

// ID is the repository's id in the API.
func (r *Repo) ID() int64 { return r.id }

// InstallationID is the id of the App's installation on the repository's owner.
func (r *Repo) InstallationID() int64 {
	defer r.s.lock()()
	return r.owner.installation
}

// FullName is "owner/name".
func (r *Repo) FullName() string { return r.owner.login + "/" + r.name }

// URL is the repository's html_url.
func (r *Repo) URL() string { return r.s.url + "/" + r.FullName() }

// CloneURL is where git finds the repository.
func (r *Repo) CloneURL() string { return r.URL() + ".git" }

// Tip is the commit that a branch is at, or empty if there is no such branch.
func (r *Repo) Tip(branch string) string {
	defer r.s.lock()()
	return r.branches[branch]
}

// ReadFile returns a file as it is at a revision.
func (r *Repo) ReadFile(revision, path string) ([]byte, error) {
	defer r.s.lock()()
	sha, err := r.resolve(revision)
	if err != nil {
		return nil, err
	}
	content, err := unlocked(r.s, func() (string, error) { return r.store.run(nil, "cat-file", "blob", sha+":"+path) })
	return []byte(content), err
}

func (r *Repo) root() *Repo { return cmp.Or(r.parent, r) }

func (r *Repo) takeTurn() (done func()) {
	r.turn.Lock()
	r.s.mu.Lock()
	return func() {
		r.s.mu.Unlock()
		r.turn.Unlock()
	}
}

func (s *Server) findRepo(owner, name string) *Repo {
	return find(s.repos, func(r *Repo) bool { return strings.EqualFold(r.FullName(), owner+"/"+name) })
}

func (r *Repo) resolve(revision string) (string, error) {
	if !isSHA(revision) {
		for _, name := range []string{revision, strings.TrimPrefix(revision, "refs/heads/"), strings.TrimPrefix(revision, "heads/")} {
			if sha := cmp.Or(r.branches[name], r.root().branches[name]); sha != "" {
				return sha, nil
			}
		}
	}
	_, err := unlocked(r.s, func() (*commit, error) { return r.store.commit(revision) })
	return revision, err
}

// visible is resolve as the API does it, which may lag.
func (r *Repo) visible(revision string) (string, error) {
	if r.lags(revision) {
		return "", errNoCommit
	}
	return r.resolve(revision)
}

func noCommit(err error, revision string) error {
	if errors.Is(err, errNoCommit) {
		return invalid("No commit found for SHA: %s", revision)
	}
	return err
}

func (r *Repo) apiURL() string { return r.s.APIURL() + "/repos/" + r.FullName() }

func (r *Repo) json() *github.Repository {
	if r.deleted {
		return nil
	}
	return &github.Repository{
		ID: new(r.id), NodeID: nodeID("R", r.id), Name: new(r.name), FullName: new(r.FullName()),
		Owner: r.s.userJSON(r.owner), Private: new(!r.public), Fork: new(r.parent != nil), Archived: new(false),
		DefaultBranch: new(r.defaultBranch), URL: new(r.apiURL()), HTMLURL: new(r.URL()), CloneURL: new(r.CloneURL()),
	}
}
