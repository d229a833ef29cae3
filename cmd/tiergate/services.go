package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app/auth"
	"github.com/tiergate/tiergate/app/store"
)

type githubSettings struct {
	AppID             int64  `name:"github-app-id" env:"GITHUB_APP_ID" placeholder:"ID" help:"The App's id."`
	PrivateKey        string `name:"github-private-key" env:"GITHUB_PRIVATE_KEY" placeholder:"PEM" help:"Its private key."`
	PrivateKeyFile    string `name:"github-private-key-file" env:"GITHUB_PRIVATE_KEY_FILE" placeholder:"FILE" help:"A file that holds the key."`
	WebhookSecret     string `name:"github-webhook-secret" env:"GITHUB_WEBHOOK_SECRET" placeholder:"SECRET" help:"Its webhook secret."`
	WebhookSecretFile string `name:"github-webhook-secret-file" env:"GITHUB_WEBHOOK_SECRET_FILE" placeholder:"FILE" help:"A file that holds the secret."`
	APIURL            string `name:"github-api-url" env:"GITHUB_API_URL" default:"https://api.github.com" help:"For Enterprise Server, https://HOST/api/v3."`
}

// github names every missing setting at once.
func (s githubSettings) github() (credentials *auth.GitHub, webhookSecret string, err error) {
	key, keyErr := secret(s.PrivateKey, s.PrivateKeyFile)
	webhookSecret, secretErr := secret(s.WebhookSecret, s.WebhookSecretFile)
	unset := func(missing bool, name string) error {
		if missing {
			return fmt.Errorf("%s is not set", name)
		}
		return nil
	}
	if err := errors.Join(unset(s.AppID == 0, "GITHUB_APP_ID"), keyErr, unset(key == "" && keyErr == nil, "GITHUB_PRIVATE_KEY"),
		secretErr, unset(webhookSecret == "" && secretErr == nil, "GITHUB_WEBHOOK_SECRET")); err != nil {
		return nil, "", err
	}
	// An environment file cannot hold line breaks, so people write them as \n.
	credentials, err = auth.New(s.APIURL, s.AppID, []byte(strings.ReplaceAll(key, `\n`, "\n")))
	return credentials, webhookSecret, err
}

type redisSettings struct {
	RedisURL      string `env:"REDIS_URL" placeholder:"URL" help:"Default: redis://localhost:6379. With ?master_name=NAME it names a Sentinel."`
	RedisURLFile  string `env:"REDIS_URL_FILE" placeholder:"FILE" help:"A file that holds the URL."`
	RedisCAFile   string `name:"redis-ca-file" env:"REDIS_CA_FILE" placeholder:"FILE" help:"For rediss://, the authority to trust in place of the system's."`
	RedisCertFile string `env:"REDIS_CERT_FILE" placeholder:"FILE" help:"A client certificate."`
	RedisKeyFile  string `env:"REDIS_KEY_FILE" placeholder:"FILE" help:"Its key."`
}

func (s redisSettings) redis() (redis.UniversalClient, error) {
	address, urlErr := secret(s.RedisURL, s.RedisURLFile)
	authority, authorityErr := secret("", s.RedisCAFile)
	cert, certErr := secret("", s.RedisCertFile)
	key, keyErr := secret("", s.RedisKeyFile)
	if err := errors.Join(urlErr, authorityErr, certErr, keyErr); err != nil {
		return nil, err
	}
	return store.ConnectWith(cmp.Or(address, "redis://localhost:6379"), store.Certificates{Authority: []byte(authority), Client: []byte(cert), ClientKey: []byte(key)})
}
