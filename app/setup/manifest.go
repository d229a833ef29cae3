package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tiergate/tiergate/templates"
)

const longestName = 34

var login = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,38}$`)

// webRoot is where the pages are of the GitHub whose API is at api.
func webRoot(api string) *url.URL {
	u, _ := url.Parse(strings.TrimRight(strings.TrimSpace(api), "/")) // auth.ParseAPI has accepted it
	if u.Path == "" {
		u.Host = strings.TrimPrefix(strings.ToLower(u.Host), "api.")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}
}

// tidy catches here what GitHub would refuse only after the person has left the form.
func tidy(c templates.AppChoices, github *url.URL) (templates.AppChoices, error) {
	c.Name, c.Org, c.Webhook = strings.TrimSpace(c.Name), strings.TrimPrefix(strings.TrimSpace(c.Org), "@"), strings.TrimSpace(c.Webhook)
	hook, err := url.Parse(c.Webhook)
	switch {
	case c.Name == "" || utf8.RuneCountInString(c.Name) > longestName:
		return c, fmt.Errorf("the App's name must have 1 to %d characters", longestName)
	case c.Org != "" && !login.MatchString(c.Org):
		return c, errors.New("the organisation must be its login, as in the address of its page")
	case err != nil || hook.Hostname() == "" || hook.Scheme != "https" && hook.Scheme != "http":
		return c, errors.New("the webhook URL must look like https://HOST/webhook")
	case isLoopback(hook.Hostname()) && !isLoopback(github.Hostname()):
		return c, errors.New("GitHub cannot reach this machine's own address; give the webhook a public URL, or a tunnel's")
	}
	if strings.Trim(hook.Path, "/") == "" {
		hook.Path = "/webhook"
	}
	c.Webhook = hook.String()
	return c, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// settingsOf is the page under which an account's Apps are.
func settingsOf(github *url.URL, org string) *url.URL {
	if org != "" {
		github = github.JoinPath("organizations", org)
	}
	return github.JoinPath("settings", "apps")
}

// manifestFor is app.yml with the person's choices, as the JSON that GitHub takes.
func manifestFor(m templates.Manifest, c templates.AppChoices, redirect string) (string, error) {
	m.Name, m.Hook.URL = c.Name, c.Webhook
	data, err := json.Marshal(struct {
		templates.Manifest
		Redirect string `json:"redirect_url"`
	}{m, redirect})
	return string(data), err
}
