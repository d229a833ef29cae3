package doctor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/templates"
)

// grant is an App or one of its installations.
type grant struct {
	ID          int64
	Name        string
	Permissions map[string]string
	Events      []string
	URL         string `json:"html_url"`
	Account     struct{ Login, Type string }
	Suspended   *github.Timestamp `json:"suspended_at"`
}

// lacks lists what the manifest asks for beyond the grant.
func (g grant) lacks(m templates.Manifest) (permissions, events []string) {
	for _, name := range slices.Sorted(maps.Keys(m.Permissions)) {
		// A person has no members, so GitHub leaves that permission out of their installation.
		if have := g.Permissions[name]; have != m.Permissions[name] && have != "write" && (name != "members" || g.Account.Type != "User") {
			permissions = append(permissions, fmt.Sprintf("%s: %s (%s)", name, m.Permissions[name], templates.PermissionUse(name)))
		}
	}
	return permissions, slices.DeleteFunc(slices.Clone(m.Events), func(event string) bool {
		return slices.Contains(g.Events, event) || strings.HasPrefix(event, "check_") && g.Permissions["checks"] == "write"
	})
}

func (d Doctor) github(ctx context.Context) diagnoses {
	const key subject = "App key"
	rest := subject("permissions, events, webhook and repositories").unknown("not tested, for want of a working key", "Put the key right, and run doctor again.")
	manifest, err := templates.AppManifest()
	if err != nil {
		return key.unknown(err.Error(), "Build Tiergate again.")
	}
	if d.GitHub.Err != nil {
		return append(key.fail(brief(d.GitHub.Err), "Give doctor the settings of `tiergate serve`; see docs/setup.md."), rest...)
	}
	client := d.GitHub.Value.AsApp()
	self, _, err := get[grant](ctx, client, "app")
	switch {
	case app.RefusedWith(err, http.StatusUnauthorized, http.StatusNotFound):
		return append(key.fail("GitHub refuses it: "+brief(err), "Check that GITHUB_APP_ID, GITHUB_PRIVATE_KEY and GITHUB_API_URL are one App's, that the key is not revoked, and this machine's clock."), rest...)
	case err != nil:
		return append(key.unknown(client.BaseURL.Host+" did not tell: "+brief(err), "Check GITHUB_API_URL and the network; for Enterprise Server it ends in /api/v3."), rest...)
	}
	found := slices.Concat(key.ok(fmt.Sprintf("%s accepts it for %s (App %d)", client.BaseURL.Host, self.Name, self.ID)),
		d.credentialsFile(), registered(self, manifest), webhook(ctx, client), deliveries(ctx, client))
	working, installed := installations(ctx, client, self, manifest)
	return slices.Concat(found, installed, d.repositories(ctx, self, working))
}

func (d Doctor) credentialsFile() diagnoses {
	const s subject = "credentials file"
	info, err := os.Stat(d.CredentialsFile)
	switch {
	case err != nil: // none is in use
		return nil
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return s.warn("other users can read or change "+d.CredentialsFile, "Run `chmod 600` on it.")
	}
	return s.ok(d.CredentialsFile)
}

func registered(self grant, manifest templates.Manifest) diagnoses {
	const permissions, events subject = "permissions", "events"
	const where = " in the App's settings, under Permissions & events."
	unpermitted, unheard := self.lacks(manifest)
	found := permissions.ok("the App has all that it needs")
	if len(unpermitted) > 0 {
		found = permissions.fail("the App lacks "+strings.Join(unpermitted, ", "), "Add them"+where+" Each installation must then accept them.")
	}
	if len(unheard) > 0 {
		return append(found, events.fail("the App does not get "+strings.Join(unheard, ", "), "Subscribe to them"+where)...)
	}
	return append(found, events.ok("the App gets all that it needs")...)
}

// installations also returns those that are not suspended.
func installations(ctx context.Context, client *github.Client, self grant, manifest templates.Manifest) (working []grant, found diagnoses) {
	const s subject = "installation"
	all, err := app.All(func(page github.ListOptions) ([]grant, *github.Response, error) {
		return get[[]grant](ctx, client, fmt.Sprintf("app/installations?per_page=%d&page=%d", page.PerPage, max(page.Page, 1)))
	})
	if err != nil {
		return nil, s.unanswered(err)
	} else if len(all) == 0 {
		return nil, s.fail("the App is installed nowhere", "Install it at "+self.URL+"/installations/new")
	}
	for _, one := range all {
		on := s + " on " + subject(one.Account.Login)
		if one.Suspended != nil {
			found = append(found, on.fail("it is suspended", "Lift that in the account's settings, under GitHub Apps.")...)
			continue
		}
		working = append(working, one)
		if permissions, events := one.lacks(manifest); len(permissions)+len(events) > 0 {
			found = append(found, on.fail("it lacks "+strings.Join(append(permissions, events...), ", "), "Once the App asks for them, accept them in the account's settings, under GitHub Apps.")...)
		} else {
			found = append(found, on.ok("it has accepted every permission")...)
		}
	}
	return working, found
}
