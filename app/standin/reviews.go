package standin

import (
	"cmp"
	"fmt"
	"slices"
)

// ReviewState is a review's state as REST names it.
type ReviewState string

// The states of a review.
const (
	ReviewApproved         ReviewState = "APPROVED"
	ReviewChangesRequested ReviewState = "CHANGES_REQUESTED"
	ReviewCommented        ReviewState = "COMMENTED"
	ReviewDismissed        ReviewState = "DISMISSED"
	ReviewPending          ReviewState = "PENDING"
)

// ReviewSpec describes a person's review.
type ReviewSpec struct {
	By       string
	State    ReviewState // the default is ReviewCommented
	Body     string
	Commit   string // the head that the person saw, even if it was pushed away since; the default is the present one
	Comments []InlineComment
}

// Review is a review at one moment.
type Review struct {
	Comment
	State  ReviewState
	Commit string
	// Reply marks the empty review that GitHub makes around a reply in a thread.
	Reply bool
}

// Thread is a review thread at one moment. Its lines are those it was opened on.
type Thread struct {
	ID                 string // its node id
	Review             int64
	Commit, Path       string
	StartLine, Line    int
	Side               Side
	Resolved, Outdated bool
	Comments           []Comment // never empty
}

type thread struct {
	placement
	pull     *Pull
	id       int64
	review   *note
	comments []*note
	shift    int
	outdated bool
	resolved bool
}

// Reviews lists the reviews, oldest first.
func (p *Pull) Reviews() []Review {
	defer p.repo.s.lock()()
	return each(p.notes(reviewSummary), func(n *note) Review { return Review{n.snapshot(), n.state, n.commit, n.wrapsReply()} })
}

// Threads lists the review threads, oldest first.
func (p *Pull) Threads() []Thread {
	defer p.repo.s.lock()()
	return each(p.submittedThreads(), func(t *thread) Thread {
		return Thread{
			ID: t.nodeID(), Review: t.review.id, Commit: t.review.commit, Path: t.Path, StartLine: t.StartLine, Line: t.Line,
			Side: t.Side, Resolved: t.resolved, Outdated: t.outdated, Comments: each(t.comments, (*note).snapshot),
		}
	})
}

// Review submits a review and returns its id.
func (p *Pull) Review(spec ReviewSpec) (int64, error) {
	defer p.repo.s.lock()()
	spec.State = cmp.Or(spec.State, ReviewCommented)
	n, err := p.review(spec, slices.Contains(p.heads, spec.Commit))
	if err != nil {
		return 0, fmt.Errorf("review #%d: %w", p.number, err)
	}
	return n.id, nil
}

// Approve submits an approving review of the present head, with no text, and returns its id.
func (p *Pull) Approve(by string) (int64, error) {
	return p.Review(ReviewSpec{By: by, State: ReviewApproved})
}

// Dismiss dismisses a review that approves or requests changes.
func (p *Pull) Dismiss(by string, review int64) error {
	return p.withNote(review, func(n *note) error {
		if n.state != ReviewApproved && n.state != ReviewChangesRequested {
			return fmt.Errorf("%d cannot be dismissed: it neither approves nor requests changes", review)
		}
		n.state = ReviewDismissed
		n.emit("dismissed", by, nil)
		return nil
	})
}

// Reply answers in the thread that has the given comment, and returns the reply's id.
func (p *Pull) Reply(by string, comment int64, body string) (id int64, err error) {
	err = p.withThread(comment, func(t *thread) error {
		if err := checkComment(body); err != nil {
			return err
		}
		id = t.reply(by, body).id
		return nil
	})
	return id, err
}

// Resolve resolves the thread that has the given comment.
func (p *Pull) Resolve(comment int64) error {
	return p.withThread(comment, func(t *thread) error {
		t.resolved = true
		return nil
	})
}

func (p *Pull) withThread(comment int64, change func(*thread) error) error {
	return p.withNote(comment, func(n *note) error {
		if n.thread == nil {
			return fmt.Errorf("comment %d is in no thread", comment)
		}
		return change(n.thread)
	})
}

func (p *Pull) submittedThreads() []*thread {
	return where(p.threads, func(t *thread) bool { return !t.review.pending() })
}

func (p *Pull) review(spec ReviewSpec, commitKnown bool) (*note, error) {
	r, author := p.repo, p.repo.s.account(spec.By)
	switch {
	case checkBody(spec.Body) != nil:
		return nil, checkBody(spec.Body)
	case author == p.author && (spec.State == ReviewApproved || spec.State == ReviewChangesRequested):
		return nil, unprocessable("Can not approve or request changes on your own pull request")
	case slices.ContainsFunc(p.notes(reviewSummary), func(n *note) bool { return n.author == author && n.pending() }):
		return nil, unprocessable("User can only have one pending review per pull request")
	}
	head, base := p.state.head, cmp.Or(r.branches[p.state.base], p.state.baseSHA)
	sha := cmp.Or(spec.Commit, head)
	placed, err := unlocked(r.s, func() ([]placement, error) {
		if !commitKnown && sha != head {
			commits, err := r.store.between(base, head)
			if err != nil {
				return nil, err
			}
			if find(commits, func(c *commit) bool { return c.sha == sha }) == nil {
				return nil, unprocessable("The commitOID is not part of the pull request")
			}
		}
		return r.store.placeAll(base, sha, spec.Comments)
	})
	if err != nil {
		return nil, err
	}
	review := r.addNote(reviewSummary, p.number, spec.By, spec.Body)
	review.state, review.commit = spec.State, sha
	review.emit("submitted", spec.By, nil)
	for _, at := range placed {
		t := &thread{placement: at, pull: p, id: r.s.nextID(), review: review, outdated: sha != p.state.head}
		p.threads = append(p.threads, t)
		t.add(review, at.Body)
	}
	return review, nil
}

func (t *thread) nodeID() string { return *nodeID("PRRT", t.id) }

func (t *thread) add(review *note, body string) *note {
	n := t.pull.repo.addNote(reviewComment, t.pull.number, review.author.login, body)
	n.review, n.thread, t.comments = review, t, append(t.comments, n)
	n.emit("created", review.author.login, nil)
	return n
}

func (t *thread) reply(by, body string) *note {
	review := t.pull.repo.addNote(reviewSummary, t.pull.number, by, "")
	review.state, review.commit = ReviewCommented, t.pull.state.head
	review.emit("submitted", by, nil)
	return t.add(review, body)
}

func (n *note) wrapsReply() bool {
	opened := func(t *thread) bool { return t.review == n }
	return n.kind == reviewSummary && n.state == ReviewCommented && n.body == "" && !slices.ContainsFunc(n.pull().threads, opened)
}
