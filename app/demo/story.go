package demo

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

//go:embed sample.txtar
var sample []byte

// files returns one step of the sample. Later steps add to the end of main's files.
func files(step string) map[string]string {
	found := map[string]string{}
	for _, f := range txtar.Parse(sample).Files {
		if path, ok := strings.CutPrefix(f.Name, step+"/"); ok {
			found[path] = string(f.Data)
		}
	}
	if step != "main" {
		base := files("main")
		for path := range found {
			found[path] = base[path] + found[path]
		}
	}
	return found
}

// Demo is one run of the story: a pull request is blocked, fixed and passed.
type Demo struct {
	Engine *reviewer.Engine
	Out    io.Writer
	Pen    templates.Pen
	// Keep leaves the pull request's page and the dashboard up until the context ends.
	Keep bool
	// Person, if there is one, is asked to press Enter before the fix is pushed.
	Person io.Reader
}

// Run tells the story.
func (d Demo) Run(ctx context.Context) error { return perform(ctx, d.Engine, d.play) }

func (d Demo) say(ink templates.Ink, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(d.Out, d.Pen.Write(ink, line))
	}
}

func (d Demo) play(ctx context.Context, s stage) error {
	d.say(templates.Bold, "Started the Tiergate server, an embedded Redis and a stand-in GitHub on this machine.")
	main := files("main")
	if d.Engine.Finder == nil {
		main[tiers.PolicyPaths[0]] = strings.ReplaceAll(main[tiers.PolicyPaths[0]], "{paths:", "{review: none, paths:")
		d.say(templates.Faint, "No model is configured, so the sample policy says `review: none` and only machine checks run.")
		d.say(templates.Faint, "To see a model review too, set TIERGATE_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.")
	} else {
		d.say(templates.Faint, "The reviewer is %s.", d.Engine.Finder.Name())
	}
	repo, err := s.github.CreateRepo(standin.RepoSpec{Owner: "sample", Name: "shop", Files: main, Roles: map[string]standin.Role{"agent": standin.RoleWrite}})
	if err != nil {
		return err
	}
	if _, err := repo.Commit(standin.Commit{By: "agent", Branch: "cancel-orders", Files: files("open")}); err != nil {
		return err
	}
	pull, err := repo.Open(standin.PullSpec{By: "agent", Branch: "cancel-orders", Title: "Let customers cancel an order", Body: "Adds `cancel_order`, and a count for the staff."})
	if err != nil {
		return err
	}
	if _, err := d.show(ctx, s, pull, "1. An agent opens a pull request, and GitHub sends a signed webhook."); err != nil {
		return err
	}
	if d.Person != nil {
		d.say(templates.Bold, "See the blocked pull request at %s\nand the dashboard at %s\nPress Enter to let the agent push its fix.", pull.URL(), s.dashboard)
		if !d.await(ctx) {
			return nil
		}
	}

	if _, err := pull.Push(standin.Commit{Files: files("fix")}); err != nil {
		return err
	}
	passed, err := d.show(ctx, s, pull, "2. The agent pushes a fix.")
	if err != nil {
		return err
	}
	if d.Keep {
		d.say(templates.Bold, "The pull request is at %s\nand the dashboard at %s\nuntil you press Ctrl-C.", pull.URL(), s.dashboard)
		<-ctx.Done()
	} else {
		d.say(templates.Faint, "Add --keep to see this pull request and the dashboard in a browser, or try `tiergate review` in a repository of yours.")
	}
	if !passed {
		return errors.New("the check did not turn green; the matrix above says why")
	}
	return nil
}

// await waits for a line or the end of the input, and is false if it was interrupted first.
func (d Demo) await(ctx context.Context) bool {
	pressed := make(chan struct{})
	go func() {
		bufio.NewScanner(d.Person).Scan()
		close(pressed)
	}()
	select {
	case <-pressed:
		return true
	case <-ctx.Done():
		return false
	}
}

// show prints what the App has written on the pull request.
func (d Demo) show(ctx context.Context, s stage, pull *standin.Pull, step string) (passed bool, err error) {
	fmt.Fprintln(d.Out)
	d.say(templates.Bold, "%s", step)
	run, err := s.verdict(ctx, pull)
	if err != nil {
		return false, err
	}
	quote := func(title, markdown string) {
		fmt.Fprintln(d.Out)
		d.say(templates.Faint, "   %s", title)
		for line := range strings.Lines(templates.Plain(markdown)) {
			fmt.Fprintln(d.Out, strings.TrimRight("   │ "+line, " \n"))
		}
	}
	for _, t := range pull.Threads() {
		body := t.Comments[0].Body
		if t.Commit != pull.Head() {
			body = strings.Join(strings.SplitN(body, "\n\n", 3)[:2], " ") // the rest was shown before
		}
		quote(fmt.Sprintf("Comment on %s:%d", t.Path, t.Line), body)
	}
	quote("Pull request body", pull.Body())
	ink := templates.Red
	if run.Passes() {
		ink = templates.Green
	}
	fmt.Fprintln(d.Out)
	d.say(ink, "   Check %s: %s. %s", run.Name, run.Conclusion, run.Title)
	fmt.Fprintln(d.Out)
	return run.Passes(), nil
}
