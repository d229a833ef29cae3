package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
)

func webhook(ctx context.Context, client *github.Client) diagnoses {
	const s subject = "webhook"
	const where = " in the App's settings."
	config, _, err := get[struct {
		URL, Secret string
		Insecure    json.Number `json:"insecure_ssl"` // a number or a string
	}](ctx, client, "app/hook/config")
	if err != nil && !app.RefusedWith(err, http.StatusNotFound) {
		return s.unanswered(err)
	}
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || strings.HasSuffix(address.Hostname(), ".example.com") {
		return s.fail("the App has no real webhook URL", "Make the webhook active, with the URL https://HOST/webhook,"+where)
	}
	shown := address.Scheme + "://" + address.Host + address.Path // the rest may hold a secret
	switch {
	case config.Secret == "":
		return s.fail("it has no secret, so the server refuses every delivery", "Enter the server's webhook secret"+where)
	case !strings.HasSuffix(address.Path, "/webhook"):
		return s.warn(shown+" does not end in /webhook, where the server listens", "Unless a proxy rewrites the path, correct it"+where)
	case config.Insecure == "1" || address.Scheme != "https" && client.BaseURL.Scheme == "https":
		return s.warn("deliveries to "+shown+" can be read on the way", "Use an https URL with SSL verification"+where)
	}
	return s.ok(shown + ", with a secret")
}

// deliveries is the one proof that GitHub reaches the server, and that they share a secret.
func deliveries(ctx context.Context, client *github.Client) diagnoses {
	const s subject = "deliveries"
	const again = " Then redeliver one from the App's settings, under Advanced, or open a pull request."
	rows, _, err := client.Apps.ListHookDeliveries(ctx, &github.ListCursorOptions{PerPage: 100})
	if err != nil {
		return s.unanswered(err)
	} else if len(rows) == 0 {
		return s.unknown("GitHub lists none from the last days, so nothing shows that it reaches the server", "Open a pull request, and run doctor again.")
	}
	slices.SortStableFunc(rows, func(a, b *github.HookDelivery) int {
		return cmp.Or(b.GetDeliveredAt().Compare(a.GetDeliveredAt().Time), cmp.Compare(b.GetID(), a.GetID()))
	})
	latest := rows[0]
	when := latest.GetDeliveredAt().UTC().Format(time.DateTime) + " UTC"
	if latest.GetStatus() != "OK" {
		return s.fail(fmt.Sprintf("the latest, at %s, failed: %s", when, latest.GetStatus()), cmp.Or(map[int]string{
			http.StatusUnauthorized:       "Give the App and the server the same webhook secret.",
			http.StatusForbidden:          "Add the account to TIERGATE_ACCOUNTS, or let GitHub through the proxy.",
			http.StatusNotFound:           "Point the webhook URL at /webhook of a server whose role is not worker.",
			http.StatusServiceUnavailable: "Check that the server is up and reaches Redis.",
		}[latest.GetStatusCode()], "Start `tiergate serve`, and the tunnel or proxy in front of it.")+again)
	}
	// Each attempt is a row, and a ping calls for no work.
	arrived := map[string]bool{}
	for _, row := range rows {
		arrived[row.GetGUID()] = arrived[row.GetGUID()] || row.GetStatus() == "OK" || row.GetEvent() == "ping"
	}
	lost := 0
	for _, did := range arrived {
		if !did {
			lost++
		}
	}
	if lost > 0 {
		return s.warn(fmt.Sprintf("the latest arrived, but %d of the last %d did not", lost, len(arrived)), "The patrol makes up for them. If more fail, look at the server's log and its proxy.")
	}
	return s.ok(fmt.Sprintf("none of the last %d was lost; the latest arrived at %s", len(arrived), when))
}
