package standin

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v66/github"
)

// manifest has every field that GitHub documents. Any other is refused.
type manifest struct {
	Name, URL, Description string
	Public                 bool
	Hook                   *struct {
		URL    string
		Active *bool
	} `json:"hook_attributes"`
	Redirect      string            `json:"redirect_url"`
	Callbacks     []string          `json:"callback_urls"`
	SetupURL      string            `json:"setup_url"`
	SetupOnUpdate bool              `json:"setup_on_update"`
	OAuth         bool              `json:"request_oauth_on_install"`
	Events        []string          `json:"default_events"`
	Permissions   map[string]string `json:"default_permissions"`
}

// registration is a manifest on its way to becoming the App. Its code is empty until a person confirms it.
type registration struct {
	Manifest           manifest
	Org, Ticket        string
	state, code        string
	started            time.Time
	converted, created bool
}

var newAppPath = regexp.MustCompile(`^(?:/organizations/([^/]+))?/settings/apps/new$`)

var newAppPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(`<!doctype html><html lang="en"><meta charset="utf-8">
<link rel="icon" href="data:,"><title>Create GitHub App · stand-in GitHub</title><style>` + pageCSS + `</style>
<p class="banner"><strong>Stand-in GitHub.</strong> This page comes from your own machine, not from github.com.</p>
<main><h1>Create {{.Manifest.Name}} for {{or .Org "your account"}}</h1>
<ul>{{range $name, $level := .Manifest.Permissions}}<li>{{$name}}: {{$level}}</li>{{end}}</ul>
<form method="post"><button id="create" name="ticket" value="{{.Ticket}}">Create GitHub App</button></form></main>`))
})

// serveNewApp shows the form for a posted manifest, and redirects once that form is sent.
func (s *Server) serveNewApp(w http.ResponseWriter, r *http.Request, org string) {
	defer s.lock()()
	if owner := s.findAccount(org); org != "" && (owner == nil || owner.kind != kindOrganization) {
		http.NotFound(w, r)
		return
	}
	if g := find(s.registrations, func(g *registration) bool { return g.Ticket == r.PostFormValue("ticket") && !g.created }); g != nil {
		g.created, g.code = true, rand.Text()
		back, _ := url.Parse(g.Manifest.Redirect) // readManifest has parsed it
		query := back.Query()
		if query.Set("code", g.code); g.state != "" {
			query.Set("state", g.state)
		}
		back.RawQuery = query.Encode()
		http.Redirect(w, r, back.String(), http.StatusFound)
		return
	}
	m, err := readManifest(r.PostFormValue("manifest"))
	if err != nil {
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	g := &registration{Manifest: m, Org: org, Ticket: rand.Text(), state: r.URL.Query().Get("state"), started: s.Now()}
	s.registrations = append(s.registrations, g)
	_ = newAppPage().Execute(w, g) // A browser that has left needs no answer.
}

func readManifest(text string) (m manifest, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil {
		return m, fmt.Errorf("the form field manifest: %w", err)
	}
	switch {
	case !isWebURL(m.URL) || !isWebURL(m.Redirect):
		return m, errors.New("url and redirect_url must be URLs")
	case m.Hook == nil || !isWebURL(m.Hook.URL):
		return m, errors.New("hook_attributes.url must be a URL")
	case strings.Contains(m.Hook.URL, "://localhost"):
		// 127.0.0.1 is let through, since it is the only place that a stand-in delivers to.
		return m, errors.New("the hook's URL is not reachable over the public Internet")
	case len(m.Callbacks) > 10:
		return m, errors.New("there are more than 10 callback_urls")
	}
	return m, checkManifest(Options{Permissions: m.Permissions, Events: m.Events})
}

// implied adds what every App gets without asking.
func implied(permissions map[string]string, events []string) (map[string]string, []string) {
	granted := map[string]string{"metadata": levelRead}
	maps.Copy(granted, permissions)
	if allows(granted, "checks", levelWrite) {
		events = slices.Concat(events, []string{"check_run", "check_suite"})
	}
	return granted, slices.Compact(slices.Sorted(slices.Values(events)))
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// convertManifest gives the server's one App the manifest's permissions, events and webhook.
func convertManifest(c *call) reply {
	s := c.s
	g := find(s.registrations, func(g *registration) bool { return g.created && !g.converted && g.code == c.PathValue("code") })
	if g == nil || s.Now().Sub(g.started) > time.Hour {
		return failed(notFound())
	}
	g.converted = true
	s.options.Permissions, s.options.Events = implied(g.Manifest.Permissions, g.Manifest.Events)
	if hook := g.Manifest.Hook; hook.Active == nil || *hook.Active {
		s.SetWebhook(hook.URL)
	}
	secret := &s.app.WebhookSecret
	if s.options.NoWebhookSecret {
		secret = nil
		s.hooks.setSecret("")
	}
	app := s.appJSON(appSlug)
	app.Name, app.Events = &g.Manifest.Name, s.options.Events
	if g.Org != "" {
		app.Owner = s.userJSON(s.account(g.Org))
	}
	return created(struct {
		*github.App
		ClientID      string  `json:"client_id"`
		ClientSecret  string  `json:"client_secret"`
		WebhookSecret *string `json:"webhook_secret"`
		PEM           string  `json:"pem"`
	}{app, "Iv1." + rand.Text(), rand.Text(), secret, string(s.app.PrivateKey)})
}
