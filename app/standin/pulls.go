package standin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"
)

// PullSpec describes a new pull request.
type PullSpec struct {
	By     string
	Branch string
	Fork   *Repo  // where Branch is, if not in the repository itself
	Base   string // the default is the default branch
	Title  string // the default is Branch
	Body   string
	Draft  bool
}

// Pull is a pull request.
type Pull struct {
	repo, source *Repo
	id           int64
	number       int
	author       *account
	branch       string
	created      time.Time

	state      pullState
	stale      pullState
	staleReads int
	heads      []string
	threads    []*thread
}

type pullState struct {
	title, body, base, head string
	// baseSHA is where base was when it was chosen. GitHub's is no more reliable.
	baseSHA           string
	draft, closed     bool
	merged            string
	mergedBy          *account
	updated, closedAt time.Time
}

// PullSnapshot is a pull request at one moment.
type PullSnapshot struct {
	Number                int
	Author, Title, Body   string
	Base, Branch, Head    string
	Draft, Closed, Merged bool
}

// Open opens a pull request.
func (r *Repo) Open(spec PullSpec) (*Pull, error) {
	defer r.takeTurn()()
	spec.Base, spec.Title = cmp.Or(spec.Base, r.defaultBranch), cmp.Or(spec.Title, spec.Branch)
	p, err := r.open(spec)
	if err != nil {
		return nil, fmt.Errorf("open a pull request from %s into %s: %w", spec.Branch, spec.Base, err)
	}
	return p, nil
}

func (r *Repo) open(spec PullSpec) (*Pull, error) {
	source := cmp.Or(spec.Fork, r)
	head, base := source.branches[spec.Branch], r.branches[spec.Base]
	if err := cmp.Or(checkTitle(spec.Title), checkBody(spec.Body)); err != nil {
		return nil, err
	}
	if spec.By == "" || head == "" || base == "" || source.root() != r || source.deleted {
		return nil, invalid("The author, the head or the base does not exist")
	}
	switch mergeBase, err := unlocked(r.s, func() (string, error) { return r.store.mergeBase(base, head) }); {
	case err != nil:
		return nil, err
	case mergeBase == "":
		return nil, invalid("The %s branch has no history in common with %s", spec.Branch, spec.Base)
	case mergeBase == head:
		return nil, invalid("No commits between %s and %s", spec.Base, spec.Branch)
	}
	p := &Pull{repo: r, source: source, id: r.s.nextID(), author: r.s.account(spec.By), branch: spec.Branch, created: r.s.Now()}
	if err := p.checkBase(spec.Base); err != nil {
		return nil, err
	}
	r.lastNumber++
	p.number, p.state = r.lastNumber, pullState{title: spec.Title, body: spec.Body, base: spec.Base, baseSHA: base, draft: spec.Draft}
	if err := p.setHead(head); err != nil {
		return nil, err
	}
	r.pulls = append(r.pulls, p)
	p.emit("opened", spec.By, github.PullRequestEvent{})
	return p, nil
}

func (p *Pull) checkBase(base string) error {
	if p.repo.branches[base] == "" || p.source == p.repo && base == p.branch {
		return invalid("Proposed base branch '%s' is invalid", base)
	}
	for _, other := range p.repo.pulls {
		if other != p && !other.state.closed && other.source == p.source && other.branch == p.branch && other.state.base == base {
			return invalid("A pull request already exists for %s:%s.", p.source.owner.login, p.branch)
		}
	}
	return nil
}

// Pulls lists the pull requests, the App's too, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.lock()()
	return append([]*Pull(nil), r.pulls...)
}

// Number is the pull request's number.
func (p *Pull) Number() int { return p.number }

// URL is the pull request's html_url, where a browser can see it.
func (p *Pull) URL() string { return fmt.Sprintf("%s/pull/%d", p.repo.URL(), p.number) }

// Snapshot returns the pull request as it is now.
func (p *Pull) Snapshot() PullSnapshot {
	defer p.repo.s.lock()()
	return p.snapshot()
}

func (p *Pull) snapshot() PullSnapshot {
	return PullSnapshot{
		Number: p.number, Author: p.author.login, Title: p.state.title, Body: p.state.body, Base: p.state.base,
		Branch: p.branch, Head: p.state.head, Draft: p.state.draft, Closed: p.state.closed, Merged: p.state.merged != "",
	}
}

