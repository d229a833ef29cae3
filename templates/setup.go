package templates

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed setup.html
var setupHTML string

var setupTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("setup").Funcs(template.FuncMap{"text": Visible}).Parse(setupHTML))
})

// AppChoices are what a person decides about a new App. With no Org it is their own.
type AppChoices struct{ Name, Org, Webhook string }

// SetupPage is a Document that ends in a form, or in a list of steps.
type SetupPage struct {
	Document
	Form  *setupForm
	Steps []setupStep
}

type setupForm struct {
	Method, Action, Button string
	Fields                 []setupField
}

// setupField is hidden if it has no label.
type setupField struct {
	Name, Value, Label, Help string
	Required                 bool
}

type setupStep struct{ Title, Text, Link, Command string }

// Write writes the page.
func (p SetupPage) Write(w io.Writer) error {
	var page, style, body strings.Builder
	if err := errors.Join(p.Document.Write(&page), setupTemplate().ExecuteTemplate(&style, "style", nil), setupTemplate().ExecuteTemplate(&body, "body", p)); err != nil {
		return err
	}
	// A document's text is escaped, so these tags are the base's own.
	_, err := strings.NewReplacer("</head>", style.String()+"</head>", "</main>", body.String()+"</main>").WriteString(w, page.String())
	return err
}

const tunnelCommand = "cloudflared tunnel --url http://localhost:8080"

// SetupChoose asks for the choices, again if there was a fault in them.
func SetupChoose(c AppChoices, host, state string, fault error) SetupPage {
	p := SetupPage{
		Document: Document{Title: "Set up Tiergate", Subtitle: "Step 1 of 3. This registers a GitHub App of your own on " + host + ". Its key stays on this machine."},
		Form: &setupForm{"get", "/confirm", "Continue", []setupField{
			{Name: "state", Value: state},
			{"org", c.Org, "Organisation", "The login of the one whose repositories are to be gated. Leave it empty for your personal account.", false},
			{"name", c.Name, "Name of the App", "Reviews appear under it. No other App on " + host + " may have it.", true},
			{"webhook", c.Webhook, "Webhook URL", "Where GitHub reaches the server, such as https://tiergate.example.com/webhook. " +
				"For a trial, start a tunnel and paste its address: " + tunnelCommand, true},
		}},
	}
	if fault != nil {
		p.Warnings = []string{"That cannot be registered: " + fault.Error() + "."}
	}
	return p
}

// PermissionUse says what the App needs one of its permissions for.
func PermissionUse(permission string) string {
	return map[string]string{
		"checks": "the gate", "contents": "the change, the policy and the rules", "issues": "commands in the timeline",
		"members": "teams as owners", "merge_queues": "merge groups", "metadata": "people's roles",
		"pull_requests": "comments and the matrix", "statuses": "CI evidence",
	}[permission]
}

// SetupConfirm shows what will be asked for, over the button that posts it to GitHub.
func SetupConfirm(c AppChoices, m Manifest, target, manifestJSON string) SetupPage {
	table := &Table{Head: []string{"Permission", "Access", "For"}}
	for _, name := range slices.Sorted(maps.Keys(m.Permissions)) {
		table.Rows = append(table.Rows, []Datum{{Text: name, Code: true}, {Text: m.Permissions[name]}, {Text: PermissionUse(name)}})
	}
	owner := "your personal account"
	if c.Org != "" {
		owner = c.Org
	}
	return SetupPage{
		Document: Document{
			Title: "Create " + c.Name, Subtitle: "Step 2 of 3. The App will belong to " + owner + ", and send its webhooks to " + c.Webhook + ".",
			Sections: []Section{{Title: "What it may do", Text: "It cannot push, merge, or change a repository's settings.", Table: table}},
		},
		Form: &setupForm{"post", target, "Create it on GitHub", []setupField{{Name: "manifest", Value: manifestJSON}}},
	}
}

// SetupProblem is a page that says what went wrong, and what to do.
func SetupProblem(what, remedy string) SetupPage {
	return SetupPage{Document: Document{Title: "Set up Tiergate", Warnings: []string{what}, Sections: []Section{{Title: "What to do", Text: remedy}}}}
}

// Registered is a new App whose credentials are saved. It holds no secret.
type Registered struct {
	Name, Webhook string
	// Install and Settings are its pages on GitHub.
	Install, Settings string
	// Path holds the credentials, and Kept the file that was there before, if any.
	Path, Kept string
	// Elsewhere means that serve will not find Path by itself.
	Elsewhere bool
	// SecretUnset means that GitHub does not yet have the file's webhook secret.
	SecretUnset bool
}

// Page says what was done and what is next.
func (r Registered) Page() SetupPage {
	p := SetupPage{Document: Document{Title: r.Name + " is registered", Subtitle: "Step 3 of 3. Its credentials are in " + r.Path + ", which only you can read."}}
	if r.Kept != "" {
		p.Warnings = append(p.Warnings, "The earlier credentials are now in "+r.Kept+".")
	}
	if r.SecretUnset {
		p.Warnings = append(p.Warnings, "The App has no webhook secret yet. Copy webhook_secret from that file to "+r.Settings+".")
	}
	start := "It needs git, a Redis (REDIS_URL, if not on this machine) and a model."
	if r.Elsewhere {
		start += " Set TIERGATE_CREDENTIALS_FILE to " + r.Path + "."
	}
	p.Steps = []setupStep{
		{Title: "Start the server", Text: start, Command: "TIERGATE_MODEL=NAME OPENAI_API_KEY=KEY tiergate serve"},
		{
			Title: "Let webhooks reach it", Link: r.Settings, Command: tunnelCommand,
			Text: r.Webhook + " must lead to the server's port 8080. For a trial a tunnel will do; when its address changes, change the App's too.",
		},
		{Title: "Install the App", Text: "Choose the repositories to gate, and open a pull request in one.", Link: r.Install},
		{Title: "Require the check", Text: "In the repository's Settings, under Rules, require the status check named tiergate on the default branch, with " + r.Name + " as its source. Until then nothing is gated."},
		{Title: "Test it all", Text: "Run this with the server's settings.", Command: "tiergate doctor OWNER/REPO"},
	}
	return p
}

// Registered is the last page of the set-up, for a terminal.
func (p Pen) Registered(r Registered) string {
	var b strings.Builder
	page := r.Page()
	fmt.Fprintf(&b, "%s. Its credentials are in %s.\n", p.Write(Green, page.Title), Visible(r.Path))
	for _, warning := range page.Warnings {
		fmt.Fprintln(&b, p.Write(Yellow, warning))
	}
	for i, step := range page.Steps {
		fmt.Fprintf(&b, "\n%d. %s\n", i+1, p.Write(Bold, step.Title))
		for _, line := range []string{step.Text, step.Link, step.Command} {
			if line != "" {
				fmt.Fprintln(&b, "  ", Visible(line))
			}
		}
	}
	return b.String()
}
