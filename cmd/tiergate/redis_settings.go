package main

import (
	"cmp"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app/store"
)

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
	return store.Connect(cmp.Or(address, "redis://localhost:6379"), store.Certificates{Authority: []byte(authority), Client: []byte(cert), ClientKey: []byte(key)})
}
