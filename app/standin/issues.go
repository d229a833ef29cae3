package standin

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"
)

// Issue is an issue that the App opened.
type Issue struct {
	Number              int
	Author, Title, Body string
	Closed              bool
}

type issue struct {
	Issue
	id               int64
	created, updated time.Time
}

// Issues lists the issues, without pull requests, oldest first.
func (r *Repo) Issues() []Issue {
	defer r.s.lock()()
	return each(r.issues, func(i *issue) Issue { return i.Issue })
}

func (r *Repo) findIssue(number int) *issue {
	return find(r.issues, func(i *issue) bool { return i.Number == number })
}

// issueJSON is nil if there is no such number. To this part of the API, a pull request is an issue too.
func (r *Repo) issueJSON(number int) *github.Issue {
	i, p := r.findIssue(number), r.findPull(number)
	if p != nil {
		i = &issue{Issue{number, p.author.login, p.state.title, p.state.body, p.state.closed}, p.id, p.created, p.state.updated}
	}
	if i == nil {
		return nil
	}
	rendered := &github.Issue{
		ID: new(i.id), NodeID: nodeID("I", i.id), Number: &number, Title: new(i.Title), Body: nullable(i.Body), State: new(stateName(i.Closed)),
		User: r.s.userJSON(r.s.account(i.Author)), Comments: new(len(r.notesOn(number, timelineComment))),
		CreatedAt: stamp(i.created), UpdatedAt: stamp(i.updated), HTMLURL: new(fmt.Sprintf("%s/issues/%d", r.URL(), number)),
	}
	if p != nil {
		rendered.HTMLURL, rendered.Draft = new(p.URL()), new(p.state.draft)
		rendered.PullRequestLinks = &github.PullRequestLinks{URL: new(p.apiURL()), HTMLURL: new(p.URL())}
	}
	return rendered
}

func listIssues(c *call) reply {
	var issues []*github.Issue
	for number := 1; number <= c.repo.lastNumber; number++ {
		i := c.repo.issueJSON(number)
		author := i.GetUser().GetLogin()
		if i != nil && c.wantsState(i.GetState() == "closed") && strings.EqualFold(cmp.Or(c.query("creator"), author), author) {
			issues = append(issues, i)
		}
	}
	return ok(page(c, inOrder(c, issues), func(i *github.Issue) *github.Issue { return i }))
}

func (c *call) changeIssue(i *issue) error {
	asked := struct{ Title, Body, State string }{i.Title, i.Body, stateName(i.Closed)}
	if err := c.decode(&asked); err != nil {
		return err
	}
	if err := cmp.Or(checkTitle(asked.Title), checkBody(asked.Body)); err != nil {
		return err
	}
	if asked.State != "open" && asked.State != "closed" {
		return invalid("State must be open or closed")
	}
	i.Title, i.Body, i.Closed, i.updated = asked.Title, asked.Body, asked.State == "closed", c.s.Now()
	return nil
}

func createIssue(c *call) reply {
	i := &issue{Issue: Issue{Number: c.repo.lastNumber + 1, Author: appLogin}, id: c.s.nextID(), created: c.s.Now()}
	if err := c.changeIssue(i); err != nil {
		return failed(err)
	}
	c.repo.issues, c.repo.lastNumber = append(c.repo.issues, i), i.Number
	return created(c.repo.issueJSON(i.Number))
}

func updateIssue(c *call) reply {
	i := c.repo.findIssue(int(c.id("number")))
	if i == nil {
		return failed(notFound())
	}
	if err := c.changeIssue(i); err != nil {
		return failed(err)
	}
	return ok(c.repo.issueJSON(i.Number))
}

func listComments(c *call) reply {
	number := int(c.id("number"))
	if c.repo.issueJSON(number) == nil {
		return failed(notFound())
	}
	return ok(page(c, c.repo.notesOn(number, timelineComment), (*note).commentJSON))
}

// commentText checks the right to write on an issue or a pull request, and reads what is to be written.
func (c *call) commentText(number int) (string, error) {
	needs := "pull_requests=write"
	if c.repo.findIssue(number) != nil {
		needs = "issues=write"
	} else if c.repo.findPull(number) == nil {
		return "", notFound()
	}
	if err := c.require(needs); err != nil {
		return "", err
	}
	return c.text()
}

func createComment(c *call) reply {
	number := int(c.id("number"))
	body, err := c.commentText(number)
	if err != nil {
		return failed(err)
	}
	return created(c.repo.comment(number, appLogin, body).commentJSON())
}

func updateComment(c *call) reply {
	n := c.repo.findNote(timelineComment, c.id("id"))
	if n == nil {
		return failed(notFound())
	}
	body, err := c.commentText(n.number)
	if err != nil {
		return failed(err)
	}
	n.edit(appLogin, body)
	return ok(n.commentJSON())
}
