package standin_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/standin"
)

func TestThePageShowsThePullRequestAndRunsNothing(t *testing.T) {
	w := newWorld(t)
	w.ok(w.pull.EditBody("agent", "<!-- hidden -->\n| Dimension | Status |\n|---|---|\n| security | **failed** |\n\n"+
		"<details><summary>More</summary>\n\n<sub>small</sub> <b onclick=\"x()\">bold</b> [link](javascript:x()) ![picture](/picture.png)\n\n<script>x()</script>"))
	comment := on(5)
	comment.Body = new("Use this:\n\n```suggestion\nbetter <5>\n```")
	w.ok(w.review(comment))
	must(w.pull.Reply("owner", w.pull.Threads()[0].Comments[0].ID, "Agreed"))
	must(w.repo.ReportCheck(standin.CheckRun{Name: "e2e", SHA: w.pull.Head(), Conclusion: standin.Failure, Title: "1 test failed", Summary: "See `a.txt`"}))
	get := func(url string) string {
		response, err := http.Get(url)
		w.ok(err)
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}
	page := get(w.getPull().GetHTMLURL())
	for _, want := range []string{
		"Stand-in GitHub", "<td><strong>failed</strong></td>", "<details><summary>More", "<sub>small</sub>",
		"Suggested change", "-changed 5", "+better &lt;5&gt;", "Agreed", "See <code>a.txt</code>",
	} {
		w.equal("shows "+want, strings.Contains(page, want), true)
	}
	for _, unwanted := range []string{"hidden --", "<script", "<b onclick", `href="javascript`, "<img"} {
		w.equal("has "+unwanted, strings.Contains(page, unwanted), false)
	}
	w.equal("details are closed", strings.Count(page, "</details>"), strings.Count(page, "<details"))
	w.equal("a file", strings.Contains(get(w.repo.URL()+"/blob/"+w.pull.Head()+"/a.txt"), `<a href="#L5">5</a></th><td>changed 5`), true)
}
