package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/setup"
)

const publicAPI = "https://api.github.com"

// appPlace is which GitHub the App is on, and where setup keeps its credentials.
type appPlace struct {
	APIURL          string `name:"github-api-url" env:"GITHUB_API_URL" placeholder:"URL" help:"For Enterprise Server, https://HOST/api/v3. Default: github.com's."`
	CredentialsFile string `env:"TIERGATE_CREDENTIALS_FILE" placeholder:"FILE" help:"The file that setup writes. Default: tiergate/app.json in your configuration folder."`
}

func (p appPlace) credentialsPath() (string, error) {
	if p.CredentialsFile != "" {
		return filepath.Abs(p.CredentialsFile)
	}
	return setup.DefaultPath()
}

type githubSettings struct {
	AppID             int64  `name:"github-app-id" env:"GITHUB_APP_ID" placeholder:"ID" help:"The App's id."`
	PrivateKey        string `name:"github-private-key" env:"GITHUB_PRIVATE_KEY" placeholder:"PEM" help:"Its private key."`
	PrivateKeyFile    string `name:"github-private-key-file" env:"GITHUB_PRIVATE_KEY_FILE" placeholder:"FILE" help:"A file that holds the key."`
	WebhookSecret     string `name:"github-webhook-secret" env:"GITHUB_WEBHOOK_SECRET" placeholder:"SECRET" help:"Its webhook secret."`
	WebhookSecretFile string `name:"github-webhook-secret-file" env:"GITHUB_WEBHOOK_SECRET_FILE" placeholder:"FILE" help:"A file that holds the secret."`

	appPlace `embed:""`
}

// credentials are the settings, completed from setup's file if that is the same
// App's; file is its path if it was used. Every missing setting is named at once.
func (s githubSettings) credentials() (c setup.Credentials, file string, err error) {
	key, keyErr := secret(s.PrivateKey, s.PrivateKeyFile)
	webhookSecret, secretErr := secret(s.WebhookSecret, s.WebhookSecretFile)
	c = setup.Credentials{APIURL: s.APIURL, AppID: s.AppID, PrivateKey: key, WebhookSecret: webhookSecret}
	var hint error
	if keyErr == nil && secretErr == nil && (c.AppID == 0 || key == "" || webhookSecret == "") {
		c, file, hint = s.fill(c)
	}
	unset := func(missing bool, name string) error {
		if missing {
			return fmt.Errorf("%s is not set", name)
		}
		return nil
	}
	return c, file, errors.Join(unset(c.AppID == 0, "GITHUB_APP_ID"), keyErr, unset(c.PrivateKey == "" && keyErr == nil, "GITHUB_PRIVATE_KEY"),
		secretErr, unset(c.WebhookSecret == "" && secretErr == nil, "GITHUB_WEBHOOK_SECRET"), hint)
}

func (s githubSettings) fill(own setup.Credentials) (_ setup.Credentials, file string, _ error) {
	path, pathErr := s.credentialsPath()
	var saved setup.Credentials
	var err error
	if pathErr == nil {
		saved, err = setup.Load(path)
	}
	if pathErr != nil || errors.Is(err, fs.ErrNotExist) && s.CredentialsFile == "" {
		return own, "", errors.New("`tiergate setup` registers an App and saves these")
	} else if err != nil {
		return own, "", err
	}
	filled, err := own.Fill(saved)
	if err != nil {
		return own, "", fmt.Errorf("%s was not used: %w", path, err)
	}
	return filled, path, nil
}

func (s githubSettings) github() (_ *auth.GitHub, webhookSecret string, _ error) {
	c, _, err := s.credentials()
	if err != nil {
		return nil, "", err
	}
	// An environment file cannot hold line breaks, so people write them as \n.
	app, err := auth.New(cmp.Or(c.APIURL, publicAPI), c.AppID, []byte(strings.ReplaceAll(c.PrivateKey, `\n`, "\n")))
	return app, c.WebhookSecret, err
}
