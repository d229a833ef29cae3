package standin

import (
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-github/v66/github"
)

func (o *outbox) setSecret(secret string) {
	defer o.lock()()
	o.secret = secret
}

func getHookConfig(c *call) reply {
	o := c.s.hooks
	defer o.lock()()
	if o.url == "" {
		return failed(notFound())
	}
	config := github.HookConfig{URL: new(o.url), ContentType: new("json"), InsecureSSL: new("0")}
	if o.secret != "" {
		config.Secret = new("********")
	}
	return ok(config)
}

func updateHookConfig(c *call) reply {
	var asked github.HookConfig
	if err := c.decode(&asked); err != nil {
		return failed(err)
	}
	if asked.ContentType != nil && *asked.ContentType != "json" {
		return failed(invalid("The stand-in GitHub delivers only json"))
	}
	if asked.Secret != nil {
		c.s.hooks.setSecret(*asked.Secret)
	}
	return getHookConfig(c)
}

// listDeliveries gives a row for each attempt, newest first. Only the first page is served.
func listDeliveries(c *call) reply {
	var rows []*github.HookDelivery
	seen := map[string]bool{}
	for i, d := range c.s.Deliveries() {
		id := 1<<32 + int64(i)
		if d.State != DeliverySent {
			continue
		}
		if time.Since(d.At) < 3*24*time.Hour {
			rows = append(rows, d.json(id, seen[d.GUID]))
		}
		seen[d.GUID] = true
	}
	return ok(append([]*github.HookDelivery{}, reversed(rows)[:min(len(rows), c.pageSize())]...))
}

func (d Delivery) json(id int64, again bool) *github.HookDelivery {
	status := "OK"
	if d.Status == 0 {
		status = "failed to connect to host"
	} else if d.Status >= http.StatusMultipleChoices {
		status = fmt.Sprint("Invalid HTTP Response: ", d.Status)
	}
	row := &github.HookDelivery{ID: &id, GUID: &d.GUID, DeliveredAt: stamp(d.At), Redelivery: &again, Status: &status, StatusCode: &d.Status, Event: &d.Event}
	if d.Action != "" {
		row.Action = &d.Action
	}
	return row
}
