// Package setup registers the App through GitHub's manifest flow, and keeps its
// credentials in a file.
//
// A page on loopback posts the manifest to GitHub, which sends the browser back
// with a code that is exchanged, once, for the key. Every request must carry the
// state from the address that was printed, so that no web site and no other user
// of the machine can slip in an App of their own.
package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/templates"
)

// Options are the operator's.
type Options struct {
	APIURL string
	// Path is the file for the credentials. Replace lets it take the place of one that exists.
	Path    string
	Replace bool
	// Port is on 127.0.0.1; 0 is any.
	Port int
	// Choices are what the form starts with.
	Choices templates.AppChoices
}

// Flow is one registration.
type Flow struct {
	options  Options
	api      auth.API
	github   *url.URL
	manifest templates.Manifest
	listener net.Listener
	state    string
	done     chan templates.Registered

	mu      sync.Mutex
	choices templates.AppChoices
	// app outlives a failed save, since its code works only once.
	app   *github.AppConfig
	saved *templates.Registered
}

// Listen checks the options and opens the page's port. The caller must Wait.
func Listen(options Options) (_ *Flow, err error) {
	f := &Flow{options: options, choices: options.Choices, state: rand.Text(), done: make(chan templates.Registered, 1)}
	if f.api, err = auth.ParseAPI(options.APIURL); err != nil {
		return nil, err
	}
	if f.manifest, err = templates.AppManifest(); err != nil {
		return nil, err
	}
	if err := checkPlace(options.Path, options.Replace); err != nil {
		return nil, err
	}
	// An App's name is unique across all of a GitHub.
	f.choices.Name = cmp.Or(f.choices.Name, f.manifest.Name+" "+strings.ToLower(rand.Text()[:5]))
	f.github = webRoot(options.APIURL)
	if f.listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port))); err != nil {
		return nil, fmt.Errorf("open the set-up page: %w", err)
	}
	return f, nil
}

func (f *Flow) root() string { return "http://" + f.listener.Addr().String() }

// URL is the page's address, which holds the state.
func (f *Flow) URL() string { return f.root() + "/?state=" + f.state }

// Wait serves the page until the credentials are saved, or ctx ends.
func (f *Flow) Wait(ctx context.Context) (templates.Registered, error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", f.guard(f.choose))
	mux.HandleFunc("GET /confirm", f.guard(f.confirm))
	mux.HandleFunc("GET /created", f.guard(f.finish))
	web := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(f.listener) }()
	defer func() {
		// A browser keeps spare connections open, which Shutdown would wait for.
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = web.Shutdown(closing)
	}()
	select {
	case registered := <-f.done:
		return registered, nil
	case err := <-failed:
		return templates.Registered{}, err
	case <-ctx.Done():
		f.mu.Lock() // an exchange that is under way ends first
		defer f.mu.Unlock()
		if f.saved != nil {
			return *f.saved, nil
		}
		return templates.Registered{}, errors.New("setup was stopped, and no credentials were saved")
	}
}

func (f *Flow) guard(page func(*http.Request) (int, templates.SetupPage)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "strict-origin")
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		status, shown := http.StatusForbidden, templates.SetupProblem("This is not the address that setup printed.", "Open the one in the terminal, in full.")
		// Another Host is a web site whose name was pointed at this machine.
		if r.Host == f.listener.Addr().String() && subtle.ConstantTimeCompare([]byte(r.FormValue("state")), []byte(f.state)) == 1 {
			f.mu.Lock()
			defer f.mu.Unlock()
			status, shown = page(r)
		}
		w.WriteHeader(status)
		_ = shown.Write(w) // a browser that has left needs no answer
	}
}

func (f *Flow) choose(*http.Request) (int, templates.SetupPage) {
	return http.StatusOK, templates.SetupChoose(f.choices, f.github.Host, f.state, nil)
}

func (f *Flow) confirm(r *http.Request) (int, templates.SetupPage) {
	var manifest string
	var err error
	if f.choices, err = tidy(templates.AppChoices{Name: r.FormValue("name"), Org: r.FormValue("org"), Webhook: r.FormValue("webhook")}, f.github); err == nil {
		manifest, err = manifestFor(f.manifest, f.choices, f.root()+"/created")
	}
	if err != nil {
		return http.StatusUnprocessableEntity, templates.SetupChoose(f.choices, f.github.Host, f.state, err)
	}
	target := settingsOf(f.github, f.choices.Org).JoinPath("new").String() + "?state=" + f.state
	return http.StatusOK, templates.SetupConfirm(f.choices, f.manifest, target, manifest)
}

func (f *Flow) finish(r *http.Request) (int, templates.SetupPage) {
	if f.saved != nil {
		return http.StatusOK, f.saved.Page()
	}
	// A browser that gives up must not cost the key.
	ctx := context.WithoutCancel(r.Context())
	if f.app == nil {
		rest, _ := f.api.Clients(http.DefaultTransport)
		app, _, err := rest.Apps.CompleteAppManifest(ctx, url.PathEscape(r.FormValue("code")))
		if err != nil || app.GetID() == 0 || app.GetPEM() == "" {
			return http.StatusBadGateway, templates.SetupProblem("GitHub did not hand over the App's key: "+refusal(err)+".",
				"Reload this page to try again. A code lasts an hour and works once; after that, delete the App at "+
					settingsOf(f.github, f.choices.Org).String()+" and start again from the address in the terminal.")
		}
		f.app = app
	}
	registered, err := f.keep(ctx)
	if err != nil {
		return http.StatusInternalServerError, templates.SetupProblem("The App exists, but its key could not be saved: "+err.Error()+".",
			"Leave setup running, put that right, and reload this page.")
	}
	f.saved = &registered
	f.done <- registered
	return http.StatusOK, registered.Page()
}

// refusal leaves out the request's URL, which holds the code.
func refusal(err error) string {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response.Status
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err.Error()
	}
	return "its answer held none"
}

func (f *Flow) keep(ctx context.Context) (r templates.Registered, err error) {
	c := Credentials{APIURL: f.options.APIURL, AppID: f.app.GetID(), PrivateKey: f.app.GetPEM(), WebhookSecret: cmp.Or(f.app.GetWebhookSecret(), rand.Text())}
	r = templates.Registered{
		Name: f.app.GetName(), Path: f.options.Path, Webhook: f.choices.Webhook, Install: f.app.GetHTMLURL() + "/installations/new",
		Settings: settingsOf(f.github, f.choices.Org).JoinPath(f.app.GetSlug()).String(),
	}
	usual, _ := DefaultPath() // with no usual place, any is unusual
	r.Elsewhere = usual != r.Path
	if r.Kept, err = c.save(r.Path); err != nil {
		return r, err
	}
	if f.app.GetWebhookSecret() == "" {
		r.SecretUnset = setSecret(ctx, c) != nil
	}
	return r, nil
}

// setSecret is for an App that GitHub made without a webhook secret.
func setSecret(ctx context.Context, c Credentials) error {
	app, err := auth.New(c.APIURL, c.AppID, []byte(c.PrivateKey))
	if err == nil {
		_, _, err = app.AsApp().Apps.UpdateHookConfig(ctx, &github.HookConfig{Secret: &c.WebhookSecret})
	}
	return err
}