// Head is the pull request's head commit.
func (p *Pull) Head() string { return p.Snapshot().Head }

// Body is the pull request's body.
func (p *Pull) Body() string { return p.Snapshot().Body }

// EditBody replaces the body byte for byte, as the API does.
func (p *Pull) EditBody(by, body string) error {
	defer p.repo.s.lock()()
	if err := checkBody(body); err != nil {
		return err
	}
	p.edit(by, p.state.title, body, p.state.base)
	return nil
}

// EditBodyInBrowser replaces the body as the web form does, which turns every line ending into CRLF.
func (p *Pull) EditBodyInBrowser(by, body string) error {
	return p.EditBody(by, strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(body))
}

// EditTitle replaces the title.
func (p *Pull) EditTitle(by, title string) error {
	defer p.repo.s.lock()()
	if err := checkTitle(title); err != nil {
		return err
	}
	p.edit(by, title, p.state.body, p.state.base)
	return nil
}

// Retarget changes the base branch. Only "edited" is sent, though the diff may be another.
func (p *Pull) Retarget(by, base string) error {
	return p.whileOpen(func() error {
		if err := p.checkBase(base); err != nil {
			return err
		}
		p.edit(by, p.state.title, p.state.body, base)
		return nil
	})
}

// Ready marks a draft as ready for review.
func (p *Pull) Ready(by string) error { return p.setDraft(by, false, "ready_for_review") }

// ConvertToDraft makes the pull request a draft.
func (p *Pull) ConvertToDraft(by string) error { return p.setDraft(by, true, "converted_to_draft") }

func (p *Pull) setDraft(by string, draft bool, action string) error {
	return p.whileOpen(func() error {
		if p.state.draft != draft {
			p.state.draft = draft
			p.emit(action, by, github.PullRequestEvent{})
		}
		return nil
	})
}

// Close closes the pull request without merging it.
func (p *Pull) Close(by string) error {
	return p.whileOpen(func() error {
		p.close(by)
		return nil
	})
}

// Reopen reopens the pull request, which catches up with its branch without a "synchronize".
func (p *Pull) Reopen(by string) error {
	defer p.repo.takeTurn()()
	head := p.source.branches[p.branch]
	err := p.checkBase(p.state.base)
	if !p.state.closed || p.state.merged != "" || head == "" || p.source.deleted {
		err = errors.New("it is open or merged, or its branch is gone")
	}
	if err == nil {
		err = p.setHead(head)
	}
	if err != nil {
		return fmt.Errorf("reopen #%d: %w", p.number, err)
	}
	p.state.closed, p.state.closedAt = false, time.Time{}
	p.emit("reopened", by, github.PullRequestEvent{})
	return nil
}

func (p *Pull) whileOpen(change func() error) error {
	defer p.repo.takeTurn()()
	if p.state.closed {
		return fmt.Errorf("#%d is closed", p.number)
	}
	return change()
}

func (r *Repo) findPull(number int) *Pull {
	return find(r.pulls, func(p *Pull) bool { return p.number == number })
}

func (p *Pull) ref() string { return fmt.Sprintf("refs/pull/%d/head", p.number) }

func (p *Pull) setHead(sha string) error {
	p.state.head, p.heads = sha, append(p.heads, sha)
	return p.repo.store.setRef(p.ref(), sha)
}

func (p *Pull) close(by string) {
	p.state.closed, p.state.closedAt = true, p.repo.s.Now()
	p.emit("closed", by, github.PullRequestEvent{})
}

func (p *Pull) edit(by, title, body, base string) {
	was := p.state
	var changes github.EditChange
	if title != was.title {
		p.state.title, changes.Title = title, &github.EditTitle{From: &was.title}
	}
	if body != was.body {
		p.state.body, changes.Body = body, &github.EditBody{From: &was.body}
	}
	if base != was.base {
		p.state.base, p.state.baseSHA = base, p.repo.branches[base]
		changes.Base = &github.EditBase{Ref: &github.EditRef{From: &was.base}, SHA: &github.EditSHA{From: &was.baseSHA}}
	}
	if p.state != was {
		p.emit("edited", by, github.PullRequestEvent{Changes: &changes})
	}
}

func (p *Pull) emit(action, by string, event github.PullRequestEvent) {
	p.state.updated = p.repo.s.Now()
	event.Number, event.PullRequest = &p.number, p.fullJSON(p.state)
	emit(p.repo, "pull_request", action, by, event)
}
