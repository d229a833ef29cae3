package setup

import (
	"cmp"
	"context"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/templates"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// visitor is a person at the page of a running flow.
type visitor struct {
	*Flow
	t      *testing.T
	github *standin.Server
	// host, if set, replaces the Host header.
	host string
}

func visit(t *testing.T, path string, options standin.Options) visitor {
	t.Parallel()
	github, err := standin.Start(options)
	check(t, err)
	t.Cleanup(func() { _ = github.Close() })
	flow, err := Listen(Options{APIURL: github.APIURL(), Path: path})
	check(t, err)
	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	go func() { _, _ = flow.Wait(ctx) }()
	return visitor{Flow: flow, t: t, github: github}
}

// open gets an address, or posts a form to it. It returns the page, or where a redirect leads.
func (v visitor) open(status int, address string, form url.Values) string {
	v.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	check(v.t, err)
	req.Host = v.host
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	check(v.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if check(v.t, err); resp.StatusCode != status {
		v.t.Fatalf("status %d, want %d:\n%s", resp.StatusCode, status, body)
	}
	return cmp.Or(resp.Header.Get("Location"), string(body))
}

func attribute(page, before string) string {
	return html.UnescapeString(regexp.MustCompile(before + `="([^"]*)"`).FindStringSubmatch(page)[1])
}

// create goes through both forms, and returns where GitHub sends the browser back to.
func (v visitor) create() string {
	page := v.open(200, v.root()+"/confirm?name=Gate&webhook="+v.github.APIURL()+"/webhook&state="+v.state, nil)
	target := attribute(page, "action")
	page = v.open(200, target, url.Values{"manifest": {attribute(page, `"manifest" value`)}})
	return v.open(302, target, url.Values{"ticket": {attribute(page, `"ticket" value`)}})
}

func TestOnlyThePrintedAddressRegistersAnApp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "app.json")
	v := visit(t, path, standin.Options{})
	back := v.create()
	for _, address := range []string{v.root(), v.root() + "/confirm", strings.Replace(back, v.state, "other", 1)} {
		if page := v.open(403, address, nil); strings.Contains(page, v.state) {
			t.Errorf("%s gives the state away", address)
		}
	}
	renamed := v
	renamed.host = "site.example"
	renamed.open(403, back, nil)
	if len(v.github.Requests()) > 0 {
		t.Fatal("a refused request reached GitHub")
	}
	v.open(502, v.root()+"/created?code=stale&state="+v.state, nil)

	v.open(200, back, nil)
	saved, err := Load(path)
	check(t, err)
	if app := v.github.App(); saved != (Credentials{v.github.APIURL(), app.ID, string(app.PrivateKey), app.WebhookSecret}) {
		t.Error("the file does not hold the App's credentials")
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %s", info.Mode())
	}
}

func TestNeitherTheNewKeyNorAnOldFileIsLost(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "config")
	path := filepath.Join(dir, "app.json")
	v := visit(t, path, standin.Options{NoWebhookSecret: true})
	back := v.create()
	check(t, os.Remove(dir))
	check(t, os.WriteFile(dir, nil, 0o600))
	v.open(500, back, nil)

	check(t, os.Remove(dir))
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.WriteFile(path, []byte("earlier"), 0o600))
	v.open(200, back, nil)
	kept, _ := filepath.Glob(path + ".*")
	if len(kept) != 1 {
		t.Fatalf("beside the file are %q", kept)
	}
	if earlier, _ := os.ReadFile(kept[0]); string(earlier) != "earlier" {
		t.Errorf("the old file now holds %q", earlier)
	}
	saved, err := Load(path)
	check(t, err)
	writes := v.github.Writes()
	if last := writes[len(writes)-1]; saved.WebhookSecret == "" || last.Status != 200 || !strings.Contains(last.Body, saved.WebhookSecret) {
		t.Errorf("GitHub was not given the secret that was made up: %+v", last)
	}
}

func TestTwoAppsAreNeverMixed(t *testing.T) {
	saved := Credentials{"https://ghe.example/api/v3", 1, "key", "secret"}
	for own, want := range map[Credentials]Credentials{
		{}:                                   saved,
		{APIURL: saved.APIURL + "/"}:         saved,
		{AppID: 1, PrivateKey: "new"}:        {saved.APIURL, 1, "new", "secret"},
		{AppID: 1, WebhookSecret: "new"}:     {saved.APIURL, 1, "key", "new"},
		{AppID: 2}:                           {},
		{PrivateKey: "new"}:                  {},
		{WebhookSecret: "new"}:               {},
		{APIURL: "https://x.test", AppID: 1}: {},
	} {
		got, err := own.Fill(saved)
		if refused := want == (Credentials{}); refused != (err != nil) || refused && got != own || !refused && got != want {
			t.Errorf("%+v gives %+v, %v", own, got, err)
		}
	}
}

func TestEachKindOfGitHubHasItsForm(t *testing.T) {
	for api, want := range map[string]string{
		"https://api.github.com/":         "https://github.com/organizations/acme/settings/apps",
		"https://api.acme.ghe.com":        "https://acme.ghe.com/organizations/acme/settings/apps",
		"https://api.corp.example/api/v3": "https://api.corp.example/organizations/acme/settings/apps",
	} {
		if got := settingsOf(webRoot(api), "acme").String(); got != want {
			t.Errorf("%s gives %s", api, got)
		}
		if _, err := tidy(templates.AppChoices{Name: "Gate", Webhook: "http://LocalHost:8080"}, webRoot(api)); err == nil {
			t.Errorf("%s cannot reach localhost", api)
		}
	}
}

func TestEveryPermissionHasItsReason(t *testing.T) {
	manifest, err := templates.AppManifest()
	check(t, err)
	for name := range manifest.Permissions {
		if templates.PermissionUse(name) == "" {
			t.Errorf("%s has none", name)
		}
	}
}
