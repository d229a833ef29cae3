package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// Certificates are the PEM texts for a rediss:// URL. Each may be empty.
type Certificates struct {
	// Authority replaces the system's authorities.
	Authority []byte
	// Client and ClientKey are for a Redis that asks who is calling.
	Client, ClientKey []byte
}

var silence = sync.OnceFunc(func() { redis.SetLogger(quiet{}) })

// Connect makes a client for a redis:// or rediss:// URL, which names Sentinels
// if it has a master_name. It does not dial yet.
func Connect(address string, certificates Certificates) (redis.UniversalClient, error) {
	// A webhook must be refused well within GitHub's ten seconds.
	const dialTimeout = 2 * time.Second
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("REDIS_URL is not a URL") // the error would show the password
	}
	silence()
	if parsed.Query().Has("master_name") {
		options, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, fmt.Errorf("REDIS_URL: %w", err)
		}
		if err := certificates.apply(options.TLSConfig); err != nil {
			return nil, err
		}
		if options.TLSConfig != nil {
			options.TLSConfig.ServerName = "" // each server is checked against its own address, not the first Sentinel's
		}
		options.ContextTimeoutEnabled, options.DialTimeout, options.DialerRetries = true, dialTimeout, 1
		return redis.NewFailoverClient(options), nil
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("REDIS_URL: %w", err)
	}
	if err := certificates.apply(options.TLSConfig); err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialTimeout, options.DialerRetries = true, dialTimeout, 1
	return redis.NewClient(options), nil
}

func (c Certificates) apply(config *tls.Config) error {
	if config == nil && len(c.Authority)+len(c.Client)+len(c.ClientKey) > 0 {
		return errors.New("a certificate for Redis is set, but REDIS_URL does not start with rediss://")
	}
	if len(c.Authority) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(c.Authority) {
			return errors.New("REDIS_CA_FILE holds no certificate in PEM form")
		}
	}
	if len(c.Client)+len(c.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(c.Client, c.ClientKey)
		if err != nil {
			return fmt.Errorf("REDIS_CERT_FILE and REDIS_KEY_FILE: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}

// Risks names the settings of a Redis that can lose an acknowledged job. One that
// does not tell has none.
func Risks(ctx context.Context, client redis.UniversalClient) (risks []string) {
	info := client.Info(ctx).Val()
	if strings.Contains(info, "aof_enabled:0") {
		risks = append(risks, "Redis has appendonly off, so its restart loses queued jobs until the next patrol")
	}
	if strings.Contains(info, "maxmemory_policy:") && !strings.Contains(info, "maxmemory_policy:noeviction") {
		risks = append(risks, "Redis may evict keys, and jobs with them; set maxmemory-policy noeviction")
	}
	return risks
}

// quiet keeps the client's own remarks out of the log: each failure is also returned.
type quiet struct{}

func (quiet) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
