package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/browsertest"
	"github.com/tiergate/tiergate/app/redistest"
	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
	"github.com/tiergate/tiergate/reviewer/porttest"
)

// With -artifacts, this test keeps a screenshot of each page.
func TestFromSetupToAGatedPullRequest(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t, 1000, 640)
	w := &scenario.World{T: t, Redis: redistest.Start(t), Model: modeltest.Start(t, modeltest.Reviewer)}
	var err error
	w.GitHub, err = standin.Start(standin.Options{Enterprise: true}) // an App with no permissions, until a manifest gives it some
	w.Check(err)
	t.Cleanup(func() { _ = w.GitHub.Close() })
	repo, address := w.Repo(nil), porttest.Reserve(t)
	home := []string{"XDG_CONFIG_HOME=" + t.TempDir(), "HOME=" + t.TempDir(), "GITHUB_API_URL=" + w.GitHub.APIURL()}

	var next strings.Builder
	setup := scenario.Command(t, home, "setup")
	setup.Stdout = &next
	progress, err := setup.StderrPipe()
	w.Check(err)
	w.Check(setup.Start())
	t.Cleanup(func() { _ = setup.Process.Kill() })
	var page string
	for words := bufio.NewScanner(progress); !strings.HasPrefix(page, "http") && words.Scan(); {
		page = strings.TrimSpace(words.Text())
	}

	see := func(name string, awaited chromedp.CSS, steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		w.Check(chromedp.Do(browser, append(steps, chromedp.WaitVisible(awaited))...))
		picture, err := chromedp.Run(browser, chromedp.FullScreenshot(100))
		w.Check(err)
		w.Check(os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), picture, 0o600))
	}
	const org, webhook, onward chromedp.CSS = "[name=org]", "[name=webhook]", "button"
	see("form", org, chromedp.Navigate(page))
	see("fault", ".warning", chromedp.SendKeys(org, `"><b>acme`), chromedp.SendKeys(webhook, "http://"+address), chromedp.Click(onward))
	see("confirm", "#post", chromedp.SetValue(org, "acme"), chromedp.Click(onward))
	see("github", "#create", chromedp.Click(onward))
	see("done", "#next", chromedp.Click(onward))
	_, _ = io.Copy(io.Discard, progress)
	w.Check(setup.Wait())
	expect(t, scenario.Result{Stdout: next.String()}, 0, "is registered", "tunnel", "/installations/new", "Require the check")
	if strings.Contains(next.String(), "PRIVATE KEY") || strings.Contains(next.String(), w.GitHub.App().WebhookSecret) {
		t.Errorf("setup printed a secret:\n%s", &next)
	}

	w.Env = slices.Concat(home, []string{"REDIS_URL=" + w.Redis.URL, "TIERGATE_MODEL=scripted", "OPENAI_BASE_URL=" + w.Model.URL, "TIERGATE_PATROL=0"})
	serve := scenario.Command(t, w.Env, "serve", "--listen", address)
	w.Check(serve.Start())
	t.Cleanup(func() { _, _ = serve.Process.Kill(), serve.Wait() })
	w.Eventually("the server answers", func() bool {
		resp, err := http.Get("http://" + address + "/healthz")
		return err == nil && resp.Body.Close() == nil
	})
	pull := repo.Propose(scenario.Files{"pay.py": "charge() # BUG\n"})
	pull.Expect(standin.Failure)

	repo.Require(standin.Requirement{Branch: "main", Check: app.GateName, App: w.GitHub.App().ID})
	examined := scenario.Run(t, t.TempDir(), w.Env, "doctor")
	t.Logf("%s\n%s", &next, examined.Stdout)
	if strings.Contains(examined.Stdout, "failed") || !strings.Contains(examined.Stdout, "a ruleset requires `tiergate` on main from this App") {
		t.Errorf("doctor finds fault:\n%s%s", examined.Stdout, examined.Stderr)
	}

	expect(t, scenario.Run(t, t.TempDir(), home, "setup"), 2, "exists already", "--replace")
	expect(t, scenario.Run(t, t.TempDir(), append(w.Env, "GITHUB_APP_ID=7"), "serve"), 2, "GITHUB_PRIVATE_KEY is not set", "was not used: it is for App 424242")
}
