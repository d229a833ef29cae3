package doctor

import (
	"context"
	"fmt"
	"net/url"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app"
)

// branch has a summary of classic protection. The full settings, with who may
// bypass them, take the administration permission, which the App does not have.
type branch struct {
	Commit     struct{ SHA string }
	Protected  bool
	Protection *struct {
		Enabled  *bool
		Required *struct {
			Level    string `json:"enforcement_level"`
			Contexts []string
			Checks   []struct {
				Context string
				App     int64 `json:"app_id"`
			}
		} `json:"required_status_checks"`
	}
}

type rule struct {
	Type       string
	Parameters struct {
		Checks []struct {
			Context string
			App     int64 `json:"integration_id"`
		} `json:"required_status_checks"`
	}
}

// demand is one place that requires the check, from that App, or below 1 from anyone.
type demand struct {
	by  string
	app int64
}

func (t Target) path(kind string) string {
	return fmt.Sprintf("repos/%s/%s/%s/%s", t.Owner, t.Repo, kind, url.PathEscape(t.Branch))
}

// classic returns what branch protection demands, or why that is not known.
func (b branch) classic() (demands []demand, doubt string) {
	p := b.Protection
	switch {
	case !b.Protected, p != nil && p.Enabled != nil && !*p.Enabled:
		return nil, ""
	case p == nil || p.Required == nil:
		return nil, "GitHub does not show the App this branch's protection"
	case p.Required.Level == "off":
		return nil, ""
	}
	for _, check := range p.Required.Checks {
		if check.Context == app.GateName {
			demands = append(demands, demand{"branch protection", check.App})
		}
	}
	for _, name := range p.Required.Contexts {
		if name == app.GateName && len(demands) == 0 {
			return nil, "branch protection requires the check, but GitHub does not show from which App"
		}
	}
	return demands, ""
}

func gate(ctx context.Context, s subject, rest *github.Client, self grant, t Target, b branch) diagnoses {
	demands, doubt := b.classic()
	rules, err := app.All(func(page github.ListOptions) ([]rule, *github.Response, error) {
		return get[[]rule](ctx, rest, fmt.Sprintf("%s?per_page=%d&page=%d", t.path("rules/branches"), page.PerPage, max(page.Page, 1)))
	})
	if err != nil {
		doubt = "its rulesets could not be read (" + brief(err) + ")"
	}
	for _, r := range rules {
		for _, check := range r.Parameters.Checks {
			if r.Type == "required_status_checks" && check.Context == app.GateName {
				demands = append(demands, demand{"a ruleset", check.App})
			}
		}
	}

	check := "`" + app.GateName + "` on " + t.Branch
	remedy := "In the repository's Settings, under Rules or Branches, require the status check " + check + ", with " + self.Name + " as its only source."
	var pinned, loose string
	for _, d := range demands {
		switch {
		case d.app == self.ID:
			pinned = d.by
		case d.app > 0:
			return s.fail(fmt.Sprintf("%s requires %s from App %d, and this one is %d", d.by, check, d.app, self.ID), remedy)
		default:
			loose = d.by
		}
	}
	switch {
	case pinned != "":
		return s.ok(pinned + " requires " + check + " from this App; the App cannot see who may bypass that")
	case doubt != "":
		return s.unknown("cannot tell whether "+t.Branch+" is gated: "+doubt, "See for yourself. "+remedy)
	case loose != "":
		return s.fail(loose+" takes "+check+" from any source, so a workflow job of that name satisfies it", remedy)
	}
	return s.fail("nothing requires "+check+", so a pull request can merge whatever its verdict", remedy)
}
