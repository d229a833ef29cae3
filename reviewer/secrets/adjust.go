package secrets

import "strings"

const (
	genericRule    = "generic-api-key"
	privateKeyRule = "private-key"
)

// Unlike gitleaks' expression this one stops at the next marker, so a header
// quoted in code cannot swallow the header of a real key below it. It also
// takes a key whose end is missing, as in an excerpt.
const privateKey = `(?i)-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----(?:` +
	`(?:-{0,4}[^-])+-{5,6}END[ A-Z0-9_]{0,100}-----|` +
	`(?:(?:[\s"',+]|\\[nr])*[A-Z0-9+/=]{40,})+(?:(?:\r?\n|\\n)[A-Z0-9+/]+=+)?)`

func installationTokenRule() *rule {
	return &rule{
		ID:          "github-app-token",
		Description: "Found a GitHub App installation token, which grants the App's access to repositories.",
		Regex:       `ghs_[0-9A-Za-z]{1,40}_ey[\w.-]{20,}[\w-]`,
		Entropy:     3,
		Keywords:    []string{"ghs_"},
	}
}

// adjust holds every departure from the rule data. A rule not named here must
// begin with its keyword; a test generates matches of each rule to hold that.
func (r *rule) adjust() {
	switch r.ID {
	case genericRule, "hashicorp-tf-password":
		r.generic = true
	case "curl-auth-header":
		r.generic, r.roams = true, true
	case "curl-auth-user":
		r.generic, r.roams = true, true
		// Greedy, it would report only the last of several commands.
		r.Regex = strings.ReplaceAll(r.Regex, ".*", ".*?")
	case "facebook-access-token", "nuget-config-password":
		r.roams = true
	case privateKeyRule:
		r.Regex = privateKey

	case "jwt-base64":
		r.wholeMatch = true
	case "microsoft-teams-webhook":
		r.wholeMatch, r.lookBack, r.Keywords = true, 80, []string{".webhook.office.com"}
	case "aws-amazon-bedrock-api-key-short-lived":
		// The rule stops after the constant prefix, which would leave the key unmasked.
		r.Regex += `[A-Za-z0-9+/]*={0,2}`

	case "airtable-personnal-access-token":
		r.Keywords = []string{"pat"}
	case "kubernetes-secret-yaml":
		r.Keywords = []string{"kind:", "data:"}
	case "sourcegraph-access-token":
		// The rule's other form is any 40 hex digits, which is every commit hash.
		r.Keywords = []string{"sgp_"}
	case "twilio-api-key":
		r.Keywords = nil
		for _, digit := range "0123456789abcdef" {
			r.Keywords = append(r.Keywords, "sk"+string(digit))
		}
	case "lob-api-key", "lob-pub-api-key":
		r.Keywords = []string{"lob"}
	case "typeform-api-token":
		r.Keywords = []string{"typeform"}
	case "new-relic-browser-api-token", "new-relic-insert-key", "new-relic-user-api-key":
		r.Keywords = []string{"new-relic", "newrelic", "new_relic"}

	case "azure-ad-client-secret", "freemius-secret-key", "slack-webhook-url":
		r.lookBack = 8
	case "hashicorp-tf-api-token", "maxmind-license-key", "sidekiq-sensitive-url":
		r.lookBack = 40
	case "openai-api-key":
		r.lookBack = 90
	}
}
