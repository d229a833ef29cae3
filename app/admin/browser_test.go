package admin_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tiergate/tiergate/app/browsertest"
)

// With -artifacts, this leaves a light and a dark screenshot of each page.
func TestTheDashboardInABrowser(t *testing.T) {
	t.Parallel()
	ctx, w := browsertest.Start(t, 1200, 800), start(t)
	w.fill(90, 4)
	w.park(job(1, 89))
	server := httptest.NewServer(w.Handler())
	defer server.Close()

	read := func(expression string) string {
		t.Helper()
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		w.check(err)
		return text
	}
	follow := func(xpath string) {
		t.Helper()
		_, err := chromedp.RunResponse(ctx, chromedp.Click(xpath))
		w.check(err)
	}
	look := func(name string) {
		t.Helper()
		for scheme, background := range map[string]string{"light": "rgb(245, 247, 249)", "dark": "rgb(16, 20, 26)"} {
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			w.check(err)
			w.contains(read("getComputedStyle(document.body).backgroundColor"), background)
			picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
			w.check(err)
			w.check(os.WriteFile(filepath.Join(t.ArtifactDir(), name+"-"+scheme+".png"), picture, 0o600))
		}
		w.contains(read("[document.scripts.length, performance.getEntriesByType('resource').length, document.body.scrollWidth > innerWidth]"), "0,0,false")
	}

	w.check(chromedp.Do(ctx, chromedp.Navigate(server.URL)))
	w.contains(read("document.querySelector('section').innerText"), "Waiting for an owner", "acme/billing#17")
	look("overview")

	follow(`//button[.="Retry"]`)
	w.contains(read("document.body.innerText"), "No job has been given up on.")
	if depth, err := w.Queue.Depth(t.Context()); err != nil || depth.Active != 1 {
		t.Fatalf("want the job back in the queue: %+v, %v", depth, err)
	}

	follow(`(//a[.="acme/billing#85"])[1]`)
	w.contains(read("document.body.innerText"), "Any customer can cancel any order", "The gateway checks ownership.", "Findings of round 1")
	look("pull")

	follow(`(//a[.="Read"])[1]`)
	if got, want := read("document.querySelectorAll('pre')[1].textContent"), entry(job(0, 1), time.Now(), "", "").Exchanges[0].User; got != want {
		t.Errorf("the page shows %q, and %q was sent", got, want)
	}
	look("call")
}
