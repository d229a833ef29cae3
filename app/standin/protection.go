package standin

import "slices"

// Requirement is a status check that a branch requires.
type Requirement struct {
	Branch, Check string
	// App pins the check to an App's id. With 0, anyone can report it.
	App int64
	// Classic makes it branch protection, and not a ruleset.
	Classic bool
	// Evaluate leaves a ruleset on trial, so that it binds nobody.
	Evaluate bool
}

// Require adds a required check. The API shows it; merging here heeds no check.
func (r *Repo) Require(required Requirement) {
	defer r.s.lock()()
	r.required = append(r.required, required)
}

func (r *Repo) requirements(branch string, classic bool) []Requirement {
	return where(r.required, func(q Requirement) bool { return q.Branch == branch && q.Classic == classic && !q.Evaluate })
}

func listBranchRules(c *call) reply {
	type check struct {
		Context string `json:"context"`
		App     int64  `json:"integration_id,omitempty"`
	}
	type parameters struct {
		Strict bool    `json:"strict_required_status_checks_policy"`
		Checks []check `json:"required_status_checks"`
	}
	type rule struct {
		Type       string      `json:"type"`
		Parameters *parameters `json:"parameters,omitempty"`
		SourceType string      `json:"ruleset_source_type"`
		Source     string      `json:"ruleset_source"`
		Ruleset    int         `json:"ruleset_id"`
	}
	var rules []rule
	for i, q := range c.repo.requirements(c.PathValue("branch"), false) {
		// Each ruleset also has a rule that is newer than go-github v66, which fails the whole list on it.
		rules = append(rules, rule{"copilot_code_review", nil, "Repository", c.repo.FullName(), i + 1},
			rule{"required_status_checks", &parameters{Checks: []check{{q.Check, q.App}}}, "Repository", c.repo.FullName(), i + 1})
	}
	return ok(page(c, rules, func(r rule) rule { return r }))
}

// getBranch has the summary of classic protection, which needs no administration permission.
func getBranch(c *call) reply {
	type check struct {
		Context string `json:"context"`
		App     *int64 `json:"app_id"`
	}
	var branch struct {
		Name   string `json:"name"`
		Commit struct {
			SHA string `json:"sha"`
		} `json:"commit"`
		Protected  bool `json:"protected"`
		Protection struct {
			Enabled  bool `json:"enabled"`
			Required struct {
				Level    string   `json:"enforcement_level"`
				Contexts []string `json:"contexts"`
				Checks   []check  `json:"checks"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	branch.Name = c.PathValue("branch")
	if branch.Commit.SHA = c.repo.branches[branch.Name]; branch.Commit.SHA == "" {
		return failed(notFound())
	}
	classic, required := c.repo.requirements(branch.Name, true), &branch.Protection.Required
	branch.Protected = len(slices.Concat(classic, c.repo.requirements(branch.Name, false))) > 0
	branch.Protection.Enabled, required.Level = len(classic) > 0, "off"
	if branch.Protection.Enabled {
		required.Level = "non_admins"
	}
	required.Contexts = each(classic, func(q Requirement) string { return q.Check })
	required.Checks = each(classic, func(q Requirement) check {
		if q.App == 0 {
			return check{Context: q.Check}
		}
		return check{q.Check, &q.App}
	})
	return ok(branch)
}
